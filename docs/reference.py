"""Writes the lists in tables.md and settings.md from the code: `python -m docs.reference`."""

import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import pyarrow as pa
from pydantic_core import to_jsonable_python

from filinglake.answering.audit import AUDIT
from filinglake.settings.root import PROFILES, setting_fields
from filinglake.storage.schemas import ALL_TABLES

_MARK = "<!-- `python -m docs.reference` writes all that follows. -->"


def current_pages() -> dict[Path, str]:
    pages = {}
    for name, lines in (("tables.md", _tables()), ("settings.md", _settings())):
        path = Path(__file__).with_name(name)
        introduction = path.read_text("utf-8").split(_MARK)[0]
        pages[path] = "\n".join([introduction + _MARK, *lines, ""])
    return pages


def _tables() -> Iterator[str]:
    for table in (*ALL_TABLES.values(), AUDIT):
        partitions = "".join(f" Partitioned by `{name}`." for name in table.partition_by)
        yield f"\n## {table.name}\n"
        yield f"{table.description} Key: `{'`, `'.join(table.key)}`.{partitions}\n"
        yield "| Column | Type | Meaning |\n|---|---|---|"
        for name, (kind, meaning) in table.columns.items():
            yield _row(f"`{name}`", _type_name(kind), meaning)


def _settings() -> Iterator[str]:
    yield "\n## Profiles\n\n| Profile | Changes |\n|---|---|"
    for name, sections in PROFILES.items():
        changes = [
            f"`{section}.{key} = {json.dumps(value)}`"
            for section, values in sections.items()
            for key, value in values.items()
        ]
        yield _row(f"`{name}`", ", ".join(changes) or "none")
    for section, fields in groupby(setting_fields().items(), lambda item: item[0].split(".")[0]):
        yield f"\n## {section}\n\n| Setting | Default | Meaning |\n|---|---|---|"
        for name, field in fields:
            default = to_jsonable_python(field.get_default(call_default_factory=True))
            shown = "none" if default is None else f"`{json.dumps(default)}`"
            yield _row(f"`{name}`", shown, field.description)


def _type_name(kind: pa.DataType) -> str:
    if pa.types.is_list(kind):
        return f"list of {_type_name(kind.value_type)}"
    if pa.types.is_struct(kind):
        return f"({', '.join(field.name for field in kind)})"
    return str(kind).split("[")[0].replace("date32", "date")


def _row(*cells: str) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"


if __name__ == "__main__":
    for page, text in current_pages().items():
        page.write_text(text, encoding="utf-8")
