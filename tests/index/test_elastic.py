"""What is particular to Elasticsearch, on real servers."""

import os
import pickle
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import pytest
from elasticsearch import AuthenticationException, Elasticsearch

from filinglake.errors import FilinglakeError, UsageError
from filinglake.index.elastic import indices, reader
from filinglake.index.elastic.connection import Connection
from filinglake.index.elastic.layout import with_update
from filinglake.settings.index import IndexSettings
from filinglake.settings.root import Choices
from filinglake.storage.files import LakeFiles
from tests.index.corpus import EVERYTHING, Lake, batch, content, direction, filing, page, query

SERVICES = Path(__file__).parents[2] / "infra" / "services.sh"
slow = pytest.mark.slow


def with_settings(lake, **changes):
    return replace(lake, settings=IndexSettings(**dict(lake.settings) | changes))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def client(elasticsearch_url):
    with Elasticsearch(elasticsearch_url, request_timeout=120) as client:
        yield client


@pytest.fixture
def unserved(tmp_path):
    """A lake whose address is a port that the test holds and does not listen on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{held.getsockname()[1]}"
        settings = IndexSettings(backend="elasticsearch", url=url, retry_seconds=0)
        yield Lake(LakeFiles.at(tmp_path), settings)


def test_a_missing_server_or_client_is_named(unserved, monkeypatch):
    with pytest.raises(FilinglakeError, match=r"does not answer.*index\.url"):
        unserved.begin()
    monkeypatch.setitem(sys.modules, "elasticsearch", None)
    with pytest.raises(UsageError, match="`elasticsearch` extra"):
        unserved.begin()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"url": None}, "Set index.url"),
        ({"url": "localhost:9200"}, "Set index.url"),
        ({"url": "http://me:secret@127.0.0.1:1"}, "holds credentials"),
        ({"url": "http://search.invalid:9200", "api_key": "secret"}, "in clear"),
        ({"ca_certs": "ca.pem"}, "does not use TLS"),
        ({"url": "https://127.0.0.1:1", "ca_certs": "absent.pem"}, "not a file"),
    ],
)
def test_wrong_settings_are_refused_before_any_request(changes, message):
    settings = IndexSettings(**{"url": "http://127.0.0.1:1"} | changes)
    with pytest.raises(UsageError, match=message) as raised:
        Connection(settings, 0)
    assert "secret" not in str(raised.value)


def test_a_refused_key_is_tried_again_only_if_it_was_accepted_before(unserved):
    refusal = AuthenticationException("security_exception", Mock(status=401), {})
    request = Mock(side_effect=[refusal, "first", refusal, "after a restart"])
    connection = Connection(unserved.settings, 60)
    with pytest.raises(FilinglakeError, match=r"index\.api_key"):
        connection.call(request)
    assert connection.call(request) == "first"
    assert pickle.loads(pickle.dumps(connection)).call(request) == "after a restart"


def test_a_straight_lineage_stays_one_range():
    assert with_update([[1, 4]], 5) == [[1, 5]]
    assert with_update([[1, 4]], 6) == [[1, 4], [6, 6]]


@slow
def test_a_long_and_broken_lineage_is_searched(elastic):
    state = elastic.build(filing("a"))
    lineage = [[1, 100], *([number, number] for number in range(102, 10_000, 2))]
    assert content(elastic.open(state | {"lineage": lineage})) == content(elastic.open(state))


@slow
@pytest.mark.parametrize("vector_index", ["int8_hnsw", "int4_hnsw", "bbq_hnsw"])
def test_each_quantisation_runs_on_the_free_licence(elastic, client, vector_index):
    lake = with_settings(elastic, vector_index=vector_index)
    state = lake.build([page("a", number, f"text {number}") for number in range(50)])
    assert client.license.get()["license"]["type"] == "basic"
    name = f"{state['name']}-chunks"
    mapping = client.indices.get_mapping(index=name)[name]["mappings"]["properties"]
    assert mapping["vector"]["index_options"]["type"] == vector_index
    (best,) = lake.open(state).vector("chunk", direction("text 7"), EVERYTHING, 1)
    assert (best.key.page, best.score) == (7, pytest.approx(1, abs=1e-4))
    assert elastic.can_extend(state) == (vector_index == "int8_hnsw")


@slow
def test_several_shards_rank_as_the_embedded_index(elastic, embedded):
    rows = [row for name in "abcd" for row in filing(name, 20)]
    found, expected = (
        lake.open(lake.build(rows)).keyword("chunk", query("cash tax"), EVERYTHING, 30)
        for lake in (with_settings(elastic, shards=3), embedded)
    )
    assert found == [(key, chunk, pytest.approx(score)) for key, chunk, score in expected]


@slow
def test_long_listings_come_in_pages(elastic, monkeypatch):
    monkeypatch.setattr(indices, "_ROWS_PER_REQUEST", 3)
    monkeypatch.setattr(reader, "_COMPANIES_PER_REQUEST", 3)
    names = list("abcdefg")
    state = elastic.build([row for name in names for row in filing(name, company=name)])
    assert [held.company for held in elastic.open(state).companies()] == names
    assert [held.filing_id for held in elastic.open(state).filings(EVERYTHING)] == names
    assert elastic.build([], state, remove=names[1:], pages=5)["filings"] == 1


@slow
def test_lakes_on_one_cluster_leave_each_other_alone(elastic, tmp_path):
    state = elastic.build(filing("a"))
    before = content(elastic.open(state))
    shutil.copytree(elastic.files.folder, tmp_path / "copy")
    copy = replace(elastic, files=LakeFiles.at(tmp_path / "copy"))
    assert content(copy.open(state)) == before
    assert not copy.can_extend(state)
    copy.keep(state | {"lineage": []})

    shutil.rmtree(elastic.files.folder)
    namesake = replace(elastic, files=LakeFiles.at(elastic.files.uri))
    for other in (copy, namesake):
        other.build(filing("a", edition=1))
        other.keep()
    assert content(elastic.open(state)) == before


@slow
def test_a_lake_that_left_the_cluster_clears_it_and_then_needs_it_no_more(elastic, client):
    state = elastic.build(filing("a"))
    left = replace(elastic, settings=elastic.settings.model_copy(update={"backend": "embedded"}))
    left.keep(state)
    assert elastic.can_extend(state)
    left.keep()
    assert not client.indices.get_alias(index=f"{elastic.settings.prefix}-*").body
    # This address would be refused if it were used.
    replace(left, settings=left.settings.model_copy(update={"url": "unusable"})).keep()


@slow
def test_dropping_deletes_rows_and_indices(elastic, client):
    elastic.build(filing("other"))
    first = elastic.build(filing("a") + filing("b"))
    second = elastic.build(filing("a", 2), first, remove=["a"], pages=7)
    elastic.begin(second).loader()(batch(filing("abandoned")))
    elastic.keep(second)
    assert client.count(index=f"{elastic.settings.prefix}-*-pages")["count"] == 7


@slow
def test_an_index_deleted_during_a_load_is_not_recreated(elastic, client):
    update = elastic.begin()
    (name,) = client.indices.get_alias(index=f"{elastic.settings.prefix}-*-chunks")
    client.indices.delete(index=name)
    with pytest.raises(FilinglakeError, match="refused the row 1/a/1/1/0"):
        update.loader()(batch([page("a", 1, "cash")]))
    assert not client.indices.exists(index=f"{name}*", allow_no_indices=False)


@slow
def test_a_missing_chunk_stops_the_update(elastic, client):
    update = elastic.begin()
    update.loader()(batch([page("a", 1, "cash", "debt")]))
    (name,) = client.indices.get_alias(index=f"{elastic.settings.prefix}-*-chunks")
    client.delete(index=name, id="1/a/1/1/0")
    with pytest.raises(FilinglakeError, match="1 chunks where 2"):
        update.finish(1)


class StrictServer:
    """A server of the tests' own, with TLS, authentication and a tiny write queue."""

    def __init__(self):
        self._port = free_port()
        self.url = f"https://127.0.0.1:{self._port}"

    def run(self, action):
        environment = os.environ | {"FILINGLAKE_ELASTICSEARCH_PORT": str(self._port)}
        command = [SERVICES, action, "strict-elasticsearch"]
        return subprocess.check_output(command, env=environment, text=True)

    def start(self):
        self.run("start")
        self._folder = Path(shlex.split(self.run("env"))[1].partition("=")[2])
        self.certificate = self._folder / "program" / "config" / "tls.crt"
        self.password = (self._folder / "secret").read_text()
        self.admin = Elasticsearch(
            self.url,
            ca_certs=str(self.certificate),
            basic_auth=("elastic", self.password),
            request_timeout=120,
        )

    def kill(self):
        os.kill(int((self._folder / "pid").read_text()), signal.SIGKILL)

    def api_key(self, *privileges):
        role = {"indices": [{"names": ["filinglake-*"], "privileges": privileges}]}
        return self.admin.security.create_api_key(name="test", role_descriptors={"lake": role})[
            "encoded"
        ]

    def rejections(self):
        (node,) = self.admin.nodes.stats(metric="thread_pool")["nodes"].values()
        return node["thread_pool"]["write"]["rejected"]


@pytest.fixture(scope="module")
def strict_server(elasticsearch_url):
    server = StrictServer()
    try:
        server.start()
        yield server
    finally:
        server.run("stop")


@pytest.fixture
def strict(strict_server, tmp_path):
    settings = IndexSettings(
        backend="elasticsearch",
        url=strict_server.url,
        ca_certs=strict_server.certificate,
        api_key=strict_server.api_key("read", "write", "manage"),
    )
    return Lake(LakeFiles.at(tmp_path / "strict"), settings)


@slow
def test_tls_and_api_keys(strict, strict_server, embedded):
    state = strict.build(filing("a"))
    strict.keep(state)
    read_only = with_settings(strict, api_key=strict_server.api_key("read"))
    assert content(read_only.open(state)) == content(embedded.open(embedded.build(filing("a"))))
    for lake, message in [
        (read_only, "refused access"),
        (with_settings(strict, api_key=None), "index.api_key"),
        (with_settings(strict, api_key="bm86a2V5"), "index.api_key"),
        (with_settings(strict, ca_certs=None), "index.ca_certs"),
    ]:
        with pytest.raises(FilinglakeError, match=message):
            lake.begin()


@slow
def test_the_compose_stacks_setup_gives_a_bucket_and_a_key(
    strict, strict_server, s3_lake, tmp_path
):
    shutil.copy(strict_server.certificate, tmp_path)
    bucket = s3_lake.uri.rpartition("/")[2]
    variables = {
        "SHARED": tmp_path,
        "BUCKET_URL": f"{s3_lake.options['aws_endpoint']}/{bucket}",
        "S3_ACCESS_KEY": s3_lake.options["aws_access_key_id"],
        "S3_SECRET_KEY": s3_lake.options["aws_secret_access_key"],
        "ELASTICSEARCH_URL": strict_server.url,
        "ELASTIC_PASSWORD": strict_server.password,
    }
    for _ in range(2):
        setup = [SERVICES.with_name("compose-setup.sh"), "access"]
        subprocess.run(setup, env=os.environ | variables, check=True)
    assert LakeFiles.at(f"s3://{bucket}", s3_lake.options).list("") == []
    key = Choices.gather(tmp_path / "filinglake.toml").over().index.api_key
    assert with_settings(strict, api_key=key).build(filing("a"))["pages"] == 5
    with pytest.raises(FilinglakeError, match="refused access"):
        with_settings(strict, api_key=key, prefix="other").begin()


@slow
def test_429s_lose_and_duplicate_nothing(strict, strict_server, embedded):
    filings = [filing(f"filing {number}", 25) for number in range(24)]
    before = strict_server.rejections()
    update = strict.begin()
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(update.loader(), map(batch, filings + filings[:3])))
    state = update.finish(600)
    assert strict_server.rejections() > before
    clean = embedded.build([row for rows in filings for row in rows])
    assert content(strict.open(state)) == content(embedded.open(clean))


@slow
def test_a_crash_in_mid_load_loses_and_duplicates_nothing(strict, strict_server, embedded):
    filings = [filing(f"filing {number}", 5, edition=1) for number in range(100)]
    base = strict.build(filing("filing 0", 9))
    before = content(strict.open(base))
    update = strict.begin(base)
    update.remove(["filing 0"])
    with ThreadPoolExecutor(1) as pool:
        loads = [pool.submit(update.loader(), batch(rows)) for rows in filings]
        loads[10].result()
        strict_server.kill()
        time.sleep(2)
        assert not loads[-1].done()
        strict_server.start()
        for load in loads:
            load.result()
    clean = embedded.build([row for rows in filings for row in rows])
    assert content(strict.open(update.finish(500))) == content(embedded.open(clean))
    assert content(strict.open(base)) == before
