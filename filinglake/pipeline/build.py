"""One build of a lake, from taking the writer lock to publishing."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filinglake.errors import FilinglakeError
from filinglake.index.interface import IndexState
from filinglake.pipeline import steps
from filinglake.pipeline.catalogue import fates
from filinglake.pipeline.engine import Engine
from filinglake.pipeline.indexing import stage_index
from filinglake.pipeline.intake import Intake, take_in
from filinglake.pipeline.plan import Plan
from filinglake.pipeline.progress import Progress, silent
from filinglake.pipeline.stages.parse import parse_stage
from filinglake.pipeline.steps import Step, StepReport
from filinglake.pipeline.writer import make_plan, writing
from filinglake.settings.root import Choices
from filinglake.sources.files import SourceFile
from filinglake.storage.delta import Query
from filinglake.storage.releases import Release, Releases, TableVersion
from filinglake.storage.schemas import ALL_TABLES

STEPS: dict[str, Step] = {
    "parse": steps.parse,
    "chunk": steps.chunk,
    "embed": steps.embed,
    "page_index": steps.index_pages,
    "search_index": stage_index,
}

# In a shorter stage, start-up and the head start of `begin_early` outweigh the rate.
_TELLING_SECONDS = 10
_FILINGS_NAMED = 10


@dataclass
class Build:
    plan: Plan
    engine: Engine
    progress: Progress = silent
    candidate: str | None = None
    promote: str | None = None
    intake: Intake = field(default_factory=Intake)
    totals: dict[str, StepReport] = field(default_factory=dict)
    """Each step's work over all of this build's batches."""
    checked: dict[str, TableVersion] = field(default_factory=dict)
    """The version at which each table last passed its checks."""
    validated: dict[TableVersion, Any] = field(default_factory=dict)
    """The verdicts that Spark jobs have sent back, until the checks report them."""
    warnings: list[str] = field(default_factory=list)
    """Oddities that the checks found, which don't block a release."""
    gaps: list[str] = field(default_factory=list)
    """Why the lake is still behind EDGAR."""
    staged: IndexState | None = None
    published: list[int] = field(default_factory=list)
    new_filings: list[str] = field(default_factory=list)
    """The latest few that the last of those releases added, in words."""
    started: float = field(default_factory=time.monotonic)

    @property
    def release(self) -> Release:
        """What a finished build has published, or has left as it was."""
        assert self.plan.base, "the build has not published"
        return self.plan.base

    def take_in(self, files: Iterable[SourceFile]) -> None:
        take_in(self.engine.warehouse, files, self.intake, self.progress)

    def begin_parsing(self) -> None:
        steps.begin_early(
            parse_stage(self.plan), self.engine, self.plan.settings.build.batch_filings
        )

    def record(self, step: str, report: StepReport) -> None:
        total = self.totals.setdefault(step, StepReport())
        total.written.update(report.written)
        total.removed += report.removed
        total.weight += report.weight
        total.seconds += report.seconds
        self.staged = report.result if step == "search_index" else None

    def pending(self) -> int:
        """How many inputs are left for later batches."""
        return steps.measure(self.engine, Query(parse_stage(self.plan).pending))[0]

    def unchecked(self) -> list[str]:
        versions = self.engine.warehouse.versions()
        return [name for name in ALL_TABLES if self.checked.get(name) != versions[name]]

    def publish(self) -> Release:
        """Make the staged state the live release, or the candidate, unless it is so already."""
        if self.staged is None or self.unchecked():
            raise FilinglakeError("A release needs a staged index and tables that passed checks.")
        releases, plan = Releases(self.plan.files), self.plan
        head = releases.head()
        content: dict[str, Any] = {
            "tables": self.engine.warehouse.versions(),
            "settings": plan.settings.remembered(),
            "encoder": plan.encoder and plan.encoder.model_dump(mode="json"),
            "chunk_recipe": plan.chunk_recipe,
            "index": self.staged,
        }
        current = head.candidates.get(self.candidate) if self.candidate else head.live
        release = plan.base
        if (
            not release
            or release.number != current
            or release.model_copy(update=content) != release
        ):
            release = Release(
                number=head.last_number + 1,
                created=datetime.now(UTC),
                counts=self._counts(),
                **content,
            )
            self.new_filings = self._new_filings()
            releases.add(release)
            head.last_number = release.number
            if self.candidate:
                head.candidates[self.candidate] = release.number
            else:
                head.published.append(release.number)
            head.candidates.pop(self.promote or "", None)
            head.rates |= self._rates()
            releases.save(head)
            self.published.append(release.number)
        self.plan = replace(plan, base=release)
        return release

    def quarantined(self) -> list[dict[str, Any]]:
        """The quarantined files that this build was given, or was the first to try."""
        rows = self.engine.rows(Query("SELECT * FROM quarantine ORDER BY location"))
        return [
            row
            for row in rows
            if row["location"] in self.intake.given_again
            or row["input_id"] not in self.intake.quarantined_before
        ]

    def _new_filings(self) -> list[str]:
        sql = f"""SELECT company, form, filed, name FROM ({self.plan.unpublished("filings")}) f
                  ORDER BY filed DESC NULLS LAST, name LIMIT {_FILINGS_NAMED}"""
        rows = self.engine.warehouse.stream(self.plan.query(sql)).read_all().to_pylist()
        return [", ".join(str(part) for part in row.values() if part) for row in rows]

    def _counts(self) -> dict[str, int]:
        sums = ("documents", "pages", "tables", "unread_pages")
        columns = ", ".join(f"COALESCE(SUM({name}), 0) AS {name}" for name in sums)
        (counts,) = self.engine.rows(Query(f"SELECT COUNT(*) AS filings, {columns} FROM filings"))
        by_fate = Query(f"SELECT fate, COUNT(*) AS n FROM ({fates(self.plan)}) f GROUP BY fate")
        found = Counter({row["fate"]: row["n"] for row in self.engine.rows(by_fate)})
        others = ("skipped", "quarantined", "superseded", "removed", "pending")
        counts |= {"inputs": found.total(), "aliases": found["alias"]}
        return counts | {fate: found[fate] for fate in others}

    def _rates(self) -> dict[str, float]:
        return {
            rate_name(step, self.plan): report.weight / report.seconds
            for step, report in self.totals.items()
            if report.seconds >= _TELLING_SECONDS
        }


def rate_name(step: str, plan: Plan) -> str:
    return f"{step} {plan.model}" if step == "embed" else step


@contextmanager
def open_build(
    location: str | Path,
    choices: Choices,
    engine_for: Callable[[Plan], Engine],
    *,
    progress: Progress = silent,
    candidate: str | None = None,
    promote: str | None = None,
    create: bool = True,
) -> Iterator[Build]:
    with writing(location, choices, create=create) as releases:
        plan = make_plan(releases.files, choices, candidate=candidate, promote=promote)
        head = releases.head()
        if head.live is None and not candidate:
            releases.save(head.model_copy(update={"first_settings": plan.settings.remembered()}))
        plan.warehouse().create_missing()
        with closing(engine_for(plan)) as engine:
            intake = Intake.after(plan.base, engine.warehouse)
            yield Build(plan, engine, progress, candidate, promote, intake)
