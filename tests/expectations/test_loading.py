import subprocess
import sys

DEFERRING = """
import sys
import filinglake
from expectations.loading import import_great_expectations
import_great_expectations()
import expectations.validation
assert not {"altair", "scipy.stats"} & sys.modules.keys()

from great_expectations.expectations.core import expect_column_kl_divergence_to_be_less_than as kl
assert kl.stats.entropy([1, 1], base=2) == 1
assert kl.stats.entropy is sys.modules["scipy.stats"].entropy
"""


def test_the_statistical_libraries_load_only_when_they_are_used():
    subprocess.run([sys.executable, "-c", DEFERRING], check=True)
