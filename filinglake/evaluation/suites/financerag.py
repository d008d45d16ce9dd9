"""The FinanceRAG sets, and any others in BEIR's layout."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from filinglake.errors import UsageError
from filinglake.evaluation.questions import Evidence, Question, QuestionSet
from filinglake.sources.beir import is_corpus
from filinglake.sources.records import read_records

_QRELS = ("qrels.tsv", "qrels/test.tsv")


def load_financerag(folder: Path, only: Sequence[str] = ()) -> list[QuestionSet]:
    """Each set under `folder`, or `folder` itself if it is one. `only` picks sets by name."""
    paths = [*folder.glob("queries.jsonl")] or sorted(folder.glob("*/queries.jsonl"))
    sets = {path.absolute().parent.name.casefold(): path.absolute().parent for path in paths}
    if not sets:
        raise UsageError(
            f"{folder} holds no set in BEIR's layout. Give a folder whose subfolders each have"
            " corpus.jsonl, queries.jsonl and qrels.tsv."
        )
    if unknown := [name for name in only if name.casefold() not in sets]:
        names = ", ".join(path.name for path in sets.values())
        raise UsageError(f"{folder} has no set {unknown[0]!r}. Choose from: {names}.")
    return [_load(sets[name]) for name in dict.fromkeys(map(str.casefold, only)) or sets]


def _load(folder: Path) -> QuestionSet:
    corpus = next((path for path in sorted(folder.iterdir()) if is_corpus(path.name)), None)
    qrels = next((folder / name for name in _QRELS if (folder / name).is_file()), None)
    if corpus is None or qrels is None:
        raise UsageError(f"{folder} needs corpus.jsonl and qrels.tsv beside queries.jsonl.")
    texts = _queries(folder / "queries.jsonl")
    labels = _labels(qrels)
    if unknown := sorted(labels.keys() - texts.keys()):
        raise UsageError(f"{qrels} labels {unknown[0]}, which queries.jsonl lacks. Add or drop it.")
    # As in BEIR, the labels choose the queries: one queries file serves several splits.
    questions = [Question(name, texts[name], evidence) for name, evidence in labels.items()]
    return QuestionSet(f"financerag/{folder.name}", questions, corpus)


def _queries(path: Path) -> dict[str, str]:
    texts = {}
    for line, row in read_records(path, lambda headings: False):
        if "_id" not in row or "text" not in row:
            raise UsageError(f'{path}: line {line} needs "_id" and "text".')
        texts[str(row["_id"])] = str(row["text"])
    return texts


def _labels(path: Path) -> dict[str, list[Evidence]]:
    labels = defaultdict(list)
    for line, row in read_records(path, _is_heading):
        match [str(value).strip() for value in row.values()]:
            case [query, passage, score] if score.removeprefix("-").isdecimal():
                if int(score) > 0:
                    labels[query].append(Evidence(passage, page=1, grade=int(score)))
            case values if any(values):
                raise UsageError(f"{path}: line {line} is not a query, a passage and a score.")
    if not labels:
        raise UsageError(f"{path} holds no label under the headings query_id, corpus_id, score.")
    return labels


def _is_heading(cells: list[str]) -> bool:
    return len(cells) == 3 and cells[2].strip().casefold() == "score"
