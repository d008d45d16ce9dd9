"""The scores of one ranking against one question's gold labels."""

import re
from collections.abc import Sequence
from math import nan

import ir_measures
from rapidfuzz.distance import Indel
from sacrebleu import BLEU

from filinglake.evaluation.gold import Gold, Target
from filinglake.evaluation.passages import holds
from filinglake.index.interface import PageKey
from filinglake.retrieval.results import Hit

DEPTH = 20
TOP = 5
"""The cut-off of the headline figures, as in the page-retrieval literature."""
RECALL_CUTOFFS = (1, TOP, 10, DEPTH)
MISSES = ("document", "page", "chunk")

_TREC_MEASURES = {
    ir_measures.nDCG @ 10: "ndcg_at_10",
    ir_measures.nDCG @ DEPTH: "ndcg_at_20",
    ir_measures.RR: "mrr",
}
_TREC_FLOOR = dict.fromkeys(_TREC_MEASURES.values(), 0.0)
_BLEU = BLEU(effective_order=True)
_ROUGE_WORD = re.compile(r"[a-z0-9]+")


def score(hits: Sequence[Hit], gold: Gold) -> dict[str, float]:
    """Page measures are NaN for a question whose labels name no page."""
    top = hits[:TOP]
    filings = gold.filing_ids & {hit.filing_id for hit in top}
    return {
        "doc_recall_at_5": len(filings) / len(gold.filing_ids),
        **{
            f"page_recall_at_{k}": _share([bool(_on(target, hits[:k])) for target in gold.targets])
            for k in RECALL_CUTOFFS
        },
        "passage_recall_at_5": _share([_passage_found(target, top) for target in gold.targets]),
        **_trec_scores(hits[:DEPTH], gold.targets),
    }


def miss(scores: dict[str, float]) -> str:
    """The first step at which the top five went wrong: one of MISSES, or `none`."""
    recalls = ("doc_recall_at_5", "page_recall_at_5", "passage_recall_at_5")
    steps = zip(MISSES, recalls, strict=True)
    return next((step for step, name in steps if scores[name] < 1), "none")


def first_gold_rank(hits: Sequence[Hit], gold: Gold) -> int | None:
    return min((hit.rank for target in gold.targets for hit in _on(target, hits)), default=None)


def overlap(hits: Sequence[Hit], gold: Gold) -> dict[str, float]:
    """The best BLEU and ROUGE-L F1, from 0 to 1, between a top passage and any evidence text."""
    references = [item.text for item in gold.question.evidence if item.text]
    pairs = [(hit.text, reference) for hit in hits[:TOP] for reference in references]
    floor = 0.0 if references else nan
    bleu = (_BLEU.sentence_score(text, [reference]).score / 100 for text, reference in pairs)
    return {
        "bleu_at_5": max(bleu, default=floor),
        "rouge_l_at_5": max((rouge_l(*pair) for pair in pairs), default=floor),
    }


def rouge_l(text: str, reference: str) -> float:
    """Its F1 is the Indel similarity of the words, which rouge-score takes far longer to find."""
    ours, theirs = (_ROUGE_WORD.findall(each.lower()) for each in (text, reference))
    return Indel.normalized_similarity(ours, theirs) if theirs else 0.0


def _key(hit: Hit) -> PageKey:
    return PageKey(hit.filing_id, hit.sequence, hit.page)


def _on(target: Target, hits: Sequence[Hit]) -> list[Hit]:
    return [hit for hit in hits if _key(hit) in target.pages]


def _passage_found(target: Target, hits: Sequence[Hit]) -> bool:
    return any(holds(hit.text, item) for hit in _on(target, hits) for item in target.evidence)


def _share(found: list[bool]) -> float:
    return sum(found) / len(found) if found else nan


def _trec_scores(hits: Sequence[Hit], targets: list[Target]) -> dict[str, float]:
    """Each target is one relevant document: a second page with the same evidence earns nothing."""
    if not targets:
        return dict.fromkeys(_TREC_FLOOR, nan)
    run: dict[str, float] = {}
    for position, hit in enumerate(hits):
        names = (f"target {n}" for n, target in enumerate(targets) if _key(hit) in target.pages)
        # Scored by position, because trec_eval would reorder tied scores by name.
        run[next((name for name in names if name not in run), f"other {position}")] = -position
    qrels = {f"target {n}": target.grade for n, target in enumerate(targets)}
    results = ir_measures.pytrec_eval.iter_calc(list(_TREC_MEASURES), {"q": qrels}, {"q": run})
    return _TREC_FLOOR | {_TREC_MEASURES[result.measure]: result.value for result in results}
