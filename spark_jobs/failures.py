"""Spark's failures as errors for users."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException

from filinglake.errors import FilinglakeError, UsageError

# An executor's error arrives as the text of its traceback.
_OURS = re.compile(r"^filinglake\.[\w.]+\.(\w+Error): (.+)$", re.MULTILINE)
_NO_WHEEL = re.compile(
    r"No module named '(filinglake|spark_jobs|pyarrow)'|Cannot run program \"[^\"]*python"
)
_NO_FILE = re.compile(r"FileNotFound(Error|Exception): .+")
_CAUSE = re.compile(r"^(?:Caused by: |: |(?=\w+Error: ))(.+)$", re.MULTILINE)
_NO_MASTER = re.compile(r"All masters are unresponsive|stopped SparkContext|running MetricsSystem")


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except (PySparkException, Py4JJavaError) as error:
        raise _explain(str(error)) from error


def _explain(text: str) -> FilinglakeError:
    if ours := _OURS.findall(text):
        kind, message = ours[-1]
        return UsageError(message) if kind == UsageError.__name__ else FilinglakeError(message)
    if _NO_WHEEL.search(text):
        return UsageError(
            "A Spark worker cannot run filinglake. Install it with its `spark` extra on every "
            "worker, and set PYSPARK_PYTHON to the interpreter there."
        )
    if missing := _NO_FILE.search(text):
        return FilinglakeError(
            f"A Spark worker cannot find a file ({missing[0].strip()}). A lake's folder must be at "
            "the same path on every worker; if they share none, keep the lake on s3://."
        )
    if _NO_MASTER.search(text):
        return FilinglakeError(
            "The Spark master does not answer. Start it, or correct spark.master."
        )
    if "OutOfMemoryError" in text:
        return FilinglakeError(
            "Spark ran out of memory. In spark.conf, raise spark.executor.memory (in local mode, "
            "spark.driver.memory), and run the build again."
        )
    cause = [text.strip().partition("\n")[0], *_CAUSE.findall(text)][-1]
    return FilinglakeError(f"Spark failed: {cause}\nWhat was committed is kept for the next build.")
