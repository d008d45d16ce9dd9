import re
from pathlib import Path

import pytest

from docs.reference import current_pages
from filinglake.settings.root import setting_fields

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_generated_lists_are_current():
    for page, text in current_pages().items():
        assert page.read_text("utf-8") == text, "run: python -m docs.reference"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_settings_exist(page):
    text = page.read_text("utf-8")
    links = re.findall(r"\]\((?!http|#)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    assert set(re.findall(r"--set ['\"]?(\w+\.\w+)", text)) <= {*setting_fields(), "section.key"}


def test_the_readme_links_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
