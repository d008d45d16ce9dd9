import pytest


@pytest.fixture(autouse=True, scope="module")
def on_loopback():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        yield
