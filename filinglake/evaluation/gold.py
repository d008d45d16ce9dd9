"""Turns labels, which name files and words, into the pages of one release."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from filinglake.errors import FilinglakeError
from filinglake.evaluation.passages import fragments, plain
from filinglake.evaluation.questions import Evidence, Question, QuestionSet
from filinglake.index.interface import PageKey
from filinglake.lake import Lake
from filinglake.sources.local import find_files
from filinglake.storage.hashing import content_hash

_EXTENSIONS = re.compile(r"(?:\.(?:pdf|html?|xhtml|txt|nc|md))?(?:\.(?:gz|bz2|xz))?$")


@dataclass(frozen=True, slots=True)
class Target:
    """What one hit has to be: any of these pages."""

    pages: frozenset[PageKey]
    evidence: tuple[Evidence, ...]

    @property
    def grade(self) -> int:
        return max(item.grade for item in self.evidence)


@dataclass(frozen=True, slots=True)
class Gold:
    question: Question
    filing_ids: frozenset[str]
    targets: list[Target]
    """Empty if the labels name no page."""
    form: str | None

    @property
    def pages(self) -> list[PageKey]:
        return sorted({page for target in self.targets for page in target.pages})


@dataclass(frozen=True, slots=True)
class Labels:
    gold: list[Gold]
    unscored: dict[str, str]
    """Why a question cannot be scored on this release, by its id."""


class _Unresolved(Exception):
    pass


def resolve(lake: Lake, questions: QuestionSet, only: Collection[str] | None = None) -> Labels:
    """With `only`, the lake is taken to hold no other filings."""
    filings = lake.table("filings", ["filing_id", "form"]).to_pydict()
    forms = dict(zip(filings["filing_id"], filings["form"], strict=True))
    held = set(forms if only is None else forms.keys() & only)
    evidence = [item for question in questions.questions for item in question.evidence]
    named = _filings_named(lake, {item.document for item in evidence}, held, questions.filings)
    pages = _Pages(
        lake,
        filing_ids={one for item in evidence for one in named[item.document]},
        with_text={one for item in evidence if not item.page for one in named[item.document]},
    )
    labels = Labels([], {})
    for question in questions.questions:
        try:
            ids = [_only(named[item.document], item.document) for item in question.evidence]
            if not ids:
                raise _Unresolved("it has no evidence")
            places = [pages.of(*pair) for pair in zip(ids, question.evidence, strict=True)]
        except _Unresolved as error:
            labels.unscored[question.id] = str(error)
        else:
            targets = _targets(places, question)
            labels.gold.append(Gold(question, frozenset(ids), targets, forms[ids[0]]))
    return labels


def _filings_named(
    lake: Lake, documents: set[str], held: set[str], source: Path | None
) -> dict[str, set[str]]:
    """By id, name or name without extension; failing that, by the bytes of the file in `source`."""
    exact: dict[str, set[str]] = defaultdict(set)
    loose: dict[str, set[str]] = defaultdict(set)
    by_hash = {}
    for row in lake.table("inputs", ["name", "filing_id", "content_hash"]).to_pylist():
        if (filing_id := row["filing_id"]) in held:
            exact[row["name"]].add(filing_id)
            exact[filing_id].add(filing_id)
            loose[_stem(row["name"])].add(filing_id)
            by_hash[row["content_hash"]] = filing_id
    named = {name: exact[name] or loose[_stem(name)] for name in documents}
    doubtful = {_stem(name) for name, ids in named.items() if len(ids) != 1}
    if doubtful and source and source.exists():
        same_bytes = defaultdict(set)
        for stem, digest in _hashes(lake, source, doubtful):
            if digest in by_hash:
                same_bytes[stem].add(by_hash[digest])
        for name, ids in named.items():
            if len(ids) != 1:
                named[name] = same_bytes[_stem(name)] or ids
    return named


def _hashes(lake: Lake, source: Path, stems: set[str]) -> list[tuple[str, str]]:
    found = []
    for file in find_files([source], lake.settings.parsing):
        if (stem := _stem(file.name)) in stems:
            try:
                found.append((stem, content_hash(file.read())))
            except FilinglakeError:
                continue  # A build would have quarantined it, so it is reported as missing.
    return found


def _stem(name: str) -> str:
    return _EXTENSIONS.sub("", re.split(r"[/\\]", name.casefold())[-1], count=1)


def _only(filing_ids: set[str], document: str) -> str:
    if not filing_ids:
        raise _Unresolved(f"the lake lacks {document}")
    if len(filing_ids) > 1:
        raise _Unresolved(f"{len(filing_ids)} filings are named {document}; give its filing_id")
    return next(iter(filing_ids))


class _Pages:
    """The pages of the labelled filings, with their words where an anchor needs them."""

    def __init__(self, lake: Lake, filing_ids: set[str], with_text: set[str]) -> None:
        self._words: dict[str, dict[PageKey, str]] = defaultdict(dict)
        for ids, text in ((filing_ids - with_text, []), (with_text, ["text"])):
            if ids:
                for row in lake.table("pages", [*PageKey._fields, *text], sorted(ids)).to_pylist():
                    words = plain(row.pop("text", ""))
                    self._words[row["filing_id"]][PageKey(**row)] = words

    def of(self, filing_id: str, evidence: Evidence) -> frozenset[PageKey]:
        pages = self._words[filing_id]
        if evidence.page:
            main = min((key.sequence for key in pages), default=1)
            key = PageKey(filing_id, evidence.sequence or main, evidence.page)
            if key not in pages:
                raise _Unresolved(f"{evidence.document} has no page {evidence.page}")
            return frozenset([key])
        if not evidence.anchor:
            return frozenset()
        wanted = fragments(evidence.anchor)
        keys = frozenset(
            key
            for key, words in pages.items()
            if evidence.sequence in (None, key.sequence) and all(part in words for part in wanted)
        )
        if not keys:
            raise _Unresolved(f'no page of {evidence.document} holds "{evidence.anchor}"')
        return keys


def _targets(places: list[frozenset[PageKey]], question: Question) -> list[Target]:
    """Evidence that is found whenever another piece is found does not count a second time."""
    targets: dict[frozenset[PageKey], list[Evidence]] = {}
    pieces = sorted(zip(places, question.evidence, strict=True), key=lambda piece: len(piece[0]))
    for pages, evidence in pieces:
        if pages:
            within = next((known for known in targets if known <= pages), pages)
            targets.setdefault(within, []).append(evidence)
    return [Target(pages, tuple(evidence)) for pages, evidence in targets.items()]
