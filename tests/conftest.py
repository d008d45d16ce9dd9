import os
import sys
from pathlib import Path

import absl.logging
import pytest
from hypothesis import settings

import filinglake  # noqa: F401  (switches telemetry off before any test imports a dependency)

pytest_plugins = ["tests.edgar_server", "tests.lakes", "tests.services", "tests.webhook"]

# rouge-score brings this handler. When any library reconfigures logging while a test has
# redirected stderr, it would close pytest's capture file.
absl.logging.get_absl_handler().python_handler.stream = sys.__stderr__

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real filings and labelled questions."""
    folder = os.environ.get("FILINGLAKE_TEST_DATA")
    if not folder:
        pytest.skip("set FILINGLAKE_TEST_DATA to the folder of real filings")
    return Path(folder).resolve()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """In CI a skip is a failure, unless the test needs a GPU."""
    report = yield
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("gpu"):
        report.outcome = "failed"
        report.longrepr = f"skipped in CI: {report.longrepr}"
    return report
