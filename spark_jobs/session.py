"""The Spark session of a build, and the properties that it is started with."""

import os
import sys
from pathlib import Path

from pyspark.sql import SparkSession

from filinglake.settings.root import Settings
from filinglake.storage.files import LakeFiles
from spark_jobs.jars import jar_paths
from spark_jobs.java import find_java

_SESSION = {
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.parquet.compression.codec": "zstd",
    "spark.sql.inMemoryColumnarStorage.compressed": "false",
    # Otherwise generated code looks for each of its classes at the driver, by a request.
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.hadoop.parquet.compression.codec.zstd.level": "1",
    # Nothing reads these of a vector's floats, and they take longer than writing the floats.
    "spark.hadoop.parquet.enable.dictionary#vector.list.element": "false",
    "spark.hadoop.parquet.column.statistics.enabled#vector.list.element": "false",
    "spark.hadoop.parquet.size.statistics.enabled": "false",
    "spark.sql.optimizer.canChangeCachedPlanOutputPartitioning": "true",
    # Rows can be whole pages with their chunks and vectors.
    "spark.sql.execution.arrow.maxRecordsPerBatch": "1024",
    # Nearly every query runs once, on a batch: compiling it would take longer than it saves.
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.cache.maxEntries": "2000",  # A batch's expressions, for the next batch.
    "spark.databricks.delta.writeChecksumFile.enabled": "false",
    "spark.python.sql.dataFrameDebugging.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    # The driver remembers a thousand of each by default, with their plans.
    "spark.sql.ui.retainedExecutions": "50",
    "spark.ui.retainedJobs": "100",
    "spark.ui.retainedStages": "100",
    # Tasks take seconds and read little, so none should wait for a certain machine.
    "spark.locality.wait": "0",
    "spark.executorEnv.TOKENIZERS_PARALLELISM": "false",
    # Spark ends idle workers by a signal, and the tracker then reports what it cleans up for them.
    "spark.executorEnv.PYTHONWARNINGS": "ignore:resource_tracker",
}
_IN_A_FOLDER = {
    # Hadoop's checksum files would go stale when delta-rs replaces the file beside them.
    "spark.hadoop.fs.file.impl": "org.apache.hadoop.fs.RawLocalFileSystem",
    "spark.hadoop.fs.AbstractFileSystem.file.impl": "org.apache.hadoop.fs.local.RawLocalFs",
}
_LOCAL_MODE = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.driver.memory": "4g",  # It is the executor too.
}
# Python does the work. Java's optimising compiler and concurrent collector only take its cores.
_LEAN_JVM = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseParallelGC"
_LOCAL_ATTEMPTS = 2  # For each task, so that one killed Python worker doesn't end a build.
# The one function of the shared SQL that DataFusion has and Spark lacks.
_ARRAY_DISTANCE = """
    CREATE OR REPLACE TEMPORARY FUNCTION array_distance(a ARRAY<DOUBLE>, b ARRAY<DOUBLE>)
    RETURN SQRT(AGGREGATE(ZIP_WITH(a, b, (x, y) -> x - y), 0.0D, (total, d) -> total + d * d))"""


def launch_properties(settings: Settings, files: LakeFiles) -> dict[str, str]:
    """All that the driver's JVM is started with. It shows in `ps`, so it holds no secret."""
    find_java()
    cores = settings.build.workers or "*"
    master = settings.spark.master or f"local[{cores},{_LOCAL_ATTEMPTS}]"
    jars = jar_paths(settings.spark, s3=files.folder is None)
    properties = {
        "spark.master": master,
        "spark.driver.extraClassPath": os.pathsep.join(map(str, jars)),
        "spark.driver.defaultJavaOptions": _LEAN_JVM,
    }
    if is_local(master):
        properties |= _LOCAL_MODE
    else:
        properties["spark.driver.memory"] = "2g"
        properties["spark.jars"] = ",".join(jar.as_uri() for jar in jars)
    return properties | _session_properties(settings, files)


def is_local(master: str) -> bool:
    return master.partition("[")[0] == "local"


def python_environment() -> dict[str, str]:
    """Executors run this interpreter's path, unless Spark's own variable names another."""
    return {
        "PYSPARK_PYTHON": os.environ.get("PYSPARK_PYTHON", sys.executable),
        "PYSPARK_DRIVER_PYTHON": sys.executable,
    }


def start_session(settings: Settings, files: LakeFiles, *, submitted: bool) -> SparkSession:
    """`submitted` says that `spark-submit` has started the JVM, with a master and jars."""
    os.environ.update(python_environment())
    if submitted:
        properties = _session_properties(settings, files)
    else:
        properties = launch_properties(settings, files)
        quiet = Path(__file__).with_name("log4j2.properties").as_uri()
        properties["spark.driver.defaultJavaOptions"] += f" -Dlog4j2.configurationFile={quiet}"
    session = SparkSession.builder.appName("filinglake").config(map=dict(properties)).getOrCreate()
    session.sql(_ARRAY_DISTANCE)
    if files.folder is None:
        for name, value in _s3_properties(files).items():
            session.conf.set(name, value)
    return session


def spark_uri(files: LakeFiles, path: str) -> str:
    """Hadoop calls its S3 client `s3a`."""
    return files.uri_of(path).replace("s3://", "s3a://", 1)


def _session_properties(settings: Settings, files: LakeFiles) -> dict[str, str]:
    chosen = {
        name: str(value).lower() if isinstance(value, bool) else str(value)
        for name, value in settings.spark.conf.items()
    }
    return _SESSION | (_IN_A_FOLDER if files.folder else {}) | chosen


def _s3_properties(files: LakeFiles) -> dict[str, str]:
    """Leads Hadoop to the same store as delta-rs, which also reads the `AWS_*` variables."""
    options, variables = files.options, os.environ
    endpoint = (
        options.get("aws_endpoint")
        or variables.get("AWS_ENDPOINT_URL")
        or variables.get("AWS_ENDPOINT")
    )
    region = (
        options.get("aws_region")
        or variables.get("AWS_REGION")
        or variables.get("AWS_DEFAULT_REGION")
    )
    key = options.get("aws_access_key_id")
    named = {
        "fs.s3a.endpoint": endpoint,
        "fs.s3a.path.style.access": endpoint and "true",
        "fs.s3a.endpoint.region": region or (endpoint and "us-east-1"),
        "fs.s3a.access.key": key,
        "fs.s3a.secret.key": options.get("aws_secret_access_key"),
        "fs.s3a.aws.credentials.provider": (
            "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider"
            if key
            else "software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider"
        ),
    }
    return {name: value for name, value in named.items() if value}
