"""Importing Great Expectations without the libraries that only its statistical tests use."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

# They are a third of its import, which is the longest part of a small build.
_DEFERRED = ("altair", "scipy.stats")


class _StandIn(ModuleType):
    """Imports the real module on first use. `LazyLoader` would do so at `import altair`."""

    def __getattr__(self, name: str) -> Any:
        self.step_aside()
        return getattr(import_module(self.__name__), name)

    def step_aside(self) -> None:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]


def import_great_expectations() -> None:
    stand_ins = [_StandIn(name) for name in _DEFERRED if name not in sys.modules]
    sys.modules.update({each.__name__: each for each in stand_ins})
    try:
        import_module("great_expectations")
    finally:
        for each in stand_ins:
            each.step_aside()
