import pytest
from tenacity import Retrying, retry_if_result, stop_after_delay, wait_fixed

from benchmarks.serving import CLIENTS, TURNS, clients, serving
from filinglake import Lake
from filinglake.models import reranker
from tests.lakes import call
from tests.pipeline.filings import build, report, write

pytestmark = pytest.mark.slow

QUESTIONS = ["What was Quillhaven's capital expenditure in FY2024?", "Tidewhistle's chowder recall"]
# The clients pause, or they would leave the build no processor.
PAUSE_SECONDS = 0.4


@pytest.fixture(params=["embedded", "elasticsearch"])
def lake(request, own_lake):
    if request.param == "elasticsearch":
        url, prefix = (
            request.getfixturevalue(f"elasticsearch_{name}") for name in ("url", "prefix")
        )
        settings = ["backend=elasticsearch", f"url={url}", f"prefix={prefix}", "replicas=0"]
        build(own_lake, "--candidate=moved", *(f"--set=index.{each}" for each in settings))
        assert call("promote", "moved", "--force", "--lake", own_lake).status == 0
    assert Lake.open(own_lake).release.index["backend"] == request.param
    return own_lake


def test_no_request_fails_through_a_publish_and_a_rollback(lake, tmp_path):
    before = Lake.open(lake).release.number
    new = write(tmp_path / "new", {"rope.htm": report("Ropewalk")})

    def wait_for(release):
        since = len(replies)
        waiting = Retrying(
            retry=retry_if_result(lambda count: count < 2 * CLIENTS),
            wait=wait_fixed(0.1),
            stop=stop_after_delay(120),
        )
        waiting(lambda: sum(reply.release == release for reply in replies[since:]))

    with serving(lake) as url, clients(url, QUESTIONS, PAUSE_SECONDS) as replies:
        wait_for(before)
        build(lake, new)
        wait_for(before + 1)
        assert call("rollback", "--lake", lake).status == 0
        wait_for(before)
    assert [reply.failure for reply in replies if reply.failure] == []
    assert {reply.kind for reply in replies} == set(TURNS)


def test_releases_share_their_models(hybrid_lake):
    first, second = (Lake.open(hybrid_lake).snapshot().searcher.tools for _ in range(2))
    model = first.settings.heavy_model
    assert isinstance(first.reranker(model), reranker.OnnxReranker)
    assert first.reranker(model) is second.reranker(model)
