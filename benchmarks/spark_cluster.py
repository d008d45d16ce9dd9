"""A standalone Spark cluster on loopback, for tests and benchmarks."""

import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from spark_jobs.jars import spark_home

_LONGEST_WAIT_SECONDS = 900
_DAEMONS = {
    "SPARK_LOCAL_IP": "127.0.0.1",
    "SPARK_DAEMON_MEMORY": "256m",
    "SPARK_DAEMON_JAVA_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false",
}


@dataclass
class Cluster:
    master: str
    workers: list[psutil.Popen]


@contextmanager
def standalone_cluster(
    folder: Path, environment: Mapping[str, str], workers: int = 2, cores: int = 1
) -> Iterator[Cluster]:
    """A master and its workers, each a process of its own. Their logs go into the folder."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    master = f"spark://127.0.0.1:{port}"
    started: list[psutil.Popen] = []

    def start(name: str, kind: str, *options: str) -> None:
        command = [spark_home() / "bin" / "spark-class", f"org.apache.spark.deploy.{kind}"]
        with (folder / f"{name}.log").open("w") as log:
            process = psutil.Popen(
                [*command, "--host", "127.0.0.1", "--webui-port", "0", *options],
                cwd=folder,
                env={**environment, **_DAEMONS, "SPARK_LOCAL_DIRS": str(folder / "scratch")},
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        started.append(process)

    try:
        start("master", "master.Master", "--port", str(port))
        for name in (f"worker-{number}" for number in range(workers)):
            size = ("--cores", str(cores), "--memory", "4g", "--work-dir", str(folder / name))
            start(name, "worker.Worker", *size, master)
        wait_until(
            lambda: all("registered with" in log.read_text() for log in folder.glob("worker*.log")),
            f"The workers did not start. Their logs are in {folder}.",
        )
        yield Cluster(master, started[1:])
    finally:
        for process in started:
            kill_tree(process)


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(what)
        time.sleep(0.2)


def kill_tree(process: psutil.Popen) -> None:
    """As when its machine is lost."""
    if process.poll() is None:
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
        process.wait()
