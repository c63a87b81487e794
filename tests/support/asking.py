"""Runs the commands that answer on standard output, and a small fleet to ask them about."""

import subprocess

from support.eventlog import START, EventLog, exception, metric, node, task
from support.program import PROGRAM, run

DAY_MS = 86_400_000


def ask(*words, expect=0, **popen):
    done = subprocess.run(
        [PROGRAM, *map(str, words)], capture_output=True, text=True, timeout=120, **popen
    )
    assert "Sanitizer" not in done.stderr and "runtime error:" not in done.stderr, done.stderr
    assert expect in (None, done.returncode), f"exit {done.returncode}: {done.stderr}"
    return done


def billing_run(night, *, skewed=False):
    partitions = "4" if skewed else "200"
    log = EventLog(
        f"billing-{night}",
        f"billing 2023-11-{night + 1:02}",
        start=START + night * DAY_MS,
        properties={"spark.sql.shuffle.partitions": partitions, "spark.executor.memory": "4g"},
    )
    tasks = [task(20_000, shuffle_rows=10**6, shuffle_bytes=10**8, disk_spill=10**6)] * 7
    size = 30 if skewed else 1
    tasks.append(task(20_000 * size, shuffle_rows=10**6 * size, shuffle_bytes=10**8 * size))
    read = metric(1, "size of files read", "size")
    scan = node(
        "Scan parquet sales.orders",
        text="FileScan parquet sales.orders[id#1]",
        metrics=[read],
        metadata={"Format": "Parquet", "Location": "InMemoryFileIndex[file:/orders]"},
    )
    with log.query("join orders", node("SortMergeJoin", scan)):
        log.driver_update({1: 2**30})
        log.job(tasks)
    return log


def sweep_fleet(folder, *options):
    """billing is skewed on the last of twelve nights, export fails, and one log is cut short."""
    logs = folder / "logs"
    for night in range(12):
        billing_run(night, skewed=night == 11).write(logs / f"billing-{night}")
    log = EventLog("export-1", "export", start=START + 11 * DAY_MS, user="bi")
    error = "java.lang.IllegalStateException: no such bucket"
    with log.query("write", error=error):
        log.job([task(500, reason=exception(*error.split(": ")))], failure=error)
    log.write(logs / "export-1")
    (logs / "broken").write_text(log.text().splitlines()[0] + "\n")
    return run(folder / "out", *options, logs, expect=3)
