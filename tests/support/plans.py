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


def counted(name, accumulator, *children, text=None):
    """An operator whose one metric is its rows."""
    return node(name, *children, text=text, metrics=[metric(accumulator, ROWS)])


def exchange(first_id, child, text="Exchange hashpartitioning(k#1, 200), ENSURE_REQUIREMENTS"):
    """Its metrics are, from FIRST_ID on: the data size and the rows written."""
    metrics = [metric(first_id, "data size"), metric(first_id + 1, "shuffle records written")]
    return node("Exchange", child, text=text, metrics=metrics)
