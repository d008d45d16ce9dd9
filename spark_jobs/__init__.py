"""The Spark engine and its spark-submit entry points."""
