"""The rule for concurrent writers in object storage, on a real S3 server."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from threading import Barrier

import pytest

from filinglake.errors import FilinglakeError, LakeBusyError
from filinglake.storage import lease
from filinglake.storage.delta import Warehouse
from filinglake.storage.files import LakeFiles
from filinglake.storage.lease import Lease
from filinglake.storage.lock import LOCK_FILE, writer_lock
from filinglake.storage.releases import HEAD_FILE, Head, Releases
from filinglake.storage.schemas import REMOVALS

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def quick_renewals(monkeypatch):
    monkeypatch.setattr(lease, "RENEWAL_SECONDS", 0.1)


@pytest.fixture
def stalled(monkeypatch):
    """Holders stop renewing, as if their machine were suspended."""
    monkeypatch.setattr(lease, "TERM_SECONDS", 0.3)
    monkeypatch.setattr(Lease, "_keep_renewing", lambda self, done: None)


def elsewhere(files):
    """The same lake as another process sees it: this one's leases are known by their address."""
    return replace(files, uri=f"{files.uri}/")


def test_a_second_writer_is_refused_until_the_first_is_done(s3_lake):
    with (
        writer_lock(s3_lake),
        pytest.raises(LakeBusyError, match=r"Another build is writing.*Process \d+ on"),
        writer_lock(elsewhere(s3_lake)),
    ):
        pass
    with writer_lock(elsewhere(s3_lake)):
        pass


def test_the_lock_file_of_a_copied_folder_holds_nothing(s3_lake, tmp_path):
    with writer_lock(LakeFiles.at(tmp_path)):
        s3_lake.write(LOCK_FILE, tmp_path / LOCK_FILE)
    with writer_lock(s3_lake), pytest.raises(LakeBusyError), writer_lock(elsewhere(s3_lake)):
        pass


@pytest.mark.parametrize("used_before", [False, True])
def test_of_writers_that_start_together_one_wins(s3_lake, used_before):
    if used_before:
        with writer_lock(s3_lake):
            pass
    together = Barrier(8)

    def contend(_):
        with ExitStack() as held:
            together.wait()
            try:
                held.enter_context(Lease(s3_lake, LOCK_FILE).held())
            except LakeBusyError:
                return False
            finally:
                together.wait()
            return True

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(contend, range(8))) == 1


def test_a_holder_that_keeps_renewing_outlasts_the_term(s3_lake, monkeypatch):
    monkeypatch.setattr(lease, "TERM_SECONDS", 2)
    with Lease(s3_lake, LOCK_FILE).held() as first:
        time.sleep(2.2)
        with pytest.raises(LakeBusyError), writer_lock(s3_lake):
            pass
        first.renew()


def test_a_stalled_writer_is_replaced_and_can_neither_commit_nor_publish(s3_lake, stalled):
    with writer_lock(s3_lake):
        Releases(s3_lake).save(Head())
        with Lease(s3_lake, LOCK_FILE).held() as successor:
            with pytest.raises(LakeBusyError, match="has taken over"):
                Releases(s3_lake).save(Head(published=[1]))
            with pytest.raises(LakeBusyError, match="has taken over"):
                Warehouse(s3_lake).delete(REMOVALS, ["a"])
            successor.renew()
    assert Releases(s3_lake).head().published == []


def test_a_stalled_writer_does_not_release_its_successors_lease(s3_lake, stalled):
    with ExitStack() as later:
        with writer_lock(s3_lake):
            successor = later.enter_context(Lease(s3_lake, LOCK_FILE).held())
        successor.renew()


def test_the_store_refuses_a_publication_that_stalled_after_its_last_check(s3_lake, stalled):
    with Lease(s3_lake, LOCK_FILE).held() as first:
        Releases(s3_lake).save(Head())

        def stall_then_publish():
            with writer_lock(s3_lake):
                Releases(s3_lake).claim()
            return Head(published=[1]).model_dump_json().encode()

        with pytest.raises(LakeBusyError, match="has taken over"):
            first.write(HEAD_FILE, stall_then_publish)
    assert Releases(s3_lake).head().published == []


def test_a_store_that_ignores_conditions_is_refused(s3_lake, monkeypatch):
    store = type(s3_lake.store)
    put = store.put
    monkeypatch.setattr(store, "put", lambda self, path, data, mode: put(self, path, data))
    with pytest.raises(FilinglakeError, match="ignores conditional writes"), writer_lock(s3_lake):
        pass
    assert not s3_lake.exists(LOCK_FILE)
