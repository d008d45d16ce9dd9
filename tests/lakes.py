"""Fixtures that run the command line, and lakes of the demo's filings."""

import json
import shutil
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from io import StringIO

import pytest

from filinglake_app.cli import main
from filinglake_app.demo_filings import write_demo_filings


@dataclass
class Called:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)


def call(*arguments):
    """Runs `filinglake ARGUMENTS` in this process, which saves the imports."""
    out, err = StringIO(), StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as exit_:
            status = exit_.code
    return Called(status, out.getvalue(), err.getvalue())


def _built(folder, filings, *options):
    built = call("build", filings, "--lake", folder, *options)
    assert built.status == 0, built.err
    return folder


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    """Five fictional filings in `filings/`, and questions on them in `data/`. Read only."""
    folder = tmp_path_factory.mktemp("demo")
    write_demo_filings(folder)
    return folder


@pytest.fixture(scope="session")
def lexical_lake(tmp_path_factory, demo_folder):
    """The folder of a keyword-only lake of the demo's filings. Read only."""
    return _built(tmp_path_factory.mktemp("lexical"), demo_folder / "filings", "--profile=lexical")


@pytest.fixture(scope="session")
def hybrid_lake(tmp_path_factory, demo_folder):
    """The same with the default profile. Read only; mark a test that uses it as slow."""
    return _built(tmp_path_factory.mktemp("hybrid"), demo_folder / "filings")


@pytest.fixture
def own_lake(tmp_path, lexical_lake):
    """A copy of the keyword-only lake to write to."""
    return shutil.copytree(lexical_lake, tmp_path / "lake")
