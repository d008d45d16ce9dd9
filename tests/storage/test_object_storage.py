"""Reaching a lake on a real S3 server."""

import socket

import pytest

from filinglake.errors import FilinglakeError, UsageError
from filinglake.storage.files import LakeFiles

slow = pytest.mark.slow


@pytest.mark.parametrize("address", ["s3://b/lake", "s3://b/lake/", "s3a://b/lake", "S3://b/lake"])
def test_an_address_has_one_spelling(address):
    assert LakeFiles.at(address).uri == "s3://b/lake"


@pytest.mark.parametrize("address", ["s3://", "s3:///lake", "gs://bucket/lake"])
def test_other_addresses_are_refused(address):
    with pytest.raises(UsageError, match="a folder or an s3:// address"):
        LakeFiles.at(address)


@slow
def test_the_aws_variables_lead_to_the_store(s3_lake, monkeypatch):
    s3_lake.write("a", b"text")
    for name, value in s3_lake.options.items():
        monkeypatch.setenv(name.upper(), value)
    # The endpoint and keys stay explicit, so that this can reach no other server.
    explicit = {name: value for name, value in s3_lake.options.items() if name != "aws_allow_http"}
    assert LakeFiles.at(s3_lake.uri, explicit).read("a") == b"text"


@slow
def test_wrong_credentials_and_a_missing_bucket_are_named(s3_lake):
    refused = LakeFiles.at(s3_lake.uri, s3_lake.options | {"aws_secret_access_key": "hush"})
    for attempt in (refused.exists, refused.read, refused.list):
        with pytest.raises(FilinglakeError, match=r"storage\.secret_access_key") as raised:
            attempt("a")
        assert "hush" not in str(raised.value)
    with pytest.raises(FilinglakeError, match="no such bucket"):
        LakeFiles.at("s3://absent/lake", s3_lake.options).list("raw")


@slow
def test_a_store_that_is_down_is_named(s3_lake):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        endpoint = {"aws_endpoint": f"http://127.0.0.1:{held.getsockname()[1]}"}
        with pytest.raises(FilinglakeError, match=r"storage\.endpoint"):
            LakeFiles.at(s3_lake.uri, s3_lake.options | endpoint).exists("a")
