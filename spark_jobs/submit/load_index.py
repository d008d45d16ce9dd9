"""Loads what changed into the search index. Run without Dagster, it also publishes."""

from spark_jobs.job import Job

if __name__ == "__main__":
    Job("search_index", []).main(__doc__)
