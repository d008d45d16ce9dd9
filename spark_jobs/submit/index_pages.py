"""Joins each new page with its filing's data, its card and the card's vector."""

from filinglake.storage.schemas import PAGE_INDEX
from spark_jobs.job import Job

if __name__ == "__main__":
    Job("page_index", [PAGE_INDEX]).main(__doc__)
