"""What a table's suite found."""

from dataclasses import dataclass, field


@dataclass
class Verdict:
    rows: int = 0
    faults: list[str] = field(default_factory=list)
    """These block the release."""
    warnings: list[str] = field(default_factory=list)
    data_docs: str | None = None
    """The address of the report."""
