import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from filinglake import Lake
from filinglake.settings.root import Settings
from tests.lakes import call

TOKEN = "0123456789abcdef"


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:1", 200),
        ("[::1]:8000", 200),
        ("127.0.0.1", 200),
        ("rebound.example", 400),
        ("localhost.example", 400),
        ("127.0.0.1@rebound.example", 400),
        ("192.0.2.1", 400),
    ],
)
def test_the_host_header_must_name_this_machine(api, server, host, status):
    assert api.get("/health", headers={"Host": host}).status_code == status
    assert api.get(server, headers={"Host": host}).status_code == status


def test_other_sites_may_link_to_the_page_but_not_call_the_api(api, server):
    foreign = {"Sec-Fetch-Site": "cross-site"}
    assert api.get("/ask?q=revenue", headers=foreign).status_code == 403
    page = api.get(server, headers=foreign)
    assert page.status_code == 200
    assert "script-src 'self';" in page.headers["content-security-policy"]


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--host=0.0.0.0", "needs a token"),
        ('--set=serving.allowed_hosts=["proxy.example"]', "needs a token"),
        ("--set=serving.token=short", "16 or more"),
    ],
)
def test_other_addresses_need_a_token(tmp_path, option, cause):
    # There is no lake, so nothing would listen even if the check were gone.
    refused = call("serve", "--lake", tmp_path, option)
    assert refused.status == 2
    assert cause in refused.err


def test_a_lake_does_not_remember_how_it_was_served():
    assert "serving" not in Settings(serving={"host": "0.0.0.0", "token": TOKEN}).remembered()


def test_a_port_in_use_is_reported(server, served_lake):
    refused = call("serve", "--lake", served_lake, "--port", server.rpartition(":")[2])
    assert refused.status == 1
    assert "--port" in refused.err


def test_a_token_guards_all_but_health(client_of, served_lake):
    with client_of(served_lake, token=TOKEN, allowed_hosts=["Proxy.example"]) as client:
        described = client.get("http://127.0.0.1/openapi.json").json()["paths"]
        statuses = {
            client.request(method, f"http://127.0.0.1{path}").status_code
            for path, methods in described.items()
            for method in methods
            if path != "/api/health"
        }
        assert statuses == {401}
        for host in ("proxy.example", "192.0.2.1:8000"):
            assert client.get("/health", headers={"Host": host}).status_code == 200
        assert client.get("/health", headers={"Host": "other.example"}).status_code == 400
        for wrong in (f"Bearer {TOKEN}0", "Bearer ", TOKEN, "Bearer é".encode()):
            assert client.get("/filings", headers={"Authorization": wrong}).status_code == 401
        signed = client.post("/session", headers={"Authorization": f"Bearer {TOKEN}"})
        assert "HttpOnly" in signed.headers["set-cookie"]
        assert TOKEN not in signed.headers["set-cookie"]
        assert client.get("/filings").status_code == 200


def test_long_requests_are_refused(client_of, served_lake, api):
    with client_of(served_lake, max_request_kb=1) as client:
        assert client.get("/search", params={"q": "a" * 1024}).status_code == 414
    assert api.post("/ask", json={"q": "a" * 65 * 1024}).status_code == 413
    unannounced = (b" " * 1024 for _ in range(65))
    headers = {"Content-Type": "application/json"}
    assert api.post("/ask", content=unannounced, headers=headers).status_code == 413


def test_a_full_server_refuses_at_once_and_recovers(client_of, served_lake, monkeypatch):
    lake = Lake.open(served_lake)
    search, arrived, go_on = lake.search, threading.Semaphore(0), threading.Event()

    def held(*arguments, **options):
        arrived.release()
        go_on.wait(60)
        return search(*arguments, **options)

    monkeypatch.setattr(lake, "search", held)
    with client_of(lake, max_requests=2) as client, ThreadPoolExecutor() as pool:
        waiting = [pool.submit(client.get, "/search?q=revenue") for _ in range(2)]
        assert all(arrived.acquire(timeout=60) for _ in waiting)
        refused, health = client.get("/filings"), client.get("/health")
        go_on.set()
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        assert health.status_code == 200
        assert [each.result().status_code for each in waiting] == [200, 200]
        assert client.get("/filings").status_code == 200
