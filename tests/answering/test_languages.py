"""The multilingual profile, on fictional filings in three languages."""

import pytest

from filinglake import Lake
from tests.answering.conftest import UNRECORDED
from tests.answering.filings import FILINGS
from tests.lakes import call

pytestmark = pytest.mark.slow

_FOREIGN = {
    "chinese.md": "# 年度报告\n\n## 员工\n\n截至年末，本公司共有员工三千二百人，其中一半是工程师。"
    "\f## 诉讼\n\n一家竞争对手起诉本公司侵犯其电池专利，案件仍在审理中。",
    "japanese.md": "# 有価証券報告書\n\n## 配当政策\n\n当社は利益の三割を株主に配当する方針です。"
    "\f## 災害リスク\n\n大きな地震が起きた場合、大阪の工場の操業が停止するおそれがあります。",
}


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    folder = tmp_path_factory.mktemp("languages")
    names = ("marrowgate_2023.md", "sallowbrook_2023.md")
    for name, text in (_FOREIGN | {name: FILINGS[name] for name in names}).items():
        (folder / name).write_text(text, "utf-8")
    built = call("build", *folder.iterdir(), "--lake", folder / "lake", "--profile=multilingual")
    assert built.status == 0, built.err
    return Lake.open(folder / "lake", settings=UNRECORDED)


@pytest.mark.parametrize(
    ("question", "document", "words"),
    [
        ("Marrowgate的钢材供应商有哪些？", "marrowgate_2023.md", "Northfield"),
        ("Marrowgateの鋳造所は悪天候で何日間閉鎖されましたか？", "marrowgate_2023.md", "23 days"),
        ("¿A qué proveedores compra acero Marrowgate?", "marrowgate_2023.md", "Northfield"),
        ("Is there a lawsuit over battery patents?", "chinese.md", "电池专利"),
        ("Could an earthquake stop a factory?", "japanese.md", "地震"),
        ("公司有多少员工？", "chinese.md", "三千二百"),
    ],
)
def test_evidence_is_found_and_cited_across_languages(lake, question, document, words):
    answer = lake.ask(question)
    assert not answer.abstained, answer.reason
    assert answer.citations[0].document == document
    assert words in answer.evidence[0].text


def test_it_abstains_in_any_language(lake):
    assert lake.ask("Marrowgate的宠物食品有哪些口味？").abstained
