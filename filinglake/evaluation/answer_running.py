"""Puts labelled questions to `ask`, scores the answers and logs them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from filinglake.answering.results import Inquiry
from filinglake.errors import FilinglakeError, UsageError
from filinglake.evaluation.answer_metrics import THRESHOLDS, judged, score_answer, score_evidence
from filinglake.evaluation.conditions import Condition
from filinglake.evaluation.gold_answers import GoldAnswer
from filinglake.evaluation.questions import QuestionSet
from filinglake.evaluation.running import labels_of
from filinglake.evaluation.statistics import Estimate, estimate
from filinglake.lake import Lake
from filinglake.models.language import language_model
from filinglake.pipeline.progress import Progress, silent

if TYPE_CHECKING:
    from filinglake.evaluation.tracking import Tracker

_TEXT_COLUMNS = ["id", "type", "question", "gold", "answer", "value", "method"]


@dataclass
class AnswerScores:
    suite: str
    condition: str
    rows: pd.DataFrame
    """One for each question: its texts, then its scores."""
    provenance: dict[str, Any]
    unscored: dict[str, str] = field(default_factory=dict)
    run_id: str | None = None

    def metrics(self, kind: str | None = None) -> dict[str, tuple[Estimate, int]]:
        """Each measure, and the number of questions to which it applies."""
        rows = self.rows if kind is None else self.rows[self.rows["type"] == kind]
        columns = {name: rows[name].dropna() for name in rows.columns.drop(_TEXT_COLUMNS)}
        return {
            name: (estimate([scores.to_numpy(float)]), len(scores))
            for name, scores in columns.items()
            if len(scores)
        }

    @property
    def kinds(self) -> list[str]:
        return sorted(self.rows["type"].dropna().unique())


def evaluate_answers(
    lake: Lake,
    questions: QuestionSet,
    expected: Mapping[str, GoldAnswer],
    condition: Condition,
    progress: Progress = silent,
) -> AnswerScores:
    """Nothing is added to the audit table. With a language model, it also judges the answers."""
    lake = condition.applied_to(lake)
    snapshot, labels = lake.snapshot(), labels_of(lake, questions)
    settings = snapshot.settings
    judge = language_model(settings.language) if settings.language.url else None
    asked = [gold for gold in labels.gold if gold.question.id in expected]
    if not asked:
        raise FilinglakeError(f"No question of {questions.name} has both an answer and its filing.")
    name = condition.name or condition.strategy or settings.retrieval.strategy
    rows = []
    with progress(f"{questions.name}: answers", len(asked)) as advance:
        for gold in asked:
            question, truth = gold.question, expected[gold.question.id]
            inquiry = Inquiry(question.text, strategy=condition.strategy)
            try:
                answer, trail = snapshot.answerer.work_out(inquiry)
            except UsageError as error:
                raise UsageError(f"Question {question.id}: {error}") from error
            row = {
                "id": question.id,
                "type": question.groups.get("type"),
                "question": question.text,
                "gold": truth.text,
                "answer": answer.answer,
                "value": answer.value,
                "method": answer.method,
                **score_answer(answer, truth, gold),
                **score_evidence(trail.passages, gold),
            }
            if judge:
                row["judge"] = judged(judge, question.text, answer, truth)
            rows.append(row)
            advance(1)
    provenance = {
        "release": snapshot.release.number,
        "fingerprint.questions": questions.fingerprint,
        "encoder.model": settings.encoder.model,
        "language.model": judge and settings.language.model,
        **{f"answering.{key}": value for key, value in settings.answering},
    }
    return AnswerScores(questions.name, name, pd.DataFrame(rows), provenance, labels.unscored)


def log_answers(tracker: "Tracker", scores: AnswerScores) -> None:
    """Precision and recall are series, whose step is the threshold in hundredths."""
    from filinglake.evaluation.run_contents import parameters, run_name

    tags = {"suite": f"{scores.suite}/answers", "condition": scores.condition}
    steps = {str(threshold): round(100 * threshold) for threshold in THRESHOLDS}
    with tracker.run(run_name(tags["suite"], scores.condition, scores.provenance), tags) as run_id:
        client = tracker.client
        client.log_batch(run_id, params=parameters(scores.provenance))
        client.log_metric(run_id, "questions", len(scores.rows))
        for name, (each, _) in scores.metrics().items():
            series, _, threshold = name.partition("/")
            client.log_metric(run_id, series, each.mean, step=steps.get(threshold, 0))
        client.log_table(run_id, scores.rows, "answers.json")
    scores.run_id = run_id
