"""Feed archives on disk. Each holds a whole day of EDGAR, of which a lake wants a part."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from filinglake.errors import SkippedInputError
from filinglake.parsing.submission.header import accession_of, read_header
from filinglake.sources.edgar.selection import Selection
from filinglake.sources.files import SourceFile
from filinglake.storage.hashing import recipe_hash

FEED_ENDING = ".nc.tar.gz"


def holds_feed(path: Path) -> bool:
    return path.name.endswith(FEED_ENDING) or any(path.rglob(f"*{FEED_ENDING}"))


def selected_from_feeds(
    files: Iterable[SourceFile], choose: Callable[[], Selection]
) -> Iterator[SourceFile]:
    """Members of Feed archives that are not selected are skipped; other files pass.

    `choose` may have to look up a ticker, so it is called only if there is such a member.
    """

    @cache
    def chosen() -> tuple[Selection, str]:
        selection = choose()
        ciks = sorted(selection.ciks or ())
        return selection, recipe_hash(selection.name_for(), ciks, selection.until)

    for file in files:
        if f"{FEED_ENDING}!" in file.location:
            selection, version = chosen()
            # Under another selection, what was skipped must be looked at again.
            stamp = file.stamp and f"{file.stamp}:{version}"
            yield replace(file, read=partial(_read_if_selected, file, selection), stamp=stamp)
        else:
            yield file


def _read_if_selected(file: SourceFile, selection: Selection) -> bytes:
    data = file.read()
    if accession_of(data) is None:
        return data  # The parser says what it is.
    header = read_header(data[: data.find(b"<DOCUMENT>")].decode(errors="replace"))
    form, filed = header.form or "", header.filed or selection.since
    ciks = [party.cik for party in header.parties] or [None]
    if not any(selection.takes(cik, form, filed) for cik in ciks):
        raise SkippedInputError("It is not among the companies, forms and dates selected.")
    return data
