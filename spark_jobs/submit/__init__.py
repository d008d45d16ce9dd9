"""The scripts that `spark-submit` runs. `python -m spark_jobs.submit` prints their folder."""

from pathlib import Path

FOLDER = Path(__file__).parent
SCRIPTS = {
    "parse": FOLDER / "parse_filings.py",
    "chunk": FOLDER / "chunk_pages.py",
    "embed": FOLDER / "embed_chunks.py",
    "page_index": FOLDER / "index_pages.py",
    "search_index": FOLDER / "load_index.py",
}
