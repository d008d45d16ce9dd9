"""Each search as an MLflow trace, with a span for each stage."""

import mlflow
from mlflow.entities import SpanType
from mlflow.tracing.constant import TraceMetadataKey

from filinglake.evaluation.metrics import TOP
from filinglake.evaluation.results import Asked, Result

_NS_PER_MS = 1_000_000


def log_traces(uri: str, experiment_id: str, run_id: str, result: Result) -> None:
    """From the timings that the searches returned, so tracing adds nothing to their latency."""
    previous = mlflow.get_tracking_uri() if mlflow.is_tracking_uri_set() else None
    mlflow.set_tracking_uri(uri)  # Tracing takes no client.
    try:
        for (name, asked), miss in zip(result.asked.items(), result.details["miss"], strict=True):
            root = mlflow.start_span_no_context(
                "search",
                SpanType.RETRIEVER,
                inputs={"question": asked.question},
                tags={"question_id": name, "miss": miss, "condition": result.condition},
                metadata={TraceMetadataKey.SOURCE_RUN: run_id},
                experiment_id=experiment_id,
                start_time_ns=asked.started_ns,
            )
            _finish(root, asked)
        mlflow.flush_trace_async_logging()
    finally:
        mlflow.set_tracking_uri(previous)


def _finish(root: mlflow.entities.LiveSpan, asked: Asked) -> None:
    found, clock = asked.found, asked.started_ns
    for step in found.stages:
        span = mlflow.start_span_no_context(step.name, parent_span=root, start_time_ns=clock)
        clock += int(step.ms * _NS_PER_MS)
        span.end(outputs={"candidates": step.candidates, **step.details}, end_time_ns=clock)
    documents = [
        {
            "page_content": hit.text,
            "metadata": {"doc_uri": hit.document, "page": hit.page, "score": hit.score, **hit.why},
        }
        for hit in found.hits[:TOP]
    ]
    root.end(
        outputs=documents,
        attributes={"understood": found.understood, "notes": found.notes},
        end_time_ns=asked.started_ns + int(found.ms * _NS_PER_MS),
    )
