"""What a table's suite found."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from filinglake.errors import FilinglakeError


@dataclass
class Verdict:
    rows: int = 0
    faults: list[str] = field(default_factory=list)
    """These block the release."""
    warnings: list[str] = field(default_factory=list)
    data_docs: str | None = None
    """The address of the report."""


def require_passed(verdicts: Iterable[Verdict]) -> None:
    if found := [f"{fault} See {each.data_docs}" for each in verdicts for fault in each.faults]:
        raise FilinglakeError("\n".join(["Checks failed, so nothing new was published.", *found]))
