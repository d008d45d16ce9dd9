"""Choosing the Spark engine. PySpark is imported only when it is."""

from importlib.util import find_spec

from filinglake.errors import UsageError
from filinglake.pipeline.engine import Engine
from filinglake.pipeline.plan import Plan


def spark_engine(plan: Plan) -> Engine:
    if not (find_spec("pyspark") and find_spec("delta")):
        raise UsageError(
            "Spark is not installed. Install filinglake with its `spark` extra, "
            "or use `--engine local`."
        )
    from spark_jobs.engine import SparkEngine
    from spark_jobs.java import find_java

    find_java()
    return SparkEngine(plan)
