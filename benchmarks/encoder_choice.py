"""How well each encoder picks the evidence page from among its look-alikes, with or without gists.

The look-alikes are the pages of the same filing that BM25 ranks best, since those are what an
encoder has to tell apart in a hybrid search. Only they are embedded, so a run takes minutes.
"""

import argparse
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.corpus import data_folder
from filinglake import Lake
from filinglake.chunking.chunks import encoder_text
from filinglake.chunking.gist import for_encoder
from filinglake.evaluation.gold import resolve
from filinglake.evaluation.suites.loading import load_path
from filinglake.index.interface import Filter
from filinglake.index.terms import terms
from filinglake.models.encoder import load_encoder, prepare_encoder, token_counter
from filinglake.retrieval.understanding.instructions import without_instructions
from filinglake.settings.building import ChunkingSettings
from filinglake.settings.encoder import EncoderSettings

LOOK_ALIKES = 7


@dataclass
class Pool:
    question: str
    gold: list[list[str]]
    """Each page's card and chunks."""
    others: list[list[str]]


def pools(lake: Lake, questions: Path) -> Iterator[Pool]:
    texts = defaultdict(list)
    for row in lake.table("chunks", ["filing_id", "sequence", "page", "kind", "text"]).to_pylist():
        if text := encoder_text(row["kind"], row["text"]):
            texts[row["filing_id"], row["sequence"], row["page"]].append(text)
    for gold in resolve(lake, load_path(questions)).gold:
        question = without_instructions(gold.question.text)
        within, weights = Filter(filing_ids=[*gold.filing_ids]), dict.fromkeys(terms(question), 1.0)
        best = lake.snapshot().index.keyword("page", weights, within, 2 * LOOK_ALIKES)
        others = [texts[match.key] for match in best if match.key not in gold.pages][:LOOK_ALIKES]
        if gold.pages and len(others) == LOOK_ALIKES:
            yield Pool(question, [texts[key] for key in gold.pages], others)


def score(all_pools: list[Pool], model: str, chunking: ChunkingSettings) -> str:
    spec = prepare_encoder(EncoderSettings(model=model))
    encoder = load_encoder(spec, "cpu")
    texts = sorted(
        {text for pool in all_pools for page in pool.gold + pool.others for text in page}
    )
    given = [for_encoder(text, chunking) for text in texts]
    started = time.process_time()
    vectors = dict(zip(texts, encoder.encode_documents(given), strict=True))
    seconds = time.process_time() - started
    reciprocal_ranks = []
    for pool in all_pools:
        asked = encoder.encode_query(for_encoder(pool.question, chunking))
        gold = max(vectors[text] @ asked for page in pool.gold for text in page)
        ahead = sum(any(vectors[text] @ asked > gold for text in page) for page in pool.others)
        reciprocal_ranks.append(1 / (1 + ahead))
    return (
        f"MRR {statistics.mean(reciprocal_ranks):.3f} on {len(all_pools)} questions, "
        f"{sum(token_counter(spec)(given)):,} tokens in {seconds:.0f} CPU-seconds"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdf_lake", help="of the FinanceBench PDFs, with the default profile")
    parser.add_argument("edgar_lake", help="of the EDGAR filings, with the default profile")
    parser.add_argument("models", nargs="+")
    parser.add_argument("--whole-text", action="store_true", help="rather than gists")
    arguments = parser.parse_args()
    all_pools = [
        *pools(Lake.open(arguments.pdf_lake), data_folder() / "financebench"),
        *pools(Lake.open(arguments.edgar_lake), Path(__file__).parent / "questions/edgar.jsonl"),
    ]
    chunking = ChunkingSettings(gist=not arguments.whole_text)
    for model in arguments.models:
        print(f"{model}: {score(all_pools, model, chunking)}", flush=True)


if __name__ == "__main__":
    main()
