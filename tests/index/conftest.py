import pytest

from filinglake.settings.index import IndexSettings
from filinglake.storage.files import LakeFiles
from tests.index.corpus import Lake


@pytest.fixture
def embedded(tmp_path):
    return Lake(LakeFiles.at(tmp_path / "my lake"), IndexSettings())


@pytest.fixture
def embedded_on_s3(s3_lake, tmp_path):
    return Lake(s3_lake, IndexSettings(cache_dir=tmp_path / "cache"))


@pytest.fixture
def elastic(elasticsearch_url, elasticsearch_prefix, tmp_path):
    settings = IndexSettings(
        backend="elasticsearch", url=elasticsearch_url, prefix=elasticsearch_prefix
    )
    return Lake(LakeFiles.at(tmp_path / "my lake"), settings)


@pytest.fixture(
    params=[
        "embedded",
        pytest.param("embedded_on_s3", marks=pytest.mark.slow),
        pytest.param("elastic", marks=pytest.mark.slow),
    ]
)
def lake(request):
    return request.getfixturevalue(request.param)
