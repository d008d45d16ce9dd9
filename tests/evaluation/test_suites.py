from dataclasses import replace

import pytest

from filinglake.errors import UsageError
from filinglake.evaluation.conditions import read_conditions
from filinglake.evaluation.gold import resolve
from filinglake.evaluation.gold_answers import load_answers
from filinglake.evaluation.suites.financebench import load_financebench
from filinglake.evaluation.suites.financerag import load_financerag
from filinglake.evaluation.suites.own import load_questions
from filinglake.lake import Lake
from filinglake.retrieval.strategies import build_strategy
from filinglake.settings.root import Choices

CLEAN = 'question,document,page\n"Sales, in 2024?",a.pdf,3\nDébt?,b.pdf,7-8\n'


def load(tmp_path, content):
    path = tmp_path / "questions.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_questions(path)


def places(questions):
    return [
        (one.text, [(item.document, item.page) for item in one.evidence])
        for one in questions.questions
    ]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        "Our questions\n\nQuestion;File name;Page No.\nSales, in 2024?;a.pdf;3,0\n;;\n"
        "Débt?;b.pdf;p. 7 and 8\n",
        "doc\tquery\tpages\na.pdf\tSales, in 2024?\t3.0\nb.pdf\tDébt?\t7\nb.pdf\tDébt?\t8\n",
        '{"question": "Sales, in 2024?", "document": "a.pdf", "page": 3}\n'
        '{"question": "Débt?", "evidence": [{"document": "b.pdf", "page": [7, 8]}]}\n',
    ],
)
def test_files_as_people_save_them_give_the_same_questions(tmp_path, content):
    assert places(load(tmp_path, content)) == [
        ("Sales, in 2024?", [("a.pdf", 3)]),
        ("Débt?", [("b.pdf", 7), ("b.pdf", 8)]),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,value\n1,2\n", "holds no question"),
        ("question,document,page\nSales?,a.pdf,0\n", "line 2 .* Count pages from 1"),
        ('question,document,page\nSales?,a.pdf,"1,204"\n', "one page or two"),
        ("question,document,page\nSales?,a.pdf,3-Apr\n", 'line 2 has the page "3-Apr"'),
        ("question,document,page\nSales?,,3\n", "line 2 needs one file's name"),
        ("id,question,document\n1,Sales?,a.pdf\n1,Debt?,a.pdf\n", "line 3 gives the id 1"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_line(tmp_path, content, message):
    with pytest.raises(UsageError, match=message):
        load(tmp_path, content)


def test_a_group_is_one_however_it_is_typed(tmp_path):
    rows = "question,document,type\nA?,a,Tax\nB?,a,tax.\nC?,a,ＴＡＸ\nD?,a,Debt\n"
    kinds = [each.groups["type"] for each in load(tmp_path, rows).questions]
    assert kinds == ["Tax", "Tax", "Tax", "Debt"]


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("19,5 %", 19.5),
        ("-1.503,25", -1503.25),
        ("1\xa0503,125", 1503.125),
        ("0,125", 0.125),
        ("3,1416", 3.1416),
        ("$1,503", 1503),
        ("1,503,200.5", 1503200.5),
    ],
)
def test_an_answer_may_have_a_decimal_comma(tmp_path, typed, value):
    questions = load(tmp_path, f"question;document;answer\nSales?;a.pdf;{typed}\n")
    assert load_answers("questions", tmp_path, questions)["#1"].value == value


def test_labels_find_pages_by_number_or_by_words(tmp_path, lexical_lake):
    questions = load(
        tmp_path,
        "id,question,document,page,anchor\n"
        "number,Tax?,QUILLHAVEN_2024_10K,10,\n"
        "words,Tax?,quillhaven_2024_10k.pdf,,effective tax rate was 19.5% ... 21.4% in 2023\n"
        "past,Tax?,quillhaven_2024_10k.pdf,99,\n"
        "absent,Tax?,other.pdf,1,\n",
    )
    labels = resolve(Lake.open(lexical_lake), questions)
    assert [[key.page for key in gold.pages] for gold in labels.gold] == [[10], [10]]
    assert labels.unscored == {
        "past": "quillhaven_2024_10k.pdf has no page 99",
        "absent": "the lake lacks other.pdf",
    }


def test_a_filing_under_another_name_is_known_by_its_bytes(tmp_path, lexical_lake, demo_folder):
    copy = tmp_path / "x17.pdf"
    copy.write_bytes((demo_folder / "filings/quillhaven_2024_10k.pdf").read_bytes())
    path = tmp_path / "q.csv"
    path.write_text("question,document,page\nTax?,x17,10\nRate?,quillhaven_2024_10k,10\n")
    questions = replace(load_questions(path), filings=copy)
    renamed, named = resolve(Lake.open(lexical_lake), questions).gold
    assert renamed.pages == named.pages


def test_financebench_counts_pages_from_zero(demo_folder):
    first = load_financebench(demo_folder).questions[0]
    assert [(item.document, item.page) for item in first.evidence] == [("quillhaven_2024_10k", 9)]


def test_the_real_suites_load_whole(real_data):
    assert len(load_financebench(real_data / "financebench").questions) == 65
    sets = load_financerag(real_data / "financerag")
    assert [len(each.questions) for each in sets] == [68, 179, 12, 23, 274]


def test_every_condition_of_the_ablation_can_be_built(pytestconfig):
    conditions = read_conditions(pytestconfig.rootpath / "benchmarks/ablation.toml")
    built = []
    for condition in conditions:
        settings = Choices(explicit={"retrieval": condition.retrieval}).over().retrieval
        stages = build_strategy(condition.strategy or "default", settings, has_model=True)
        assert stages not in built, f"{condition.name} changes nothing"
        built.append(stages)
