"""A standalone cluster with only the wheel, building real filings on S3 into Elasticsearch."""

import json
import os
import shutil
import site
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import psutil
import pytest

from benchmarks.spark_cluster import kill_tree, standalone_cluster, wait_until
from filinglake import Lake
from filinglake.settings.spark import SparkSettings
from spark_jobs.jars import jar_paths
from tests.lakes import call
from tests.spark.comparing import assert_same_tables

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parents[2]
FILINGS = [
    "edgar/filings/apple-inc_10-Q_2025-06-28.htm.gz",
    "edgar/filings/apple-computer_10-Q_0000912057-00-023442.txt.gz",
    "edgar/filings/1895-bancorp_8-K_0000943374-24-000509.txt.gz",
    "edgar/filings/wal-mart_8-K_0000899243-95-000310.txt.gz",
    "edgar/filings/wilson-thompson_4_0000950170-25-003585.txt.gz",
    "financebench/pdfs/ULTABEAUTY_2023Q1_EARNINGS.pdf",
]
LATER = "edgar/filings/buckle-inc_8-K_2024-11-22.htm.gz"
# The first sandbox to start leaves its pid and waits, so that no kill can come too late.
STALL = """
import contextlib, os, sys, time
if "popen_loky" in " ".join(sys.orig_argv):
    with contextlib.suppress(FileExistsError):
        os.symlink(str(os.getpid()), {link!r})
        time.sleep(600)
"""


@pytest.fixture
def installed(tmp_path):
    """The interpreter of an environment that has the wheel, and borrows only its dependencies."""
    wheel = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / "dist"]
    subprocess.run(wheel, cwd=CHECKOUT, check=True, capture_output=True)
    venv.create(tmp_path / "venv", symlinks=True)
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))).extractall(packages)
    # A folder that is added this way brings none of its own links to checkouts.
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    (packages / "stall.py").write_text(STALL.format(link=str(tmp_path / "stalled")))
    (packages / "stall.pth").write_text("import stall")
    return tmp_path / "venv" / "bin" / "python"


def executor_properties():
    jars = map(str, jar_paths(SparkSettings(), s3=True))
    return {
        # As in the compose file: sending executors the S3 client takes longer than the build.
        "spark.jars": "",
        "spark.executor.extraClassPath": os.pathsep.join(jars),
        # So does Java's optimising compiler.
        "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    }


def kill_parser(cluster, stalled):
    """Kills the worker whose sandbox has stalled. False if none has yet."""
    if not stalled.is_symlink():
        return False
    ancestors = {each.pid for each in psutil.Process(int(stalled.readlink().name)).parents()}
    (worker,) = (each for each in cluster.workers if each.pid in ancestors)
    kill_tree(worker)
    return True


def test_a_cluster_that_loses_a_worker_builds_what_the_local_engine_does(
    installed, real_data, s3_lake, elasticsearch_url, elasticsearch_prefix, tmp_path
):
    (given := tmp_path / "filings").mkdir()
    for name in FILINGS:
        shutil.copy(real_data / name, given)
    storage = {
        f"storage.{name}": s3_lake.options[f"aws_{name}"]
        for name in ("endpoint", "region", "access_key_id", "secret_access_key")
    }
    on_s3 = ["--lake", s3_lake.uri, *(f"--set={name}={value}" for name, value in storage.items())]
    index = ["backend=elasticsearch", f"url={elasticsearch_url}", f"prefix={elasticsearch_prefix}"]
    # The cluster demands the same authentication as that of the compose file.
    setup = [CHECKOUT / "infra" / "compose-setup.sh", "secrets"]
    subprocess.run(setup, env=os.environ | {"SHARED": tmp_path}, check=True, capture_output=True)
    outside = ("PYTHONPATH", "PYSPARK_PYTHON")
    environment = {name: value for name, value in os.environ.items() if name not in outside}
    environment["SPARK_CONF_DIR"] = str(tmp_path)
    apart = {"cwd": tmp_path, "env": environment, "text": True}
    path = subprocess.check_output([installed, "-c", "import sys; print(sys.path)"], **apart)
    assert repr(str(CHECKOUT)) not in path

    with standalone_cluster(tmp_path, environment) as cluster:
        command = [installed, "-m", "filinglake_app", "build", given, *on_s3, "--json"]
        command += ["--engine=spark", f"--set=spark.master={cluster.master}"]
        command.append(f"--set=spark.conf={json.dumps(executor_properties())}")
        command += [f"--set=index.{setting}" for setting in index]
        with (tmp_path / "build.log").open("w") as log:
            build = psutil.Popen(command, stdout=subprocess.PIPE, stderr=log, **apart)
        try:
            wait_until(
                lambda: kill_parser(cluster, tmp_path / "stalled") or build.poll() is not None,
                "Nothing parsed.",
            )
            output, _ = build.communicate()
        finally:
            kill_tree(build)
    said = (tmp_path / "build.log").read_text()
    assert build.returncode == 0, said
    assert "Lost executor" in said
    assert json.loads(output)["parsed"] == len(FILINGS) - 1

    assert call("build", given, "--lake", tmp_path / "local").status == 0
    lake, expected = Lake.open(s3_lake.uri, settings=storage), Lake.open(tmp_path / "local")
    assert_same_tables(lake, expected)
    chunks = expected.table("chunks", ["number"])["number"].to_pylist()
    assert lake.release.index["pages"] == chunks.count(0)
    assert lake.release.index["chunks"] == len(chunks) - chunks.count(0)
    found = call(
        "search", "Apple's net sales of iPhone in the third quarter of 2025", *on_s3, "--json"
    )
    assert found.json["hits"][0]["document"].startswith("apple-inc_10-Q_2025")
    assert "iPhone" in found.json["hits"][0]["text"]

    # The local engine goes on from there, and does nothing again.
    later = call("build", real_data / LATER, *on_s3, "--json").json
    assert (later["parsed"], later["release"]) == (1, 2)
    assert call("build", real_data / LATER, "--lake", tmp_path / "local").status == 0
    assert_same_tables(lake, expected)
