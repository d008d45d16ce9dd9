"""The jars that Spark needs for Delta and S3.

To fill a folder for a closed network: python -m spark_jobs.jars FOLDER
"""

import argparse
import logging
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

from platformdirs import user_cache_path
from pyspark.find_spark_home import _find_spark_home

from filinglake.errors import FilinglakeError, UsageError
from filinglake.settings.spark import SparkSettings
from spark_jobs.java import find_java

logger = logging.getLogger(__name__)


class Jar(NamedTuple):
    group: str
    artifact: str
    version: str

    @property
    def name(self) -> str:
        return f"{self.artifact}-{self.version}.jar"


# Listed in full: the rest of what these depend on is part of Spark, in other versions.
DELTA_JARS = [
    Jar("io.delta", artifact, "4.4.1")
    for artifact in ("delta-spark_4.1_2.13", "delta-storage", "delta-kernel-api")
]
# The versions that go with the Hadoop inside Spark 4.1.
S3_JARS = [
    Jar("org.apache.hadoop", "hadoop-aws", "3.4.2"),
    Jar("software.amazon.awssdk", "bundle", "2.29.52"),
    Jar("software.amazon.s3.analyticsaccelerator", "analyticsaccelerator-s3", "1.2.1"),
]


def spark_home() -> Path:
    return Path(_find_spark_home())


def jar_paths(settings: SparkSettings, *, s3: bool) -> list[Path]:
    jars = DELTA_JARS + S3_JARS if s3 else DELTA_JARS
    folder = (settings.jars or user_cache_path("filinglake") / "jars").expanduser().resolve()
    if settings.jars is None:
        fetch(jars, folder, settings.maven_repository)
    elif missing := _missing(jars, folder):
        raise UsageError(
            f"spark.jars names {folder}, which lacks {', '.join(jar.name for jar in missing)}. "
            "Fill it with `python -m spark_jobs.jars FOLDER` on a machine that reaches Maven."
        )
    return [folder / jar.name for jar in jars]


def fetch(jars: Sequence[Jar], folder: Path, repository: str | None = None) -> None:
    """Adds those that the folder lacks. Spark's own Ivy fetches them and checks their sums."""
    if not (jars := _missing(jars, folder)):
        return
    logger.info("Fetching %d jars for Spark. This is done once on each machine.", len(jars))
    folder.mkdir(parents=True, exist_ok=True)
    (ivy,) = spark_home().glob("jars/ivy-*.jar")
    with tempfile.TemporaryDirectory(dir=folder) as temporary:
        work = Path(temporary)
        (work / "ivysettings.xml").write_text(_ivy_settings(repository))
        (work / "ivy.xml").write_text(_ivy_module(jars))
        options = ["-settings", "ivysettings.xml", "-cache", "cache", "-error"]
        fetching = subprocess.run(
            [find_java(), "-jar", ivy, *options, "-retrieve", "[artifact]-[revision].[ext]"],
            cwd=work,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        logger.debug("Ivy said: %s", fetching.stdout)
        if missing := _missing(jars, work):
            raise FilinglakeError(
                f"Could not fetch {missing[0].name} from {repository or 'Maven Central'}. Set "
                "spark.maven_repository to a mirror, or spark.jars to a folder that "
                "`python -m spark_jobs.jars FOLDER` filled on another machine."
            )
        for jar in jars:
            (work / jar.name).replace(folder / jar.name)


def _missing(jars: Sequence[Jar], folder: Path) -> list[Jar]:
    return [jar for jar in jars if not (folder / jar.name).is_file()]


def _ivy_settings(repository: str | None) -> str:
    root = f"root={quoteattr(repository)}" if repository else ""
    return f"""<ivysettings><settings defaultResolver="maven"/><resolvers>
        <ibiblio name="maven" m2compatible="true" usepoms="false" {root}/>
        </resolvers></ivysettings>"""


def _ivy_module(jars: Sequence[Jar]) -> str:
    listed = "".join(f'<dependency org="{g}" name="{a}" rev="{v}"/>' for g, a, v in jars)
    return f"""<ivy-module version="2.0"><info organisation="filinglake" module="jars"/>
        <dependencies>{listed}</dependencies></ivy-module>"""


def main() -> None:
    parser = argparse.ArgumentParser(description="Fetch the jars that the Spark engine needs.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--no-s3", action="store_true", help="leave out the large jars for S3")
    parser.add_argument("--repository", metavar="URL", help="a mirror of Maven Central")
    arguments = parser.parse_args()
    jars = DELTA_JARS if arguments.no_s3 else DELTA_JARS + S3_JARS
    try:
        fetch(jars, arguments.folder.resolve(), arguments.repository)
    except FilinglakeError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
