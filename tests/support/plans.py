"""Plan nodes as Spark logs them, for EventLog.query()."""

from support.eventlog import metric, node

ROWS = "number of output rows"


def file_scan(first_id, paths, *, name=None, form="Parquet", pushed="", partition_filters=""):
    """Its metrics are, from FIRST_ID on: rows, files, bytes, scan time and partitions."""
    names = [ROWS, "number of files read", "size of files read", "scan time"]
    names.append("number of partitions read")
    metadata = {
        "Location": f"InMemoryFileIndex({paths.count(', ') + 1} paths)[{paths}]",
        "Format": form,
        "ReadSchema": "struct<id:bigint>",
        "PushedFilters": f"[{pushed}]",
        "PartitionFilters": f"[{partition_filters}]",
    }
    metrics = [metric(first_id + i, label) for i, label in enumerate(names)]
    return node(name or f"Scan {form.lower()} ", metrics=metrics, metadata=metadata)
