"""Finding the companies that a question names, and those that the lake lacks.

Among thousands of companies nearly any word is someone's name or ticker. So each possible
mention gets a grade, and only the best graded count, with those that are listed beside them.
"""

import re
from dataclasses import dataclass, replace
from enum import IntEnum

from filinglake.index.terms import terms
from filinglake.parsing.dates import MONTH
from filinglake.retrieval.routing.directory import (
    JOINING_WORDS,
    Company,
    Directory,
    name_key,
    plain_words,
)
from filinglake.retrieval.understanding.spelling import SHORTEST_FOR_ONE_SLIP, nearest_words
from filinglake.retrieval.vocabulary.catalog import vocabulary

_WORD = re.compile(
    r"""(\$?)
    ( (?:[A-Za-z]\.){2,} | [A-Za-z]{1,3}&[A-Za-z]{1,2}\b | [^\W_]+(?:['’](?!s\b)[^\W_]+)? | & )
    ( ['’]s\b | (?<=s)['’] )?""",
    re.VERBOSE,
)
# Chinese, Japanese and Korean put no space between a Latin name and the next word.
_UNSPACED_SCRIPTS = re.compile("[\u3040-\u9fff\uac00-\ud7af]")
_INSIDE_NAME = re.compile(r"[ .,-]{0,2}")
_LISTING = re.compile(
    r"(?:[ ,/(]|and|or|vs\.?|versus|with|against|than|compared?|to|&|that of|those of)+", re.I
)
_ITS_PERIOD = re.compile(r"(?: (?:in|for|fiscal|year|fy|\w*\d\w*))+\b", re.I)
_OTHER_NAME = re.compile(
    r" ?\(?(?:formerly|previously|now|f/k/a|aka|also)(?: known as| called)? |\s?\(", re.I
)
_NOT_A_NAME = re.compile(rf"{MONTH}|[a-z]{{0,3}}\d+[a-z]?\d*|[a-z]", re.IGNORECASE)
_DETERMINERS = frozenset({"a", "an", "the", "its", "their", "this", "that", "any", "each", "per"})
_BEFORE_COMPANY = frozenset({"for", "of", "did", "does", "do", "has", "is", "was", "at", "by"})
_LONGEST_NAME, _LONGEST_MISSPELT = 7, 3  # words
_MOST_NAMESAKES = 5  # A word that begins more names than this picks out none.
_MOST_TYPOS = 36  # Each stretch of words that is tried costs a pass over the names.


class Grade(IntEnum):
    DOUBTFUL = 0
    """An ordinary word that is also a name: "target"."""
    POSSIBLE = 1
    """An acronym, a ticker in lower case, or a name that is a word and opens the sentence."""
    LIKELY = 2
    """A ticker, part of a name, a name with a typo, or an ordinary word with a capital."""
    SURE = 3
    """A whole name."""


@dataclass(frozen=True, slots=True)
class Mention:
    text: str
    start: int
    end: int
    companies: list[Company]
    """Empty if the lake has none of this name."""
    grade: Grade
    possessive: bool
    subject: bool = True
    """False for a company that the question only refers to: a customer, a rival."""


@dataclass(frozen=True, slots=True)
class _Word:
    text: str
    plain: str
    start: int
    end: int
    possessive: bool
    cashtag: bool
    capital: bool
    """Whether it has a capital that neither its place nor the writer's habit explains."""
    common: bool


def find_mentions(question: str, directory: Directory) -> list[Mention]:
    """The companies named, in order. Those that the lake lacks have no `companies`."""
    if not directory.companies:
        return []
    finder = _Finder(question, directory)
    known = _best(question, finder.known())
    return sorted([*known, *finder.missing(known)], key=lambda mention: mention.start)


def _words(question: str) -> list[_Word]:
    known = vocabulary()
    matches = list(_WORD.finditer(_UNSPACED_SCRIPTS.sub(" ", question)))
    # In A Question Like This, or LIKE THIS, capitals mean nothing.
    long_words = [match[2] for match in matches if len(match[2]) > 3]
    all_capitals = len(matches) > 5 and not any(word.islower() for word in long_words)
    words = []
    for match in matches:
        text, plain = match[2], "".join(plain_words(match[2]))
        plain = plain.replace("&", "") or plain
        opens_sentence = question[: match.start()].rstrip()[-1:] in ".?!:"
        common = known.is_common(plain) or plain in known.not_companies or plain.isdigit()
        capital = not text.islower() and not text.isdigit() and text != "&"
        if common and (all_capitals or (opens_sentence and text.istitle())):
            capital = False
        words.append(
            _Word(text, plain, *match.span(), bool(match[3]), bool(match[1]), capital, common)
        )
    return words


class _Finder:
    def __init__(self, question: str, directory: Directory) -> None:
        self._question = question
        self._directory = directory
        self._words = _words(question)
        self._typos_left = _MOST_TYPOS

    def known(self) -> list[Mention]:
        """Every stretch of words that may name a company of the lake: the longest from each."""
        found, at = [], 0
        while at < len(self._words):
            for run in self._runs_from(at):
                if hit := self._exact(at, run) or self._misspelt(at, run):
                    run = self._with_legal_form(at, len(run))
                    found.append(self._mention(run, *hit))
                    at += len(run) - 1
                    break
            at += 1
        return found

    def missing(self, known: list[Mention]) -> list[Mention]:
        """Names that stand where a company would, and are none of the lake's."""
        found, at = [], 0
        while at < len(self._words):
            first = self._words[at]
            runs = self._runs_from(at) if first.possessive or not first.text.islower() else []
            run = next((run for run in runs if self._is_name(run, known)), None)
            if run:
                mention = self._mention(run, [], Grade.LIKELY)
                before = self._words[at - 1].plain if at else ""
                if any(_is_other_name(self._question, mention, other) for other in known):
                    pass
                elif any(_listed(self._question, mention, other) for other in known):
                    found.append(mention)
                elif mention.possessive:
                    found.append(replace(mention, subject=not known))
                elif not known and not found:
                    stands_out = not all(word.common for word in run) or before in _BEFORE_COMPANY
                    stands_out = stands_out or self._begins_like_a_name(run)
                    found += [mention] * (stands_out and before not in _DETERMINERS)
            at += len(run) if run else 1
        return found

    def _runs_from(self, at: int) -> list[list[_Word]]:
        """The runs of words from this one that could be a single name, the longest first."""
        words = self._words
        end = at + 1
        while end < min(len(words), at + _LONGEST_NAME):
            gap = self._question[words[end - 1].end : words[end].start]
            if not _INSIDE_NAME.fullmatch(gap):
                break
            end += 1
        return [
            words[at:stop]
            for stop in range(end, at, -1)
            if not {words[at].plain, words[stop - 1].plain} & JOINING_WORDS
        ]

    def _with_legal_form(self, at: int, length: int) -> list[_Word]:
        legal = vocabulary().legal_forms | JOINING_WORDS
        return next(
            run
            for run in self._runs_from(at)
            if len(run) == length or all(word.plain in legal for word in run[length:])
        )

    def _mention(self, run: list[_Word], companies: list[Company], grade: Grade) -> Mention:
        start, last = run[0].start, run[-1]
        text = self._question[start : last.end - 2 * (self._question[last.end - 2] in "'’")]
        return Mention(text.rstrip("'’"), start, last.end, companies, grade, last.possessive)

    def _exact(self, at: int, run: list[_Word]) -> tuple[list[Company], Grade] | None:
        directory = self._directory
        key = name_key([word.plain for word in run])
        written = self._question[run[0].start : run[-1].end]
        is_one_word = " " not in written
        if not is_one_word and not any(map(directory.knows, (key, key + "s", key[:-1]))):
            return None
        spoken = [word for word in run if word.plain not in JOINING_WORDS]
        ordinary = all(word.common for word in run)
        marked = run[-1].possessive or all(word.capital for word in spoken)
        # Each word of "Capital One" is jargon, and the two together are not.
        is_whole_name = len(spoken) > 1 and key in directory.word_counts and not _is_term(run)
        if key in directory.names and self._with_legal_form(at, len(run))[-1].end > run[-1].end:
            is_whole_name = marked = marked or run[0].text.istitle()  # "Southern Company"
        is_pointed_at = run[-1].possessive or run[0].cashtag or is_whole_name
        if _is_jargon(self._question, run) and not is_pointed_at:
            return None
        if ordinary and len(run) == 1 and self._follows_capital(at):
            return None

        # "McDonald's" and "intels" name McDonalds and Intel.
        keys = [key, key + "s"] if run[-1].possessive else [key, key.removesuffix("s")]
        for spelling in keys[: 1 if ordinary and not marked else 2]:
            as_registered = len(spoken) > 1 and directory.word_counts.get(spelling) == len(spoken)
            if companies := directory.names.get(spelling):
                if not ordinary or as_registered:
                    return companies, Grade.SURE if marked or not ordinary else Grade.LIKELY
                if marked:
                    return companies, Grade.LIKELY
                if run[0].text.istitle():
                    return companies, Grade.POSSIBLE
                if not at or self._words[at - 1].plain not in _DETERMINERS:
                    return companies, Grade.DOUBTFUL

        if is_one_word and (companies := directory.tickers.get(key)):
            if run[0].cashtag or (marked and run[0].text.isupper() and len(key) > 1):
                return companies, Grade.LIKELY
            if len(key) > 1 and not run[0].common:
                return companies, Grade.POSSIBLE

        for spelling in keys[: 1 if ordinary else 2]:
            companies = directory.beginnings.get(spelling, [])
            if not companies and not ordinary and not self._follows_name(at):
                companies = directory.later_words.get(spelling, [])
            if 0 < len(companies) <= _MOST_NAMESAKES and not self._name_goes_on(at + len(run)):
                if all(word.plain in vocabulary().not_companies for word in spoken):
                    continue
                if marked or not ordinary or (run[-1].capital and run[0].text.istitle()):
                    return companies, Grade.LIKELY
                if directory.word_counts.get(spelling) == len(spoken) and not at:
                    return companies, Grade.DOUBTFUL

        companies = directory.acronyms.get(key, []) if is_one_word else []
        if not companies and is_one_word and written.isupper() and not ordinary:
            companies = directory.guess_ticker(key)
        if 0 < len(companies) <= _MOST_NAMESAKES and (marked or not ordinary):
            return companies, Grade.POSSIBLE
        return None

    def _misspelt(self, at: int, run: list[_Word]) -> tuple[list[Company], Grade] | None:
        if len(run) > _LONGEST_MISSPELT or self._typos_left < 1:
            return None
        key = name_key([word.plain for word in run])
        if not key or all(word.common or _is_jargon(self._question, [word]) for word in run):
            return None
        self._typos_left -= 1
        companies, slips = self._directory.nearest(key)
        if not 0 < len(companies) <= _MOST_NAMESAKES or self._name_goes_on(at + len(run)):
            return None
        if not slips or (len(run) > 1 and min(len(run[0].plain), len(run[-1].plain)) <= slips):
            return None  # The slips are a whole word that is no part of the name.
        looks_named = len(run) > 1 or run[0].possessive or (at and run[0].capital)
        if not looks_named:
            names = {company.words[0] for company in companies}
            words = {word for word, count in nearest_words(key) if count <= slips} - names
            # Among short words, nearly any is one slip from a name.
            if (words or len(key) < SHORTEST_FOR_ONE_SLIP) and not run[0].text.istitle():
                return None
            if words & vocabulary().own_words:
                return None
        return companies, Grade.LIKELY

    def _name_goes_on(self, at: int) -> bool:
        """Whether "Marathon" is followed by "Petroleum", and so is not Marathon Oil."""
        if at == len(self._words) or self._words[at - 1].possessive:
            return False
        word = self._words[at]
        is_adjacent = self._question[self._words[at - 1].end : word.start] == " "
        return is_adjacent and word.text.istitle() and self._is_name_word(word)

    def _follows_name(self, at: int) -> bool:
        return bool(at) and self._words[at - 1].capital and self._is_name_word(self._words[at - 1])

    def _follows_capital(self, at: int) -> bool:
        before = self._words[at - 1]
        is_adjacent = self._question[before.end : self._words[at].start] == " "
        return is_adjacent and before.capital and before.text.istitle() and before.text.isalpha()

    def _is_name_word(self, word: _Word) -> bool:
        idle = word.plain in vocabulary().legal_forms or _is_jargon(self._question, [word])
        return word.capital and not idle

    def _begins_like_a_name(self, run: list[_Word]) -> bool:
        """At the start of a sentence, only the lake's own names tell "Marathon" from a word."""
        first = run[0]
        is_ordinary = first.plain in vocabulary().framing or not terms(first.plain)
        is_known = first.plain in self._directory.beginnings and not is_ordinary
        return len(run) > 1 and first.text.istitle() and is_known

    def _is_name(self, run: list[_Word], known: list[Mention]) -> bool:
        if any(run[0].start < other.end and other.start < run[-1].end for other in known):
            return False
        if any(word.possessive or word.plain == "and" for word in run[:-1]):
            return False
        if any(word.text.lower() in vocabulary().abbreviations for word in run):
            return False
        if len(run) == 1 and run[0].possessive and not run[0].common:
            return not _is_jargon(self._question, run)
        if len(run) == 1 and not run[0].start:
            near = (word for word, slips in nearest_words(run[0].plain) if slips == 1)
            if vocabulary().own_words.intersection(near):
                return False  # "Revenu growth"
        spoken = [word for word in run if word.plain not in JOINING_WORDS]
        spoken = spoken[1:] if self._begins_like_a_name(spoken) else spoken
        return (
            all(word.capital and not _NOT_A_NAME.fullmatch(word.plain) for word in spoken)
            and "," not in self._question[run[0].start : run[-1].end]
            and not any(word.plain in ("of", "the") and not word.capital for word in run)
            and not all(_is_jargon(self._question, [word]) for word in spoken)
            and not _is_jargon(self._question, run)
        )


def _is_jargon(question: str, run: list[_Word]) -> bool:
    """Whether these words are a term of accounting, a period, a place or the like."""
    known = vocabulary()
    written = question[run[0].start : run[-1].start] + run[-1].text
    if written in known.abbreviations or written.lower() in known.abbreviations:
        return True
    if len(run) == 1:
        plain = run[0].plain
        if plain in known.not_companies or plain in known.framing:
            return True
        if _NOT_A_NAME.fullmatch(plain) and not (plain[0].isdigit() and plain[-1] in "lmnop"):
            return not run[0].cashtag
    words = terms(written)
    return all(word.common for word in run) and all(
        word in known.figure_phrases.terms or word in known.arithmetic for word in words
    )


def _is_term(run: list[_Word]) -> bool:
    words = terms(" ".join(word.plain for word in run))
    return any(n.end - n.start == len(words) for n in vocabulary().figure_phrases.find(words))


def _between(question: str, one: Mention, other: Mention) -> str:
    return question[min(one.end, other.end) : max(one.start, other.start)]


def _listed(question: str, one: Mention, other: Mention) -> bool:
    between = _between(question, one, other)
    if dated := _ITS_PERIOD.match(between):
        between = between[dated.end() :]
    return bool(between.strip() and _LISTING.fullmatch(between))


def _is_other_name(question: str, one: Mention, other: Mention) -> bool:
    return bool(_OTHER_NAME.fullmatch(_between(question, one, other)))


def _best(question: str, possible: list[Mention]) -> list[Mention]:
    top = max((mention.grade for mention in possible), default=Grade.SURE)
    kept = [m for m in possible if m.grade == top or (m.possessive and m.grade > Grade.DOUBTFUL)]
    for mention in (*possible, *reversed(possible)):
        if mention not in kept and any(_listed(question, mention, other) for other in kept):
            kept.append(mention)
    kept.sort(key=lambda mention: mention.start)
    comparing = re.search(r"\b(?:compar\w+|versus|vs|than|which|between|both)\b", question, re.I)
    subjects = [m for m in kept if m.possessive or comparing] or kept[:1]
    for mention in (*kept, *reversed(kept)):
        if any(_listed(question, mention, s) or s.companies == mention.companies for s in subjects):
            subjects.append(mention)
    return [replace(mention, subject=mention in subjects) for mention in kept]
