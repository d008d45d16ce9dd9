"""Small fictional filings in each format, with labelled questions, for the demo and for tests."""

from pathlib import Path

from filinglake_app.demo_typesetting import Page, read_pages, to_html, to_pdf

_DATA = Path(__file__).with_name("demo_data")


def write_demo_filings(folder: Path) -> None:
    """Writes `filings/` and, in FinanceBench's layout, `data/`. The bytes are always the same."""
    files = {
        "filings/quillhaven_2023_10k.pdf": to_pdf(_pages("quillhaven_2023_10k")),
        "filings/quillhaven_2024_10k.pdf": to_pdf(_pages("quillhaven_2024_10k")),
        "filings/glimmerfield_2024_10k.htm": to_html(_pages("glimmerfield_2024_10k")).encode(),
        "filings/tidewhistle_2024q2_10q.htm": to_html(_pages("tidewhistle_2024q2_10q")).encode(),
        "filings/tidewhistle_2024q3_8k.txt": _submission().encode(),
        "data/financebench_open_source.jsonl": _text("questions.jsonl").encode(),
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _text(name: str) -> str:
    return (_DATA / name).read_text(encoding="utf-8")


def _pages(name: str) -> list[Page]:
    return read_pages(_text(f"{name}.md"))


def _submission() -> str:
    members = {"8-K": "tidewhistle_2024q3_8k", "EX-99.1": "tidewhistle_2024q3_release"}
    documents = (
        f"<DOCUMENT>\n<TYPE>{kind}\n<SEQUENCE>{sequence}\n<FILENAME>{name}.htm\n"
        f"<TEXT>\n{to_html(_pages(name))}</TEXT>\n</DOCUMENT>\n"
        for sequence, (kind, name) in enumerate(members.items(), start=1)
    )
    return f"{_text('submission_header.sgml')}{''.join(documents)}</SEC-DOCUMENT>\n"
