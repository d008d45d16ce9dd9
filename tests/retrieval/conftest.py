import pytest

from tests.retrieval.filings import ROWS, index_of


@pytest.fixture(scope="session")
def index(tmp_path_factory):
    return index_of(tmp_path_factory.mktemp("index"), ROWS)
