"""Sorts more rows in each shuffle partition than a task has memory for."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("spill").getOrCreate()
rows = spark.range(0, 1_500_000, numPartitions=16).selectExpr(
    "xxhash64(id) AS key", "repeat(string(id % 10), 250) AS padding"
)
rows.repartition("key").sortWithinPartitions("key").write.format("noop").mode("append").save()
spark.stop()
