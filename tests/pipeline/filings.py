"""Small annual reports to build from, and ways to look at what was built."""

from filinglake import Lake
from tests.lakes import call

COVER = """<html><body>
<p>UNITED STATES SECURITIES AND EXCHANGE COMMISSION</p><p><b>FORM 10-K</b></p>
<p>For the fiscal year ended December 31, {year}</p>
<p><b>{company} Inc.</b></p><p>(Exact name of registrant as specified in its charter)</p>
"""
BREAK = '<hr style="page-break-after:always">'


def report(company, year=2024, pages=("We sell rope to harbours.",)):
    body = "".join(f"{BREAK}<p>{text}</p>" for text in pages)
    return f"{COVER.format(company=company, year=year)}{body}</body></html>"


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def build(lake, *arguments, status=0):
    built = call("build", "--lake", lake, "--json", *arguments)
    assert built.status == status, built.err
    return built.json


def column(lake, table, name, release=None):
    return sorted(Lake.open(lake, release=release).table(table, [name])[name].to_pylist())


def texts_found(lake, word, release=None):
    hits = Lake.open(lake, release=release).search(word, 20, strategy="bm25").hits
    return [hit.text for hit in hits if word in hit.text]


def contents(lake):
    """Everything that readers get, in a form that two lakes can be compared by."""
    opened = Lake.open(lake)
    names = ("filings", "documents", "pages", "tables", "chunks", "page_index")
    return {name: sorted(map(repr, opened.table(name).to_pylist())) for name in names}
