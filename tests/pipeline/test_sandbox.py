import os
import time

import pytest

from filinglake.errors import UnreadableInputError
from filinglake.pipeline.sandbox import close_sandboxes, run_sandboxed
from filinglake.settings.parsing import ParsingSettings


@pytest.mark.parametrize(
    ("limits", "call", "reason"),
    [
        ({"timeout_seconds": 1}, (time.sleep, 600), "parsing.timeout_seconds"),
        ({"memory_mb": 50}, (bytearray, 2**30), "50 MB of memory"),
        ({}, (os._exit, 1), "crashed"),
    ],
)
def test_a_hang_a_crash_or_a_glutton_costs_one_call(limits, call, reason):
    with pytest.raises(UnreadableInputError, match=reason):
        run_sandboxed(ParsingSettings(**limits), *call)
    assert run_sandboxed(ParsingSettings(), len, "next") == 4
    close_sandboxes()
