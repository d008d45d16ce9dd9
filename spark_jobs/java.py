"""Finding the Java that Spark runs on."""

import os
import re
import shutil
import subprocess
from functools import cache

from filinglake.errors import UsageError

_SUPPORTED = (17, 21)  # By Spark 4.1. Hadoop's login code fails on 23 and later.
_ADVICE = (
    "Install Java 17 or 21 (`apt install openjdk-17-jre-headless`, `brew install openjdk@17`) and "
    "put it on PATH or in JAVA_HOME, or use `--engine local`, which needs none."
)


def find_java() -> str:
    """The same program that Spark's launcher will choose."""
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=f"{home}/bin" if home else None)
    version = java and _version_of(java)
    if not java or not version:
        place = f"JAVA_HOME ({home})" if home else "PATH"
        raise UsageError(f"Spark needs Java, and there is none in {place}. {_ADVICE}")
    if version not in _SUPPORTED:
        raise UsageError(f"Spark does not run on Java {version} ({java}). {_ADVICE}")
    return java


@cache
def _version_of(java: str) -> int | None:
    """None for a program that only offers to install Java, as macOS has."""
    said = subprocess.run([java, "-version"], capture_output=True, text=True, check=False).stderr
    found = re.search(r'version "(?:1\.)?(\d+)', said)
    return int(found[1]) if found else None
