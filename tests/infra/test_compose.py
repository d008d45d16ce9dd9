"""The container files, as far as they can be tested without a Docker engine."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from dagster._core.instance.config import dagster_instance_config

from filinglake.settings.root import Choices

CHECKOUT = Path(__file__).parents[2]
INFRA = CHECKOUT / "infra"


@pytest.fixture(scope="module")
def env_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("compose") / "env"
    subprocess.run([INFRA / "make-env.sh", path], check=True)
    return path


def compose_config(program, env_file):
    command = [program, "-f", INFRA / "compose.yaml", "--env-file", env_file, "config"]
    return subprocess.run([*command, "--format=json"], env={}, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services(docker_compose, env_file):
    checked = compose_config(docker_compose, env_file)
    assert (checked.returncode, checked.stderr) == (0, "")
    return json.loads(checked.stdout)["services"]


def test_every_port_is_on_loopback(services):
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert [port["host_ip"] for port in ports] == ["127.0.0.1"] * 5


def test_no_password_has_a_default(docker_compose, env_file, tmp_path):
    lines = env_file.read_text().splitlines()
    assert len({line.partition("=")[2] for line in lines}) == len(lines) == 4
    for line in lines:
        (tmp_path / "env").write_text("\n".join(other for other in lines if other != line))
        assert "run infra/make-env.sh" in compose_config(docker_compose, tmp_path / "env").stderr


def test_passwords_are_private_and_never_replaced(env_file):
    before = env_file.read_text()
    assert subprocess.run([INFRA / "make-env.sh", env_file], capture_output=True).returncode == 1
    assert env_file.read_text() == before
    assert env_file.stat().st_mode & 0o777 == 0o600


def test_the_daemons_variables_are_valid_settings(services, monkeypatch):
    for name, value in services["dagster-daemon"]["environment"].items():
        if "__" in name and value:
            monkeypatch.setenv(name, value)
    settings = Choices.gather().over()
    assert (settings.build.engine, settings.index.backend) == ("spark", "elasticsearch")
    assert settings.spark.conf["spark.jars"] == ""
    addresses = (settings.spark.master, settings.index.url, settings.storage.endpoint)
    assert {re.split("[/:]+", address)[1] for address in addresses} <= services.keys()


def test_the_images_dagster_settings_are_valid(tmp_path):
    parts = (CHECKOUT / "dagster_project" / "dagster.yaml", INFRA / "dagster-postgres.yaml")
    (tmp_path / "dagster.yaml").write_text("".join(part.read_text() for part in parts))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DAGSTER_POSTGRES_URL", "postgresql://127.0.0.1:1/unused")
        config, _ = dagster_instance_config(os.fspath(tmp_path))
    assert "postgres" in config["storage"]
    assert config["telemetry"] == {"enabled": False}


def test_the_image_is_built_from_files_that_exist_and_are_not_ignored():
    lines = (INFRA / "Dockerfile.dockerignore").read_text().splitlines()
    allowed = [CHECKOUT / line[1:] for line in lines if line.startswith("!")]
    copies = re.findall(r"^COPY (?!\. )(.+) \S+$", (INFRA / "Dockerfile").read_text(), re.MULTILINE)
    packages = [
        path.parent for path in CHECKOUT.glob("*/__init__.py") if path.parent.name != "tests"
    ]
    for path in [*(CHECKOUT / name for line in copies for name in line.split()), *packages]:
        assert path.exists()
        assert any(path.is_relative_to(each) for each in allowed), path
