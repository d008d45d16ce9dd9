import shutil

import pytest

from filinglake import Lake
from tests.answering.filings import FILINGS
from tests.lakes import call

UNRECORDED = {"answering.audit": False}


@pytest.fixture(scope="session")
def demo(lexical_lake):
    return Lake.open(lexical_lake, settings=UNRECORDED)


@pytest.fixture(scope="session")
def awkward_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    (folder / "filings").mkdir()
    for name, text in FILINGS.items():
        (folder / "filings" / name).write_text(text, "utf-8")
    built = call("build", folder / "filings", "--lake", folder / "lake", "--profile=lexical")
    assert built.status == 0, built.err
    return folder / "lake"


@pytest.fixture(scope="session")
def awkward(awkward_folder):
    return Lake.open(awkward_folder, settings=UNRECORDED)


@pytest.fixture(scope="module")
def recording(tmp_path_factory, lexical_lake):
    """A copy of the demo's lake, which keeps its answers."""
    return Lake.open(shutil.copytree(lexical_lake, tmp_path_factory.mktemp("audit") / "lake"))
