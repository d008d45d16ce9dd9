"""The peer: what a user would assemble to index filings. `usual_stack FOLDER MODEL FILE...`"""

import gzip
import json
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

CHUNK_CHARACTERS = 1000


def read(path: Path) -> list[str]:
    """The text of each page of a PDF, or the whole of an HTML filing."""
    if path.suffix == ".pdf":
        import pymupdf4llm

        pages = pymupdf4llm.to_markdown(path, page_chunks=True, use_ocr=False)
        return [page["text"] for page in pages]

    from edgar.documents import parse_html

    return [parse_html(gzip.decompress(path.read_bytes()).decode(errors="replace")).text()]


def main(folder: Path, model: str, paths: list[Path]) -> None:
    started = time.perf_counter()
    with ProcessPoolExecutor() as pool:
        largest_first = sorted(paths, key=lambda path: -path.stat().st_size)
        texts = [text for pages in pool.map(read, largest_first) for text in pages]
    parsed = time.perf_counter()

    import bm25s
    import numpy as np
    from sentence_transformers import SentenceTransformer

    # Tables come padded with spaces, which would only multiply the chunks.
    texts = [" ".join(text.split()) for text in texts]
    chunks = [
        text[start : start + CHUNK_CHARACTERS]
        for text in texts
        for start in range(0, len(text), CHUNK_CHARACTERS)
    ]
    vectors = SentenceTransformer(model, device="cpu").encode(chunks, normalize_embeddings=True)
    keywords = bm25s.BM25()
    keywords.index(bm25s.tokenize(chunks, show_progress=False), show_progress=False)
    keywords.save(folder, corpus=chunks, show_progress=False)
    np.save(folder / "vectors.npy", vectors)
    print(json.dumps({"chunks": len(chunks), "parse_seconds": parsed - started}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], [Path(name) for name in sys.argv[3:]])
