"""Cuts new pages into chunks and cards."""

from filinglake.storage.schemas import CHUNKS
from spark_jobs.job import Job

if __name__ == "__main__":
    Job("chunk", [CHUNKS]).main(__doc__)
