"""Fixtures for the services that `infra/services.sh` runs."""

import os
import shutil
import uuid
from urllib.parse import urlsplit

import pytest

from filinglake.storage.files import LakeFiles

needs_java = pytest.mark.skipif(
    not (shutil.which("java") or os.environ.get("JAVA_HOME")), reason="install Java 17 or 21"
)


def _address(variable, service):
    address = os.environ.get(variable)
    if not address:
        pytest.skip(
            f"{variable} is not set; run: infra/services.sh start {service} && "
            f'eval "$(infra/services.sh env {service})"'
        )
    return address


@pytest.fixture(scope="session")
def elasticsearch_url():
    return _address("FILINGLAKE_TEST_ELASTICSEARCH", "elasticsearch")


@pytest.fixture(scope="session")
def docker_compose():
    """The program, which validates a compose file without a Docker engine."""
    return _address("FILINGLAKE_TEST_COMPOSE", "compose")


@pytest.fixture
def elasticsearch_prefix(elasticsearch_url):
    """A value for `index.prefix`. Indices under it are deleted after the test."""
    from elasticsearch import Elasticsearch

    prefix = f"test-{uuid.uuid4().hex[:12]}"
    yield prefix
    with Elasticsearch(elasticsearch_url, request_timeout=120) as client:
        if names := list(client.indices.get_settings(index=f"{prefix}-*")):
            client.indices.delete(index=names)


@pytest.fixture
def s3_lake():
    """An empty place for a lake: its `uri`, and the `options` that reach it."""
    server = urlsplit(_address("FILINGLAKE_TEST_S3", "s3"))
    options = {
        "aws_endpoint": f"{server.scheme}://{server.hostname}:{server.port}",
        "aws_access_key_id": server.username,
        "aws_secret_access_key": server.password,
        "aws_region": "us-east-1",
        "aws_allow_http": "true",
    }
    files = LakeFiles.at(f"s3:/{server.path}/{uuid.uuid4().hex}", options)
    yield files
    for path in files.list(""):
        files.delete(path)
