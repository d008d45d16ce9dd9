import shutil
from contextlib import contextmanager

import httpx
import pytest
from fastapi.testclient import TestClient

from benchmarks.serving import serving
from filinglake import Lake
from filinglake.settings.serving import ServingSettings
from filinglake_app.web.app import make_app
from tests.pipeline.filings import build, write
from tests.web.odd_filings import odd_filings


@pytest.fixture(scope="session")
def served_lake(tmp_path_factory, lexical_lake):
    """The demo's filings and the odd ones."""
    folder = tmp_path_factory.mktemp("served")
    lake = shutil.copytree(lexical_lake, folder / "lake")
    build(lake, write(folder / "odd", odd_filings()), status=3)
    return lake


@pytest.fixture(scope="session")
def server(served_lake):
    """The address of `filinglake serve`, in a process of its own."""
    with serving(served_lake) as url:
        yield url


@pytest.fixture(scope="session")
def api(server):
    with httpx.Client(base_url=f"{server}/api", timeout=120, trust_env=False) as client:
        yield client


@pytest.fixture(scope="session")
def ids(api):
    """Each filing's id, by its file's name."""
    return {each["name"]: each["filing_id"] for each in api.get("/filings").json()["filings"]}


@pytest.fixture
def client_of():
    """Makes a client of an application in this process, with other serving settings."""

    @contextmanager
    def make(lake, **settings):
        lake = lake if isinstance(lake, Lake) else Lake.open(lake)
        app = make_app(lake, ServingSettings(**settings))
        with TestClient(app, base_url="http://127.0.0.1:8000/api") as client:
            yield client

    return make
