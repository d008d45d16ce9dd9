"""Evaluation results as tables, for a terminal or for the docs."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from filinglake.evaluation.metrics import MISSES
from filinglake.evaluation.results import Result
from filinglake.evaluation.summary import HEADLINE, Summary
from filinglake_app.output import counted, show, show_table, tell

if TYPE_CHECKING:
    from filinglake.evaluation.tracking import Tracker

Table = tuple[list[str], list[list[str]]]

_LABELS = {
    "doc_recall_at_5": "DocRec@5",
    "page_recall_at_5": "PageRec@5",
    "uncollapsed/page_recall_at_5": "Uncollapsed",
    "page_recall_at_20": "PageRec@20",
    "ndcg_at_10": "NDCG@10",
    "ndcg_at_20": "NDCG@20",
    "mrr": "MRR",
    "bleu_at_5": "BLEU",
    "rouge_l_at_5": "ROUGE-L",
}
_ORACLES = {"": "everything", "gold_document/": "gold filing", "gold_pages/": "gold pages"}


def show_summaries(summaries: Sequence[Sequence[Summary]]) -> None:
    """One list for each set, and last, if there are several, one for their mean."""
    if len(summaries) > 1:
        show(f"{summaries[-1][0].suite}: NDCG@20 of each set, and their mean")
        show_table(*_by_set(summaries))
        show()
    last = summaries[-1]
    show_scores(last)
    for table in (_misses(last), _oracles(last), _breakdowns(last)):
        if table[1]:
            show()
            show_table(*table)


def show_scores(summaries: Sequence[Summary]) -> None:
    first = summaries[0]
    release = f" on release {first.release}" if len(summaries) == 1 and first.release else ""
    show(f"{first.suite}: {counted(first.questions, 'question')}{release}")
    if len({summary.release for summary in summaries}) > 1:
        for each in summaries:
            show(f"  {each.condition}: release {each.release}, {each.encoder or 'no encoder'}")
    show_table(*_scores(summaries))


def show_markdown(summaries: Sequence[Sequence[Summary]]) -> None:
    headings, rows = _by_set(summaries) if len(summaries) > 1 else _scores(summaries[0])
    for cells in (headings, ["---"] * len(headings), *rows):
        show("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")


def show_misses(results: Sequence[Result]) -> None:
    for result in results:
        for row in result.misses():
            rank = f"rank {row['gold_rank']}" if row["gold_rank"] else "not in the top 20"
            show(f"{row['id']} ({result.condition}): wrong {row['miss']}, {rank}")
            show(f"  {row['question']}\n  gold: {row['gold']}\n  hits: {row['hits']}\n")


def show_where(tracker: "Tracker | None", runs: int) -> None:
    if tracker:
        logged = f"Logged {counted(runs, 'run')} to MLflow in {tracker.place}."
        show(f"\n{logged} `filinglake ui` shows them." if tracker.is_own else f"\n{logged}")


def tell_left_out(reasons: dict[str, str], verb: str) -> None:
    if reasons:
        name, reason = next(iter(reasons.items()))
        count = counted(len(reasons), "question")
        tell(f"note: {count} could not be {verb}, such as {name}: {reason}. --json lists all.")


def as_json(runs: Iterable[dict[str, Any]], tracker: "Tracker | None") -> dict[str, Any]:
    return {
        "runs": list(runs),
        "tracking": tracker and (tracker.uri if tracker.is_own else tracker.place),
    }


def _scores(summaries: Sequence[Summary]) -> Table:
    names = [name for name in _LABELS if name in summaries[0].metrics]
    main = summaries[0].main_metric
    headings = ["Condition", *(_LABELS[name] for name in names), "p95 ms"]
    rows = [
        [
            summary.condition,
            *(_figure(summary, name, interval=name == main) for name in names),
            f"{summary.latency_ms['p95']:.0f}",
        ]
        for summary in summaries
    ]
    return _with_tests((headings, rows), summaries, main)


def _by_set(summaries: Sequence[Sequence[Summary]]) -> Table:
    sets = [of_set[0].suite.rpartition("/")[2] for of_set in summaries[:-1]]
    rows = [
        [
            mean.condition,
            *(_figure(summary, "ndcg_at_20") for summary in each),
            _figure(mean, "ndcg_at_20", interval=True),
        ]
        for *each, mean in zip(*summaries, strict=True)
    ]
    return _with_tests((["Condition", *sets, "Mean"], rows), summaries[-1], "ndcg_at_20")


def _with_tests(table: Table, summaries: Sequence[Summary], metric: str) -> Table:
    headings, rows = table
    if len(summaries) > 1:
        headings += [f"{_LABELS[metric]} change", "Better/worse", "p"]
        for row, summary in zip(rows, summaries, strict=True):
            if test := summary.against_baseline.get(metric):
                p_value = f"{test.p_value:.3f}" if test.p_value >= 0.001 else "<0.001"
                row += [f"{test.change.mean:+.3f}", f"{test.better}/{test.worse}", p_value]
            else:
                row += ["baseline", "", ""]
    return headings, rows


def _misses(summaries: Sequence[Summary]) -> Table:
    rows = [[each.condition, *(str(each.misses[kind]) for kind in MISSES)] for each in summaries]
    return ["Missed in the top 5", *(f"Wrong {kind}" for kind in MISSES)], rows


def _oracles(summaries: Sequence[Summary]) -> Table:
    names = [*HEADLINE[:2], "passage_recall_at_5", "bleu_at_5", "rouge_l_at_5"]
    rows = [
        [summary.condition, scope, *(_figure(summary, prefix + name) for name in names)]
        for summary in summaries
        if "gold_document/doc_recall_at_5" in summary.metrics
        for prefix, scope in _ORACLES.items()
    ]
    return ["Oracles", "Within", *(_LABELS.get(name, "PassageRec@5") for name in names)], rows


def _breakdowns(summaries: Sequence[Summary]) -> Table:
    rows = [
        [
            summary.condition,
            f"{row['by']}: {row['group']}",
            str(row["questions"]),
            *(f"{row[name]:.3f}" if name in row else "" for name in HEADLINE),
        ]
        for summary in summaries
        for row in summary.breakdowns
    ]
    return ["Breakdown", "Group", "Questions", *(_LABELS[name] for name in HEADLINE)], rows


def _figure(summary: Summary, name: str, *, interval: bool = False) -> str:
    if (estimate := summary.metrics.get(name)) is None:
        return ""
    return f"{estimate.mean:.3f}" + interval * f" ({estimate.low:.2f} to {estimate.high:.2f})"
