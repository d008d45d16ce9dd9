"""Spreading rows over tasks by their weight."""

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as sf

# Rows are weighed in this many groups: few enough to broadcast, and enough to part large filings.
_BUCKETS = 16_384


def balanced(rows: DataFrame, tasks: int) -> DataFrame:
    """The rows in partitions of about equal `weight`. The heaviest rows are in the first ones."""
    bucketed = rows.withColumn("bucket", sf.pmod(sf.xxhash64(*rows.columns), _BUCKETS))
    loads = bucketed.groupBy("bucket").agg(sf.sum(sf.col("weight") + 1).alias("load"))
    heaviest_first = Window.orderBy(sf.desc("load"), "bucket")
    everything = heaviest_first.rowsBetween(Window.unboundedPreceding, Window.unboundedFollowing)
    middle = sf.sum("load").over(heaviest_first) - sf.col("load") / 2
    task = (middle * tasks / sf.sum("load").over(everything)).cast("int")
    assigned = bucketed.join(sf.broadcast(loads.select("bucket", task.alias("task"))), "bucket")
    return assigned.repartitionById(tasks, "task").select(*rows.columns)
