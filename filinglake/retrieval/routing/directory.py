"""The lake's companies, under every name that people use for them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel

from filinglake.index.interface import IndexedFiling
from filinglake.retrieval.understanding.spelling import slips_allowed
from filinglake.retrieval.vocabulary.catalog import vocabulary

JOINING_WORDS = frozenset({"&", "and", "of", "the"})

# EDGAR ends some names with a state or a remark: "COSTCO WHOLESALE CORP /NEW".
_EDGAR_REMARK = re.compile(r" ?[/\\][a-z]{2,3}[/\\]? ?$|\(.*?\)")
_UNSPOKEN = re.compile(r"[\u0300-\u036f'’]|(?<=\b[a-z])\.(?=[a-z]\b)")
_NAME_WORD = re.compile(r"[^\W_]+|&")
_VOWEL = re.compile("[aeiouy]")
_SHORT_NAME = 5
_SHORTEST_PART = 3
_SHORTEST_ACRONYM = 2
_TICKER_LENGTHS = (3, 4)


@dataclass(slots=True, eq=False)
class Company:
    names: list[str] = field(default_factory=list)
    """As its filings spell it, the latest first."""
    words: list[str] = field(default_factory=list)
    """Those of its latest name."""
    identified: bool = False
    """Whether a CIK or a ticker tells it from companies with like names."""

    @property
    def name(self) -> str:
        return self.names[0]


def plain_words(text: str) -> list[str]:
    """Words without case, accents or apostrophes."""
    return _NAME_WORD.findall(_UNSPOKEN.sub("", unicodedata.normalize("NFKD", text).casefold()))


def name_words(name: str) -> list[str]:
    """The words of a name that tell it from others: no "The", no "Inc."."""
    words = plain_words(_EDGAR_REMARK.sub("", name.casefold()))
    idle = vocabulary().legal_forms
    while len(words) > 1 and (words[-1] in idle or words[-1] in JOINING_WORDS):
        words.pop()
    return words[1:] if len(words) > 1 and words[0] == "the" else words


def name_key(words: Sequence[str]) -> str:
    """The same for Wal-Mart and Walmart, and for "Procter & Gamble" with and without its "&"."""
    return "".join(word for word in words if word not in JOINING_WORDS)


class Directory:
    """Each of its tables leads from a `name_key` to the companies that it may mean."""

    def __init__(self, latest_filings: Sequence[IndexedFiling]) -> None:
        self.names: dict[str, list[Company]] = defaultdict(list)
        self.tickers: dict[str, list[Company]] = defaultdict(list)
        self.beginnings: dict[str, list[Company]] = defaultdict(list)
        self.later_words: dict[str, list[Company]] = defaultdict(list)
        self.acronyms: dict[str, list[Company]] = defaultdict(list)
        self.ciks: dict[str, list[Company]] = defaultdict(list)
        self.word_counts: dict[str, int] = {}
        self._by_name: dict[str, Company] = {}
        self._add_all(latest_filings)
        self._add_nicknames()
        self.companies = list(dict.fromkeys(self._by_name.values()))
        listed = {company for companies in self.tickers.values() for company in companies}
        self._unlisted: dict[str, list[Company]] = defaultdict(list)
        for company in self.companies:
            if company.words and company not in listed:
                self._unlisted[company.words[0][0]].append(company)
        self._spellings: dict[str, list[str]] = defaultdict(list)
        for key in (*self.names, *self.beginnings):
            self._spellings[key[:1]].append(key)

    def company_of(self, name: str | None) -> Company | None:
        """The company that filed under exactly this name."""
        return self._by_name.get(name or "")

    def knows(self, key: str) -> bool:
        """Whether it is a name, or a part of one."""
        return key in self.names or key in self.beginnings or key in self.later_words

    def look_up(self, name: str) -> list[Company]:
        """The companies that a name, a ticker or a CIK means, when it is known to be one."""
        key = name_key(name_words(name))
        tables = self.names, self.tickers, self.ciks, self.beginnings, self.later_words
        for table in (*tables, self.acronyms):
            if companies := table.get(key.lstrip("0") if table is self.ciks else key):
                return companies
        return self.nearest(key)[0] if key else []

    def kin(self, company: Company) -> list[Company]:
        """Others that may be the same company, under a longer or a shorter name."""
        words = company.words
        shorter = (name_key(words[:count]) for count in range(1, len(words)))
        alike = [
            *self.beginnings.get(name_key(words), []),
            *(other for key in shorter for other in self.names.get(key, [])),
        ]
        return [
            other
            for other in dict.fromkeys(alike)
            if other is not company and not (other.identified and company.identified)
        ]

    def guess_ticker(self, key: str) -> list[Company]:
        """The company of unknown ticker whose first word has these letters in order, as in NFLX.

        Covers have given tickers only since 2019.
        """
        if len(key) not in _TICKER_LENGTHS:
            return []
        letters = re.compile(".*?".join(map(re.escape, key)))
        found = [one for one in self._unlisted.get(key[0], []) if letters.match(one.words[0])]
        return found if len({one.words[0] for one in found}) == 1 else []

    def nearest(self, key: str) -> tuple[list[Company], int]:
        """The companies whose name a typo could have turned into `key`, and how many slips."""
        # People seldom miss the first letter, while Merck and Berck are two companies.
        spellings = self._spellings.get(key[0], [])
        most = max(slips_allowed(key), 1)
        near = process.extract(key, spellings, scorer=OSA.distance, score_cutoff=most, limit=None)
        found = [match for match in near if _is_slip(key, match[0])]
        if not found:
            return [], 0
        # A dropped letter is likelier than a wrong one.
        spelling, slips, _ = min(found, key=lambda m: (m[1], Indel.distance(key, m[0])))
        return self.names.get(spelling) or self.beginnings[spelling], int(slips)

    def _add_all(self, filings: Sequence[IndexedFiling]) -> None:
        # One company may have filed under several names: a CIK joins them, and where a filing
        # has none, as in a PDF, its ticker or its spelling does.
        by_mark: dict[object, Company] = {}
        ciks: dict[Company, int] = {}
        groups = (list(map(name_words, group)) for group in vocabulary().renamed)
        renamed = {name_key(words): group for group in groups for words in group}
        for filing in sorted(filings, key=lambda f: (f.cik is None, -(f.fiscal_year or 0))):
            assert filing.company is not None
            names = [name_words(name) for name in (filing.company, *filing.former_names)]
            names += renamed.get(name_key(names[0]), [])
            tickers = [name_key(plain_words(ticker)) for ticker in filing.tickers]
            marks = [filing.cik, name_key(names[0]), *(("ticker", t) for t in tickers[:1])]
            same = (by_mark[mark] for mark in marks if mark and mark in by_mark)
            company = next(
                (other for other in same if filing.cik in (None, ciks.get(other))), Company()
            )
            if filing.cik:
                ciks[company] = filing.cik
                _enter(self.ciks, str(filing.cik), company)
            for mark in (*marks, *map(name_key, names[1:])):
                by_mark.setdefault(mark, company)
            company.names.append(filing.company)
            company.words = company.words or names[0]
            company.identified |= bool(filing.cik or tickers)
            self._by_name[filing.company] = company
            for ticker in tickers:
                _enter(self.tickers, ticker, company)
            for words in filter(None, names):
                self._add_name(words, company)

    def _add_nicknames(self) -> None:
        for name, nicknames in vocabulary().nicknames.items():
            companies = self.names.get(name_key(name_words(name)), [])
            for words in map(name_words, nicknames):
                for company in () if name_key(words) in self.names else companies:
                    self._add_name(words, company)

    def _add_name(self, words: list[str], company: Company) -> None:
        spoken = [word for word in words if word not in JOINING_WORDS] or words
        _enter(self.names, "".join(spoken), company)
        self.word_counts["".join(spoken)] = len(spoken)
        for count in range(1, len(spoken)):
            beginning = "".join(spoken[:count])
            _enter(self.beginnings, beginning, company)
            self.word_counts.setdefault(beginning, count)
        if len(spoken[0]) > _SHORTEST_PART + 2 and spoken[0].endswith("co"):
            _enter(self.beginnings, spoken[0].removesuffix("co"), company)  # PepsiCo, Pepsi
        for word in spoken[1:]:
            if len(word) > _SHORTEST_PART:
                _enter(self.later_words, word, company)
        if len(spoken) >= _SHORTEST_ACRONYM:
            for acronym in _acronyms(words, spoken):
                _enter(self.acronyms, acronym, company)


def _is_slip(typed: str, name: str) -> bool:
    """In a short name, another consonant makes another company: Amkor is not Amcor."""
    if len(name) < _SHORT_NAME:
        return len(name) > _SHORTEST_PART and sorted(typed) == sorted(name)
    if len(typed) != len(name) or len(name) > _SHORT_NAME or sorted(typed) == sorted(name):
        return True
    return _VOWEL.sub("a", typed) == _VOWEL.sub("a", name)


def _acronyms(words: list[str], spoken: list[str]) -> Iterator[str]:
    yield "".join(word[0] for word in spoken)
    if len(words) > len(spoken):
        joins = {"&": "n", "and": "n", "of": "of", "the": ""}
        yield "".join(joins.get(word, word[0]) for word in words)  # JnJ, BofA
    elif len(spoken) == 2:
        yield spoken[0][:2] + spoken[1][:2]  # Amex
        yield spoken[0][:3] + spoken[1][:2]  # FedEx


def _enter(table: dict[str, list[Company]], key: str, company: Company) -> None:
    if company not in table[key][-3:]:
        table[key].append(company)
