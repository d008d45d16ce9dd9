"""Embeds the texts that the model has not been given before."""

from filinglake.storage.schemas import EMBEDDINGS
from spark_jobs.job import Job

if __name__ == "__main__":
    Job("embed", [EMBEDDINGS]).main(__doc__)
