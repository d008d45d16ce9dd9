"""A question as search terms, line items, ratios and topics."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from filinglake.index.terms import terms
from filinglake.retrieval.understanding.background import split_background
from filinglake.retrieval.understanding.periods import Period, read_periods
from filinglake.retrieval.understanding.spelling import correct, spell_out
from filinglake.retrieval.vocabulary.catalog import LineItem, Named, Phrase, Topic, vocabulary

# Weights beside the 1 of a word that names the question's subject.
_ARITHMETIC = 0.3
_PERIOD = 0.5
_SYNONYM = 0.3
_KEYWORD = 0.3
_BACKGROUND = 0.3
# A ratio is seldom printed, so its statements are needed whatever else the question says.
_RATIO_NEED = 0.75

COMPANY_STAND_IN = "the company"
"""What a question says where it named one."""

_PERIOD_TERM = re.compile(r"(?:19|20)\d\d|first|second|third|fourth|half|month")
_LATEST = re.compile(
    r"\b(?:latest|most recent|newest|currently|now|today|(?:last|this) (?:year|quarter))\b", re.I
)
_WORD = re.compile(r"(?<![\w&'’.-])[A-Za-z]+(?![\w&-])")
_TWO_CAPITALISED = re.compile(r"(?=\b([A-Z][A-Za-z]+)[ -]([A-Z][A-Za-z]+)(?: ([A-Z][A-Za-z]+))?)")


@dataclass(slots=True)
class Query:
    text: str
    """The question as a filing would word it. Encoders and rerankers read this."""
    terms: dict[str, float]
    """Its own search terms, weighted."""
    pairs: list[Phrase] = field(default_factory=list)
    """Terms that stand next to each other in it."""
    keywords: dict[str, float] = field(default_factory=dict)
    """Further terms that filings use for its subject."""
    synonyms: list[tuple[Phrase, Phrase]] = field(default_factory=list)
    """Some of its terms, and others that mean the same."""
    periods: list[Period] = field(default_factory=list)
    latest: bool = False
    forms: list[str] = field(default_factory=list)
    """The kinds of filing that it names, such as `annual`."""
    figures: list[str] = field(default_factory=list)
    """The ids of the line items and ratios that it names."""
    items: list[LineItem] = field(default_factory=list)
    """The line items that those figures rest on."""
    topics: list[Topic] = field(default_factory=list)
    statements: dict[str, float] = field(default_factory=dict)
    """How surely, from 0 to 1, it needs each statement."""
    corrections: dict[str, str] = field(default_factory=dict)
    names: dict[str, float] = field(default_factory=dict)
    """The terms of its companies' names, which `terms` and `text` leave out."""
    named_text: str | None = None

    @property
    def wording(self) -> str:
        return self.named_text or self.text

    @property
    def own_terms(self) -> dict[str, float]:
        return self.terms | self.names

    @property
    def search_terms(self) -> dict[str, float]:
        return self.keywords | self.own_terms

    def as_json(self) -> dict[str, Any]:
        ratios = vocabulary().ratios
        return {
            "text": self.text,
            "corrections": self.corrections,
            "periods": list(map(str, self.periods)),
            "forms": self.forms,
            "line_items": [item.id for item in self.items],
            "ratios": {id: ratios[id].formula for id in self.figures if id in ratios},
            "statements": {name: round(need, 2) for name, need in self.statements.items()},
            "topics": [topic.id for topic in self.topics],
        }


def literal_query(text: str) -> Query:
    return Query(text, dict.fromkeys(terms(text), 1.0))


def read_query(
    text: str, original: str, frequency: Callable[[str], float], *, use_vocabulary: bool = True
) -> Query:
    """`text` is what remains of the `original` question without its instructions and companies.

    `frequency` gives the share of the lake's pages that hold a term.
    """
    known = vocabulary()
    periods, text = read_periods(text)
    text, corrections = correct(text, frequency)
    text, abbreviations = spell_out(text)
    latest = bool(_LATEST.search(text))
    forms = [name.id for name in _of_kind(known.figure_phrases.find(terms(text)), "form")]
    background, request = split_background(text)
    if background and _stands_alone(request, background):
        text = request
    else:
        background = ""
    words = terms(text)
    named = list(known.figure_phrases.find(words))
    subject = terms(_unframed(text))
    in_figure = {word for name in named for word in words[name.start : name.end]}
    of_form = {word for name in _of_kind(named, "form") for word in words[name.start : name.end]}
    subject = [word for word in subject if word not in of_form]
    query = Query(
        text,
        {word: 1.0 if word in in_figure else _weight(word) for word in subject},
        pairs=list(dict.fromkeys(pairwise(subject))),
        periods=periods,
        latest=latest,
        forms=forms,
        corrections=corrections,
    )
    for short, long in abbreviations.items():
        _add_synonym(query, terms(long), short, 1.0)
    for names in _TWO_CAPITALISED.findall(text):
        # Names are written both apart and as one word: Foot Locker, Footlocker.
        for parts in (names[:2], names):
            _add_synonym(query, terms(" ".join(parts)), "".join(parts), 1.0)
    if use_vocabulary:
        _apply_vocabulary(query, words, named, original)
    _add_keywords(query, _unframed(background), _BACKGROUND)
    if not query.search_terms:
        query.terms = dict.fromkeys(words, 1.0)
    return query


def _unframed(text: str) -> str:
    framing = vocabulary().framing
    return _WORD.sub(lambda word: "" if word[0].lower() in framing else word[0], text)


def _stands_alone(request: str, background: str) -> bool:
    """Unlike "By how much?", or "What were sales?" after talk of the company's tablets."""
    has_company = COMPANY_STAND_IN in request.lower()
    if _names_subject(request):
        return has_company or f"{COMPANY_STAND_IN}'s" not in background.lower()
    has_words = any(_weight(term) == 1 for term in terms(_unframed(request)))
    return has_company and has_words and not _names_subject(background)


def _names_subject(text: str) -> bool:
    known, words = vocabulary(), terms(text)
    return any(known.figure_phrases.find(words)) or any(known.topic_phrases.find(words))


def _weight(term: str) -> float:
    if _PERIOD_TERM.fullmatch(term):
        return _PERIOD
    return _ARITHMETIC if term in vocabulary().arithmetic else 1.0


def _of_kind(named: Iterable[Named], kind: str) -> list[Named]:
    return [
        Named(name.id.removeprefix(f"{kind}:"), name.start, name.end)
        for name in named
        if name.id.startswith(f"{kind}:")
    ]


def _add_keywords(query: Query, text: str, weight: float) -> None:
    for term in terms(text):
        if term not in query.terms:
            query.keywords[term] = max(query.keywords.get(term, 0), weight * _weight(term))


def _add_synonym(query: Query, asked: list[str], printed: str, weight: float) -> None:
    synonym = tuple(asked), tuple(terms(printed))
    if all(synonym) and synonym not in query.synonyms:
        query.synonyms.append(synonym)
    _add_keywords(query, printed, weight)


def _apply_vocabulary(query: Query, words: list[str], named: list[Named], original: str) -> None:
    known = vocabulary()
    figures = [name for name in named if ":" not in name.id]
    explained = {word for name in named for word in words[name.start : name.end]}
    # "Did the company buy back shares?" is not about the companies that it bought.
    own_text, cued = query.text.replace(COMPANY_STAND_IN, ""), {}
    if not any(name.id in known.ratios for name in figures):
        cued = known.figure_cues.find(own_text)
    if any(name.id in known.items and words[name.end :][:1] == ["margin"] for name in figures):
        cued["revenue"] = ["margin"]  # Any line's margin is its share of revenue.
    query.figures = list(dict.fromkeys([*(name.id for name in figures), *cued]))
    query.items = list(dict.fromkeys(item for id in query.figures for item in known.inputs(id)))
    for name in figures:
        if item := known.items.get(name.id):
            for label in item.labels:
                _add_synonym(query, words[name.start : name.end], label, _SYNONYM)
    for item in query.items:
        _add_keywords(query, item.labels[0], _SYNONYM)
    for name in known.alike_phrases.find(words):
        asked = words[name.start : name.end]
        if weight := max(query.terms.get(word, 0) for word in asked):
            for other in known.alike[name.id]:
                _add_synonym(query, asked, other, _SYNONYM * weight)

    topics = [
        topic.id
        for topic in known.topic_phrases.find(words)
        if not any(_is_inside(topic, name) for name in named)
    ]
    topics += known.topic_cues.find(own_text)
    if not topics and not query.figures and set(_subject(query)) <= {"busi"}:
        topics = ["filing_purpose" if "current" in query.forms else "business"]  # "What is Acme?"
    query.topics = [known.topics[id] for id in dict.fromkeys(topics)]
    for topic in query.topics:
        _add_keywords(query, " ".join(topic.keywords), _KEYWORD)

    need = _need(query, explained.union(*cued.values()))
    query.statements = {item.statements[0]: need for item in query.items}
    whole_question = terms(spell_out(original)[0])
    for name in _of_kind(known.figure_phrases.find(whole_question), "statement"):
        query.statements[name.id] = 1.0


def _subject(query: Query) -> list[str]:
    return [term for term, weight in query.terms.items() if weight == 1]


def _need(query: Query, explained: set[str]) -> float:
    """The more that a question says beside its figures, the less it needs the statements.

    "Revenue in 2023" is a line of a statement, and "tablet revenue in Japan" is not.
    """
    others = len(set(_subject(query)) - explained)
    need = len(query.figures) / max(len(query.figures) + others, 1)
    if any(id in vocabulary().ratios for id in query.figures):
        need = max(need, _RATIO_NEED)
    return need / 2 if any(topic.narrative for topic in query.topics) else need


def _is_inside(inner: Named, outer: Named) -> bool:
    is_shorter = inner.end - inner.start < outer.end - outer.start
    return is_shorter and outer.start <= inner.start and inner.end <= outer.end
