"""The Python API: search a lake and read its tables."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filinglake.answering.results import Answer, Inquiry
from filinglake.errors import UsageError
from filinglake.index.backends import open_index
from filinglake.index.interface import Filter, SearchIndex
from filinglake.models.spec import EncoderSpec
from filinglake.retrieval.filters import narrow
from filinglake.retrieval.results import Found
from filinglake.retrieval.searcher import Searcher
from filinglake.settings.root import Choices, Settings
from filinglake.storage.files import LakeFiles
from filinglake.storage.releases import Release, Releases

if TYPE_CHECKING:
    import pyarrow as pa

    from filinglake.answering.answerer import Answerer


@dataclass
class SearchResult(Found):
    release: int

    def to_dict(self) -> dict[str, Any]:
        """What `filinglake search --json` prints."""
        return {"release": self.release, "ms": self.ms} | asdict(self)


class Snapshot:
    """One release, opened. Nothing that a build does changes what it returns."""

    def __init__(self, files: LakeFiles, release: Release, choices: Choices) -> None:
        self.files = files
        self.release = release
        self.settings = choices.keeping(release.settings).over(release.settings)
        self.encoder = EncoderSpec(**release.encoder) if release.encoder else None

    @cached_property
    def index(self) -> SearchIndex:
        return open_index(self.files, self.settings.index, self.release.index)

    @cached_property
    def searcher(self) -> Searcher:
        return Searcher(self.index, self.settings, self.encoder)

    @cached_property
    def answerer(self) -> "Answerer":
        # Imported here because it reads Delta tables, which a search does not.
        from filinglake.answering.answerer import Answerer

        return Answerer(self.files, self.release, self.settings, self.searcher)


class Lake:
    """Follows the live release, unless it was opened at another. Threads may share it."""

    def __init__(self, location: str | Path, choices: Choices, release: int | str | None = None):
        self.files = lake_files(location, choices)
        self.choices = choices
        self._releases = Releases(self.files)
        self._follows = release is None
        self._switching = threading.Lock()
        self._snapshot = self._open(self._releases.number_of(release))

    @classmethod
    def open(
        cls,
        location: str | Path = "lake",
        *,
        release: int | str | None = None,
        config: str | Path | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> "Lake":
        """`release` is a number or a candidate's name. `settings` are keyed `section.key`."""
        choices = Choices.gather(Path(config) if config else None, overrides=settings)
        return cls(location, choices, release)

    def snapshot(self) -> Snapshot:
        if self._follows:
            with self._switching:
                number = self._releases.number_of()
                if number != self._snapshot.release.number:
                    self._snapshot = self._open(number)
        return self._snapshot

    @property
    def release(self) -> Release:
        return self.snapshot().release

    @property
    def settings(self) -> Settings:
        return self.snapshot().settings

    @property
    def local_folder(self) -> Path:
        return self.files.local_folder

    def search(
        self,
        question: str,
        k: int = 5,
        *,
        strategy: str | None = None,
        company: str | None = None,
        form: str | None = None,
        year: int | None = None,
        within: Filter | None = None,
        collapse: bool = True,
    ) -> SearchResult:
        """The best `k` pages, each with its best passage.

        `company`, `form`, `year` and `within` are hard filters. Without `collapse`, the hits are
        the best `k` passages, and a page may repeat.
        """
        snapshot = self.snapshot()
        searcher = snapshot.searcher
        where, notes = narrow(searcher.tools, within or Filter(), company, form, year)
        found = searcher.search(question, k, strategy=strategy, within=where, collapse=collapse)
        found.notes[:0] = notes
        return SearchResult(**vars(found), release=snapshot.release.number)

    def ask(
        self,
        question: str,
        *,
        after: str | None = None,
        statement: str | None = None,
        strategy: str | None = None,
        company: str | None = None,
        form: str | None = None,
        year: int | None = None,
    ) -> Answer:
        """An answer with citations, or the reason why the filings hold none.

        `after` is the id of the answer that the question follows up, and `statement` the text of
        a financial statement under review.
        """
        inquiry = Inquiry(question, [], statement, strategy, company, form, year)
        return self.snapshot().answerer.ask(inquiry, after)

    def replay(self, answer_id: str) -> Answer:
        """A recorded answer, worked out again from its own release, settings and model replies."""
        from filinglake.answering.audit import Audit

        record = Audit(self.files).get(answer_id)
        if record.release not in self._releases.numbers():
            return record.as_answer(f"release {record.release} has been deleted.")
        choices = self.choices.overriding(record.settings)
        then = Snapshot(self.files, self._releases.get(record.release), choices)
        return then.answerer.replay(record)

    def table(
        self,
        name: str,
        columns: Sequence[str] | None = None,
        filing_ids: Sequence[str] | None = None,
    ) -> "pa.Table":
        """A table as the release has it, in memory. Name columns or filings to read less."""
        # Imported here because a search needs neither Arrow nor Delta, which are slow to load.
        from filinglake.answering.audit import AUDIT, Audit
        from filinglake.storage.delta import Warehouse
        from filinglake.storage.schemas import ALL_TABLES

        tables = ALL_TABLES | {AUDIT.name: AUDIT}
        if name not in tables:
            raise UsageError(f"There is no table {name!r}. The lake has: {', '.join(tables)}.")
        table = tables[name]
        needed = [*(columns or ()), *(() if filing_ids is None else ("filing_id",))]
        if unknown := [column for column in needed if column not in table.columns]:
            raise UsageError(f"`{name}` has no {unknown[0]!r}, but: {', '.join(table.columns)}.")
        if table is AUDIT:  # It belongs to no release.
            return Audit(self.files).read(list(columns or table.columns))
        return Warehouse(self.files).read(table, self.release.tables[name], columns, filing_ids)

    def _open(self, number: int) -> Snapshot:
        return Snapshot(self.files, self._releases.get(number), self.choices)


def lake_files(location: str | Path, choices: Choices) -> LakeFiles:
    return LakeFiles.at(location, choices.over().storage.options())
