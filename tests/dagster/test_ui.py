import json
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from datetime import timedelta

import httpx
import psutil
import pytest

from filinglake.lake import Lake
from tests.lakes import call

_PATIENCE_SECONDS = 1200


def test_a_missing_lake_and_a_busy_port_are_refused(tmp_path, own_lake):
    assert "There is no lake" in call("ui", "--lake", tmp_path / "typo").err
    with socket.create_server(("127.0.0.1", 0)) as busy:
        called = call("ui", "--lake", own_lake, "--port=0", "--mlflow-port", busy.getsockname()[1])
    assert (called.status, "--mlflow-port" in called.err) == (2, True)


@pytest.mark.slow
def test_the_daemon_runs_a_night_and_all_stops_together(edgar, lake, instance):
    accession = edgar.add(11, "8-K", edgar.today - timedelta(days=1), "A pistachio harvest.")
    settings = ("edgar.ciks=11", "operations.autostart=true", "operations.nightly=* * * * *")
    command = [
        sys.executable,
        "-m",
        "filinglake_app",
        "ui",
        "--port=0",
        "--mlflow-port=0",
        "--json",
    ]
    ui = subprocess.Popen(
        [*command, *(f"--set={each}" for each in settings)], stdout=subprocess.PIPE
    )
    try:
        addresses = json.loads(ui.stdout.readline())
        assert "already" in call("ui", "--set=edgar.ciks=11").err
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not (finished := [run for run in instance.get_runs() if run.is_finished]):
            assert time.monotonic() < deadline, (lake / "logs" / "dagster.log").read_text()
            time.sleep(2)
        assert finished[-1].is_success, (lake / "logs" / "dagster.log").read_text()
        assert finished[-1].tags["dagster/schedule_name"] == "nightly_schedule"
        assert Lake.open(lake).search("pistachio").hits[0].filing_id == accession
        for address in (f"{addresses['dagster']}/server_info", f"{addresses['mlflow']}/health"):
            assert httpx.get(address, timeout=120).status_code == 200
        started = psutil.Process(ui.pid).children(recursive=True)
    finally:
        ui.send_signal(signal.SIGINT)
        ui.communicate()
    assert ui.returncode == 0
    for process in psutil.wait_procs(started, timeout=10)[1]:
        with suppress(psutil.NoSuchProcess):
            assert process.status() == psutil.STATUS_ZOMBIE, process.cmdline()
