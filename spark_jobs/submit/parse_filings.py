"""Reads one batch of raw files into filings, documents, pages and tables."""

from filinglake.storage.schemas import DOCUMENTS, FILINGS, OUTCOMES, PAGES, QUARANTINE, TABLES
from spark_jobs.job import Job

if __name__ == "__main__":
    Job("parse", [DOCUMENTS, FILINGS, OUTCOMES, PAGES, QUARANTINE, TABLES]).main(__doc__)
