"""What a job and the Dagster run that launched it tell each other through Pipes."""

import base64
import os
import pickle
import time
from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

import psutil

from expectations.verdict import Verdict
from filinglake.pipeline.plan import Plan
from filinglake.pipeline.steps import StepReport


@dataclass(frozen=True)
class Order:
    """It holds the build's secrets. Pipes hands it over in a file that only the user can read."""

    plan: Plan
    launcher: int = field(default_factory=os.getpid)
    """The process that holds the writer lock."""

    def to_extras(self) -> dict[str, str]:
        return {"order": base64.b64encode(pickle.dumps(self)).decode()}

    @staticmethod
    def from_extras(extras: Any) -> "Order":
        order: Order = pickle.loads(base64.b64decode(extras["order"]))
        return order


@dataclass(frozen=True)
class Outcome:
    report: StepReport
    verdicts: dict[str, Verdict]
    """By table."""

    def to_json(self) -> dict[str, Any]:
        return {
            "report": vars(self.report),
            "verdicts": {name: asdict(verdict) for name, verdict in self.verdicts.items()},
        }

    @classmethod
    def from_json(cls, message: dict[str, Any]) -> "Outcome":
        report = message["report"] | {"written": Counter(message["report"]["written"])}
        verdicts = {name: Verdict(**verdict) for name, verdict in message["verdicts"].items()}
        return cls(StepReport(**report), verdicts)


def end_with(launcher: int) -> None:
    """A killed run frees the writer lock, and its job must not go on writing without it."""
    try:
        process = psutil.Process(launcher)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    finally:
        os._exit(1)
