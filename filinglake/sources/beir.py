"""BEIR corpora: each row of `corpus.jsonl` is a document of one page."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from filinglake.errors import UnreadableInputError
from filinglake.parsing.formats import passage_bytes
from filinglake.sources.files import SourceFile, refused

_CORPUS = re.compile(r"(?:.*[._-])?corpus\.jsonl(?:\.(?:gz|bz2|xz))?", re.I)
_LABELS = re.compile(r"(?:.*[._-])?(?:queries|qrels|answers)\.(?:jsonl|tsv)(?:\.gz)?", re.I)


def is_corpus(name: str) -> bool:
    return _CORPUS.fullmatch(name) is not None


def is_labels(name: str) -> bool:
    return _LABELS.fullmatch(name) is not None


def rows(stream: io.BufferedReader, corpus: SourceFile, max_row_bytes: int) -> Iterator[SourceFile]:
    """One file for each row. A bad row costs only itself."""
    seen: Counter[str] = Counter()
    text_stream = io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)), "surrogateescape")
    for number, line in enumerate(iter(lambda: text_stream.readline(max_row_bytes + 1), ""), 1):
        if len(line) > max_row_bytes:
            raise UnreadableInputError(f"Line {number} is too long. Raise parsing.max_file_mb.")
        if line.isspace():
            continue
        match _json(line):
            case {"_id": str() | int() as row_id, "text": str(text), **rest} if row_id != "":
                name, title = str(row_id), str(rest.get("title") or "")
                read = partial(passage_bytes, name, title, text)
                yield replace(corpus.part(name, name, seen), read=read)
            case _:
                error = UnreadableInputError(
                    f'Line {number} is not UTF-8 JSON with "_id" and "text". Correct it.'
                )
                yield refused(corpus.part(f"line {number}", corpus.name, seen), error)


def _json(line: str) -> object:
    try:
        return json.loads(line.encode())
    except (ValueError, RecursionError):
        return None
