"""Whatever stops a build, the published release keeps answering and the next build finishes."""

import random
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest

from filinglake import Lake
from filinglake.pipeline.writer import writing
from filinglake.settings.root import Choices
from tests.lakes import call
from tests.pipeline.filings import build, contents, report, texts_found, write

pytestmark = pytest.mark.slow

KILLS = 20
NEW_FILINGS = 12

# Importing takes longer than a small build, so one process imports and forks a build for each
# line that it reads. The build kills its process group a moment after its nth write to the lake.
FORKING_BUILDS = """
import os, random, signal, sys, threading
import expectations.validation, filinglake_app.building
from filinglake.storage.delta import Warehouse
from filinglake.storage.files import LakeFiles
from filinglake_app.cli import main

def counting(write):
    def counted(*arguments, **options):
        global writes
        writes -= 1
        if writes == 0:
            threading.Timer(delay, os.killpg, (0, signal.SIGKILL)).start()
        return write(*arguments, **options)
    return counted

Warehouse.replace, LakeFiles.write = counting(Warehouse.replace), counting(LakeFiles.write)
for line in sys.stdin:
    writes, delay, *arguments = line.rstrip().split("\\t")
    writes, delay = int(writes), float(delay)
    if not (child := os.fork()):
        os.setsid()
        os.dup2(2, 1)
        os._exit(main(arguments))
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


@contextmanager
def searching_meanwhile(lake):
    reader, stop, answers = Lake.open(lake), threading.Event(), []

    def search():
        while not stop.wait(0.2):
            try:
                answers.append(reader.search("chowder recall", 1).hits[0].document)
            except Exception as error:
                answers.append(repr(error))

    thread = threading.Thread(target=search)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
    assert set(answers) == {"tidewhistle_2024q2_10q.htm"}


@pytest.fixture(scope="module")
def given(tmp_path_factory):
    years = range(2000, 2000 + NEW_FILINGS)
    files = {f"{year}.htm": report("Marram", year, [f"Much rope in {year}."]) for year in years}
    return write(tmp_path_factory.mktemp("given"), files)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory, lexical_lake, given):
    lake = shutil.copytree(lexical_lake, tmp_path_factory.mktemp("clean") / "lake")
    build(lake, given)
    return contents(lake)


def test_kill_9_at_random_moments(own_lake, given, undisturbed):
    chance, killed = random.Random(0), 0
    arguments = ["build", given, "--lake", own_lake, "--set", "build.batch_filings=2"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, "-c", FORKING_BUILDS], **pipes) as builds,
        searching_meanwhile(own_lake),
    ):
        while killed < KILLS:
            moment = [chance.randint(1, 12), chance.uniform(0, 0.03)]
            print(*moment, *arguments, sep="\t", file=builds.stdin, flush=True)
            assert int(builds.stdout.readline()) == -signal.SIGKILL
            killed += 1
            opened = Lake.open(own_lake)
            assert opened.table("pages", ["page"]).num_rows == opened.release.counts["pages"]
            assert len(texts_found(own_lake, "rope")) == opened.release.counts["filings"] - 5
        builds.stdin.close()
    unparsed = call("status", "--lake", own_lake, "--json").json["pending"]["parse"]

    assert build(own_lake, given, "--set", "build.batch_filings=100")["parsed"] == unparsed
    assert unparsed < NEW_FILINGS
    assert contents(own_lake) == undisturbed


@pytest.mark.parametrize(("spare_kb", "runs_in"), [(400, ""), (100, "runs"), (700, "runs")])
def test_a_full_disk(tmp_path, lexical_lake, given, undisturbed, spare_kb, runs_in):
    """With Dagster's runs on another disk, it is the tables that find no room."""
    if subprocess.run("unshare --map-root-user --mount true", shell=True).returncode:
        pytest.skip("a small disk needs a mount namespace")
    (tmp_path / "disk").mkdir()
    (tmp_path / "runs").mkdir()
    script = f"""
        mount -t tmpfs -o size=64m tmpfs disk && cp -r "$1" disk/lake &&
        mount -o remount,size=$(($(du -sk disk | cut -f1) + {spare_kb}))k disk || exit 99
        "$0" -m filinglake_app build "$2" --lake disk/lake --set dagster.home={runs_in}
        status=$?; cp -r disk/lake lake; exit $status"""
    full = subprocess.run(
        [
            "unshare",
            "--map-root-user",
            "--mount",
            "sh",
            "-c",
            script,
            sys.executable,
            str(lexical_lake),
            str(given),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert full.returncode == 1, full.stderr
    assert "The disk is full" in full.stderr
    assert "Traceback" not in full.stderr
    assert contents(tmp_path / "lake") == contents(lexical_lake)
    assert texts_found(tmp_path / "lake", "chowder")

    build(tmp_path / "lake", given)
    assert contents(tmp_path / "lake") == undisturbed


def test_a_second_build_is_refused_while_one_runs(own_lake, given):
    command = [sys.executable, "-m", "filinglake_app", "build", given, "--lake", own_lake]
    with writing(own_lake, Choices()):
        second = subprocess.run(command, capture_output=True, text=True)
        assert texts_found(own_lake, "chowder")
    assert second.returncode == 1
    assert "Another build" in second.stderr
    assert Lake.open(own_lake).release.number == 1
