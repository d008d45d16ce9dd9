"""`filinglake parse`."""

from argparse import Namespace
from collections import Counter
from itertools import islice
from pathlib import Path

import orjson

from filinglake.errors import SkippedInputError, UnreadableInputError, UsageError
from filinglake.parsing.model import ParsedFiling
from filinglake.pipeline.sandbox import close_sandboxes, run_sandboxed
from filinglake.settings.parsing import ParsingSettings
from filinglake.sources.local import find_files
from filinglake_app.options import choices_of
from filinglake_app.output import DONE, counted, show, show_json, show_table


def run(args: Namespace) -> int:
    settings = choices_of(args).over().parsing

    def parse(name: str, data: bytes) -> ParsedFiling:
        # A nested function travels to the sandbox as code, so the parser is loaded only there.
        from filinglake.parsing.filing import parse_filing

        return parse_filing(data, name, settings)

    try:
        parsed = run_sandboxed(settings, parse, *_only_file(args.file, settings))
    except (UnreadableInputError, SkippedInputError) as error:
        raise type(error)(f"{args.file}: {error}") from error
    finally:
        close_sandboxes()
    if args.page is not None:
        _keep_page(parsed, args.page)
    if args.json:
        show_json(_as_json(parsed))
    elif args.page is not None:
        show("\n\n".join(page.text for document in parsed.documents for page in document.pages))
    else:
        _show_outline(parsed)
    return DONE


def _only_file(path: Path, settings: ParsingSettings) -> tuple[str, bytes]:
    if path.is_dir():
        raise UsageError(f"{path} is a folder. `parse` takes one file; `build` takes folders.")
    files = [(file.name, file.read()) for file in islice(find_files([path], settings), 2)]
    if len(files) != 1:
        raise UsageError(f"{path} must hold exactly one filing. `build` takes whole archives.")
    return files[0]


def _keep_page(parsed: ParsedFiling, number: int) -> None:
    last = max(len(document.pages) for document in parsed.documents)
    if not 1 <= number <= last:
        raise UsageError(f"There is no page {number}: the pages run from 1 to {last}.")
    for document in parsed.documents:
        document.pages = [page for page in document.pages if page.page == number]
        document.tables = [table for table in document.tables if table.page == number]


def _as_json(parsed: ParsedFiling) -> object:
    # orjson turns a long filing's dataclasses into plain values many times faster than `asdict`.
    plain = orjson.loads(orjson.dumps(parsed))
    for document in plain["documents"]:
        document["document"] = document.pop("name")
    return plain


def _show_outline(parsed: ParsedFiling) -> None:
    for field, value in orjson.loads(orjson.dumps(parsed.filing)).items():
        if value and field != "ciks":
            text = ", ".join(value) if isinstance(value, list) else value
            show(f"{field.replace('_', ' '):<14}{text}")
    for document in parsed.documents:
        sizes = f"{counted(len(document.pages), 'page')}, {counted(len(document.tables), 'table')}"
        show(
            f"\n{document.sequence}. {document.name} ({document.type or document.format}): {sizes}"
        )
        tables = Counter(table.page for table in document.tables)
        show_table(
            ("page", "kind", "tables", "section"),
            [(p.page, p.kind, tables[p.page] or None, p.section) for p in document.pages],
        )
    for reason in parsed.unread:
        show(f"\nLeft out: {reason}")
    show("\n--page N prints a page, and --json everything, each table cell included.")
