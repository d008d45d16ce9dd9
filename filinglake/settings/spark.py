"""How the Spark engine is started."""

from pathlib import Path
from typing import Literal

from pydantic import Field, NonNegativeInt

from filinglake.settings.section import Section


class SparkSettings(Section):
    master: str | None = None
    """Such as `spark://host:7077` or `yarn`. By default, local mode on `build.workers` cores."""
    launch: Literal["session", "submit"] = "session"
    """One session for a whole build, or a `spark-submit` for each job, through Dagster Pipes."""
    jars: Path | None = None
    """A folder filled by `python -m spark_jobs.jars`. By default, jars are fetched on first use."""
    maven_repository: str | None = None
    """The address of a mirror to fetch jars from. By default, Maven Central."""
    driver_query_mb: NonNegativeInt = 256
    """The driver lists work, checks rows and feeds the embedded index from tables this small."""
    conf: dict[str, str | int | float | bool] = Field(default_factory=dict)
    """Spark properties, such as `{"spark.executor.memory": "8g"}`. They win over ours."""
