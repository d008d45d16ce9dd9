"""`filinglake ui`: Dagster, its daemon and MLflow for one lake, on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from dagster_project.instance import dagster_home
from filinglake.errors import FilinglakeError, UsageError
from filinglake.evaluation.tracking import Tracker
from filinglake.lake import lake_files
from filinglake.settings.root import Choices, Settings
from filinglake.storage.files import LakeFiles
from filinglake.storage.releases import Releases
from filinglake_app.options import choices_of, location_of
from filinglake_app.output import DONE, show, show_json, tell

_HOST = "127.0.0.1"
_POLL_SECONDS = 0.5
_GRACE_SECONDS = 30
_LOG_TAIL_CHARACTERS = 1500


@dataclass
class _Service:
    name: str
    port: int
    module_and_arguments: list[str]
    environment: Mapping[str, str]
    first_page: str = ""


def run(args: Namespace) -> int:
    choices = choices_of(args)
    files = lake_files(location_of(args), choices)
    releases = Releases(files)
    settings = choices.over(releases.remembered_settings())
    if not (settings.edgar.follows_something or settings.operations.drop_folder):
        releases.head()  # Nothing would ever fill a lake that is not there.
    home = dagster_home(files, settings)
    with ExitStack() as stack:
        stack.enter_context(_only_daemon(home))
        port, mlflow_port = _free_ports({"--port": args.port, "--mlflow-port": args.mlflow_port})
        services = [_dagster(files, home, port, _settings_environment(args.config, choices))]
        services += _mlflow(files, settings, mlflow_port)
        stopping = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: stopping.set())
        logs = files.local_folder / "logs"
        tell(f"Starting. The services' logs are in {logs}.")
        processes = [stack.enter_context(_running(service, logs)) for service in services]
        announced = False
        while not stopping.wait(_POLL_SECONDS):
            for service, process in zip(services, processes, strict=True):
                if process.poll() is not None:
                    tail = _log(service, logs).read_text(errors="replace")[-_LOG_TAIL_CHARACTERS:]
                    raise FilinglakeError(f"{service.name} stopped. Its log ends:\n{tail}")
            if not announced and all(_listens(service.port) for service in services):
                _announce(services, autostart=settings.operations.autostart, as_json=args.json)
                announced = True
    return DONE


def _dagster(files: LakeFiles, home: Path, port: int, environment: dict[str, str]) -> _Service:
    # Named as in pyproject.toml, so that `dagster dev` finds the same schedules switched on.
    location = {"module_name": "dagster_project.definitions", "location_name": "filinglake"}
    workspace = home / "filinglake-workspace.yaml"
    workspace.write_text(json.dumps({"load_from": [{"python_module": location}]}))
    # Each sensor's every tick would otherwise be logged, for as long as this runs.
    arguments = ["dagster", "dev", "--workspace", str(workspace), "--log-level", "warning"]
    return _Service(
        "Dagster",
        port,
        [*arguments, "--host", _HOST, "--port", str(port)],
        environment | {"DAGSTER_HOME": str(home), "FILINGLAKE_LAKE": files.uri},
    )


def _mlflow(files: LakeFiles, settings: Settings, port: int) -> list[_Service]:
    if settings.evaluation.tracking_uri:
        tell("MLflow is not started, since evaluation.tracking_uri names one of your own.")
        return []
    tracker = Tracker(files.local_folder, settings.evaluation)
    arguments = ["mlflow", "server", "--host", _HOST, "--port", str(port), "--workers", "1"]
    arguments += ["--backend-store-uri", tracker.uri]
    arguments += ["--default-artifact-root", str(tracker.artifacts)]
    # Its job runner is several more processes, for features that need a language model.
    environment = {**os.environ, "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    # An experiment's own address opens a page about agents, which lists no run.
    runs = f"/#/experiments/{tracker.experiment_id}/runs?workflowType=machine_learning"
    return [_Service("MLflow", port, [*arguments, "--no-serve-artifacts"], environment, runs)]


def _settings_environment(config: Path | None, choices: Choices) -> dict[str, str]:
    """This call's settings, for the runs. They read the settings file afresh each time."""
    environment = dict(os.environ)
    if config:
        environment["FILINGLAKE_CONFIG"] = str(config.resolve())
    for section, values in choices.explicit.items():
        name = f"FILINGLAKE_{section.upper()}"
        environment[name] = json.dumps(json.loads(environment.get(name, "{}")) | values)
        for key in values:
            environment.pop(f"{name}__{key.upper()}", None)
    return environment


@contextmanager
def _only_daemon(home: Path) -> Iterator[None]:
    try:
        held = FileLock(home / "ui.lock", blocking=False).acquire()
    except Timeout:
        raise FilinglakeError("`filinglake ui` is running for this lake already.") from None
    with held:
        yield


def _free_ports(wanted: dict[str, int]) -> list[int]:
    """Port 0 stands for any. All are held at once, so that no two are the same."""
    with ExitStack() as stack:
        ports = []
        for flag, port in wanted.items():
            try:
                ports.append(stack.enter_context(socket.create_server((_HOST, port))))
            except (OSError, OverflowError):
                raise UsageError(f"Port {port} is not free. Name another with {flag}.") from None
        return [held.getsockname()[1] for held in ports]


@contextmanager
def _running(service: _Service, logs: Path) -> Iterator[subprocess.Popen[bytes]]:
    logs.mkdir(exist_ok=True)
    with _log(service, logs).open("wb") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", *service.module_and_arguments],
            # A folder named `jobs` or `assets` in the working directory must not shadow ours.
            env={**service.environment, "PYTHONSAFEPATH": "1"},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    try:
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_SECONDS)
        # Its workers too. A build that is cut short loses nothing that it has committed.
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _log(service: _Service, logs: Path) -> Path:
    return logs / f"{service.name.lower()}.log"


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((_HOST, port)) == 0


def _announce(services: list[_Service], *, autostart: bool, as_json: bool) -> None:
    addresses = {service.name: f"http://{_HOST}:{service.port}" for service in services}
    if as_json:
        show_json({name.lower(): address for name, address in addresses.items()})
    else:
        for service in services:
            show(f"{service.name:<8} {addresses[service.name]}{service.first_page}")
    sys.stdout.flush()
    tell("Schedules run while this does. Stop it with Ctrl-C.")
    if not autostart:
        tell("note: They are off until you switch them on in Dagster, or set operations.autostart.")
