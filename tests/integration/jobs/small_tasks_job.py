"""Shuffles a few rows into however many partitions there are."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("small-tasks").getOrCreate()
rows = spark.range(0, 50_000, numPartitions=2).selectExpr("id % 100 AS key")
rows.repartition("key").write.format("noop").mode("append").save()
spark.stop()
