from datetime import date

import pytest

from assets.resources import engine_for
from filinglake.pipeline.build import open_build
from filinglake.settings.root import Choices


@pytest.fixture
def build(edgar, tmp_path):
    """An empty lake, open for writing, on a Wednesday."""
    edgar.today = date(2023, 5, 17)
    choices = Choices.gather(profile="lexical", overrides={"edgar.ciks": [11], "build.workers": 1})
    with open_build(tmp_path / "lake", choices, engine_for) as build:
        yield build
