"""What Spark needs before it starts, and what executors are told."""

import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pyarrow as pa
import pytest
from pyspark import TaskContext
from pyspark.resource import ResourceInformation

from filinglake.errors import FilinglakeError, UsageError
from filinglake.settings.root import Choices
from filinglake.storage.files import LakeFiles
from spark_jobs.jars import DELTA_JARS, S3_JARS, Jar, fetch
from spark_jobs.session import launch_properties
from spark_jobs.tasks import MapStage
from tests.lakes import call
from tests.services import needs_java


@pytest.fixture
def build_on_spark(demo_folder, tmp_path):
    options = ["--lake", tmp_path / "lake", "--profile=lexical", "--engine=spark"]
    return partial(call, "build", demo_folder / "filings", *options)


def test_a_missing_java_says_what_to_install(build_on_spark, tmp_path, monkeypatch):
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    built = build_on_spark()
    assert built.status == 2
    assert "there is none in PATH. Install Java 17 or 21" in built.err


@pytest.mark.parametrize(("printed", "version"), [("1.8.0_412", 8), ("25.0.1", 25)])
def test_a_wrong_java_is_named(build_on_spark, tmp_path, monkeypatch, printed, version):
    java = tmp_path / "bin" / "java"
    java.parent.mkdir()
    java.write_text(f"#!/bin/sh\necho 'openjdk version \"{printed}\"' >&2\n")
    java.chmod(0o755)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    assert f"does not run on Java {version} " in build_on_spark().err


def test_a_missing_extra_is_named(build_on_spark, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    assert "its `spark` extra" in build_on_spark().err


@needs_java
def test_a_folder_of_jars_is_used_without_fetching_and_no_secret_is_on_the_command_line(tmp_path):
    chosen = {"spark.jars": tmp_path, "spark.master": "spark://127.0.0.1:1"}
    settings = Choices.gather(overrides=chosen | {"storage.secret_access_key": "hush"}).over()
    files = LakeFiles.at("s3://bucket/lake", settings.storage.options())
    for jar in DELTA_JARS:
        (tmp_path / jar.name).touch()
    with pytest.raises(UsageError, match=r"lacks hadoop-aws.*python -m spark_jobs\.jars"):
        launch_properties(settings, files)
    for jar in S3_JARS:
        (tmp_path / jar.name).touch()
    properties = launch_properties(settings, files)
    assert set(properties["spark.jars"].split(",")) == {p.as_uri() for p in tmp_path.iterdir()}
    assert "hush" not in str(properties)


@pytest.mark.slow
@needs_java
def test_jars_come_from_a_mirror_and_a_damaged_one_is_not_kept(tmp_path):
    served = tmp_path / "mirror" / "org" / "example" / "thing" / "1"
    served.mkdir(parents=True)
    (served / "thing-1.jar").write_text("classes")
    (served / "thing-1.jar.sha1").write_text("0" * 40)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        fill = partial(fetch, [Jar("org.example", "thing", "1")], tmp_path / "jars", url)
        with pytest.raises(FilinglakeError, match=r"Could not fetch thing-1\.jar.*spark\.jars"):
            fill()
        assert not list((tmp_path / "jars").iterdir())
        (served / "thing-1.jar.sha1").unlink()
        fill()
        server.shutdown()
    assert (tmp_path / "jars" / "thing-1.jar").read_text() == "classes"


@pytest.mark.parametrize(
    ("resources", "device"), [({}, "cpu"), ({"gpu": ResourceInformation("gpu", ["3"])}, "cuda:3")]
)
def test_a_task_embeds_on_the_gpu_that_it_is_assigned(monkeypatch, resources, device):
    monkeypatch.setattr(TaskContext, "get", lambda: SimpleNamespace(resources=lambda: resources))
    task = MapStage(lambda rows, device: (len(rows), device), 2, takes_device=True, finished=set())
    assert list(task([pa.record_batch({"weight": [1, 1, 1]})])) == [(2, device), (1, device)]


def test_a_worker_with_another_version_refuses_to_work():
    task = MapStage(len, 1, takes_device=False, finished=set(), driver_version="0")
    with pytest.raises(UsageError, match="Install the same wheel"):
        list(task([]))
