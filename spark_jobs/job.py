"""One step of a build as a `spark-submit` job: launched by Dagster, or by any other scheduler."""

import argparse
import json
import logging
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from dagster_pipes import PipesEnvVarParamsLoader, open_dagster_pipes

from expectations.checking import check_table
from expectations.verdict import require_passed
from filinglake.errors import FilinglakeError, UsageError
from filinglake.pipeline.build import STEPS, Build, open_build
from filinglake.pipeline.engine import Advance, Engine
from filinglake.pipeline.journal import record_run
from filinglake.pipeline.plan import Plan
from filinglake.settings.root import Choices, read_assignments
from filinglake.sources.local import find_files
from filinglake.storage.schemas import ALL_TABLES, Table
from spark_jobs.engine import SparkEngine
from spark_jobs.messages import Order, Outcome, end_with

logger = logging.getLogger("filinglake")

_engine_for = partial(SparkEngine, submitted=True)


@dataclass(frozen=True)
class Job:
    step: str
    tables: Sequence[Table]
    """Those that it writes, and then validates."""

    def main(self, description: str | None) -> None:
        logger.setLevel(logging.INFO)
        if PipesEnvVarParamsLoader().is_dagster_pipes_process():
            self._for_dagster()
            return
        logger.addHandler(logging.StreamHandler())
        try:
            self._alone(self._parser(description).parse_args())
        except FilinglakeError as error:
            logger.error("error: %s", error)
            sys.exit(2 if isinstance(error, UsageError) else 1)

    def _run(self, plan: Plan, engine: Engine) -> Outcome:
        report = STEPS[self.step](plan, engine, _logged_progress)
        return Outcome(report, {t.name: check_table(plan, engine, t) for t in self.tables})

    def _for_dagster(self) -> None:
        with open_dagster_pipes() as pipes:
            logger.handlers = pipes.log.handlers
            order = Order.from_extras(pipes.extras)
            threading.Thread(target=end_with, args=(order.launcher,), daemon=True).start()
            try:
                with closing(_engine_for(order.plan)) as engine:
                    pipes.report_custom_message(self._run(order.plan, engine).to_json())
            except FilinglakeError as error:
                pipes.report_custom_message({"error": str(error)})
                raise

    def _alone(self, arguments: argparse.Namespace) -> None:
        """Takes the writer lock itself, and prints its counts as one line of JSON."""
        choices = Choices.gather(
            arguments.config, arguments.profile, read_assignments(arguments.set)
        )
        paths = vars(arguments).get("paths")
        with open_build(arguments.lake, choices, _engine_for, create=bool(paths)) as build:
            if paths:
                build.take_in(find_files(paths, build.plan.settings.parsing))
            outcome = self._run(build.plan, build.engine)
            require_passed(outcome.verdicts.values())
            build.record(self.step, outcome.report)
            summary = outcome.to_json() | {"pending": build.pending()}
            if build.staged:
                summary["release"] = _publish(build)
            record_run(build, self.step)
        print(json.dumps(summary))

    def _parser(self, description: str | None) -> argparse.ArgumentParser:
        parser = argparse.ArgumentParser(description=description)
        if self.step == "parse":
            parser.add_argument("paths", nargs="*", type=Path, help="files to add first")
        lake = os.environ.get("FILINGLAKE_LAKE")
        parser.add_argument("--lake", default=lake, required=not lake, metavar="DIR|URI")
        parser.add_argument("--config", type=Path, metavar="FILE")
        parser.add_argument("--profile", metavar="NAME")
        parser.add_argument("--set", action="append", default=[], metavar="SECTION.KEY=VALUE")
        return parser


def _publish(build: Build) -> int:
    """What earlier jobs found was not recorded, so every table is checked here."""
    require_passed(check_table(build.plan, build.engine, table) for table in ALL_TABLES.values())
    build.checked = build.engine.warehouse.versions()
    return build.publish().number


@contextmanager
def _logged_progress(name: str, total: float | None) -> Iterator[Advance]:
    done = 0.0

    def advance(weight: float) -> None:
        nonlocal done
        done += weight
        logger.info("%s: %.1f of %.1f MB done", name, done / 1e6, (total or done) / 1e6)

    yield advance
