"""SEC filings as Delta tables, and a search index that finds the page holding the evidence."""

import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from filinglake.lake import Lake

__all__ = ["Lake"]

# Dependencies read these when they are imported, so they are set before any of them is.
for _name, _value in {
    "DAGSTER_DISABLE_TELEMETRY": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
}.items():
    os.environ.setdefault(_name, _value)


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `--help` and worker processes start quickly.
    if name == "Lake":
        from filinglake.lake import Lake

        return Lake
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
