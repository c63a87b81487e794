"""queries.csv, stages.csv, operators.csv, hosts.csv, slowest_tasks.csv and the outcome."""

import json
import random
import statistics

import pytest

from support.eventlog import START, EventLog, exception, metric, node, task
from support.program import run

ROWS = "number of output rows"
BOOM = exception("java.lang.RuntimeException", "boom")


def profile(log, tmp_path, **options):
    return run(tmp_path / "out", log.write(tmp_path / "log", **options))


def cells(row, *names):
    return tuple(row[name] for name in names)


def summary(result):
    return json.loads((result.root / "app-1/summary.json").read_text())


def test_quantiles_and_slowest_tasks_match_a_plain_computation(tmp_path):
    chance = random.Random(3)
    stages = [[chance.randrange(1, 60) for _ in range(n)] for n in (1, 2, 19, 20, 21, 700)]
    log = EventLog(executors=3)
    log.job(*([task(ms, input_rows=ms, shuffle_rows=ms) for ms in stage] for stage in stages))
    result = profile(log, tmp_path)
    for row, times in zip(result.table("app-1/stages"), stages, strict=True):
        p95 = sorted(times)[-(-95 * len(times) // 100) - 1]
        want = min(times), int(statistics.median(times)), p95, max(times), 2 * p95
        got = cells(row, "taskMsMin", "taskMsMedian", "taskMsP95", "taskMsMax", "readRowsP95")
        assert got == tuple(map(str, want))
    every = [ms for stage in stages for ms in stage]
    longest = sorted(range(len(every)), key=lambda i: (-every[i], i))[:100]
    assert [int(row["taskId"]) for row in result.table("app-1/slowest_tasks")] == longest


def test_failed_tasks_count_as_work_but_not_in_quantiles(tmp_path):
    log = EventLog()
    log.job([task(100), task(900, reason=BOOM)], [task(5, reason=BOOM)], failure="aborted\n\tat x")
    result = profile(log, tmp_path)
    names = "status", "error", "failedTasks", "taskTimeMs", "wastedTimeMs", "taskMsMax", "sqlID"
    assert [cells(row, *names) for row in result.table("app-1/stages")] == [
        ("succeeded", "", "1", "1000", "900", "100", ""),
        ("failed", "aborted", "1", "5", "5", "", ""),
    ]
    assert result.table("app-1/slowest_tasks")[0]["endReason"] == "ExceptionFailure"


def test_a_later_attempt_repeats_what_was_lost(tmp_path):
    log = EventLog()
    log.stage(0, [task(100)] * 4)
    log.stage(0, [task(300)] * 2, attempt=1)
    rows = profile(log, tmp_path).table("app-1/stages")
    assert [cells(r, "repeatedTasks", "wastedTimeMs") for r in rows] == [("0", "0"), ("2", "600")]


def test_slots_follow_the_executors_and_the_cores_of_a_task(tmp_path):
    log = EventLog(properties={"spark.task.cpus": "2"})
    log.job([task(100)])
    log.add_executor(2, cores=9)
    log.job([task(100)])
    log.remove_executor(1, "Executor killed by driver.")
    log.job([task(100)])
    result = profile(log, tmp_path)
    assert [row["slots"] for row in result.table("app-1/stages")] == ["2", "6", "4"]
    assert cells(summary(result), "peakCores", "coreMsHeld", "coreMsUsed") == (13, 2600, 600)


def test_a_shared_stage_counts_once(tmp_path):
    log = EventLog()
    with log.query("first"):
        log.job([task(100, cpu_ns=600_000)], [task(100, cpu_ns=600_000)])
    with log.query("second"):
        log.job([task(7)])
        next(e for e in reversed(log.events) if "Stage IDs" in e)["Stage IDs"] = [0, 2]
    rows = profile(log, tmp_path).table("app-1/queries")
    assert [cells(row, "stages", "taskTimeMs", "cpuTimeMs") for row in rows] == [
        ("2", "200", "1"),
        ("1", "7", "0"),
    ]


PYTHON_ERROR = 'PythonException: Traceback (most recent call last):\n  File "a.py"\nKeyError: 3\n'
WRAPPED_ERROR = (
    "Exception thrown in awaitResult: \n\tat a\nCaused by: B\nCaused by: C: full\n\tat c"
)


@pytest.mark.parametrize(
    ("version", "error", "job_failure", "want"),
    [
        ("3.5.1", "", None, ("succeeded", "")),
        ("3.5.1", "no table\nat x", None, ("failed", "no table")),
        ("3.1.2", "", "Job aborted: boom", ("failed", "Job aborted: boom")),
        ("3.1.2", "", "Job 0 cancelled ", ("failed", "Job 0 cancelled")),
        ("3.5.1", "", "Job 0 cancelled ", ("succeeded", "")),
        ("3.5.1", WRAPPED_ERROR, None, ("failed", "C: full")),
        ("3.5.1", "no table\nCaused by: B", None, ("failed", "no table")),
        ("3.5.1", PYTHON_ERROR, None, ("failed", "PythonException: KeyError: 3")),
    ],
)
def test_status_of_the_last_query_and_the_outcome(tmp_path, version, error, job_failure, want):
    log = EventLog(version=version)
    with log.query("q", error=error):
        log.job([task(10)], failure=job_failure)
    result = profile(log, tmp_path)
    assert cells(result.row("app-1/queries"), "status", "error") == want
    assert summary(result)["outcome"] == want[0]


def test_unfinished_work_is_listed(tmp_path):
    log = EventLog()
    with log.query("q"):
        log.job([task(10)])
    del log.events[-3:]
    result = profile(log, tmp_path, end=False)
    for table in ("queries", "stages"):
        row = result.row(f"app-1/{table}")
        assert cells(row, "status", "durationMs", "tasks") == ("unfinished", "", "1")
    assert cells(summary(result), "outcome", "durationMs") == ("unfinished", 10)


def test_an_exit_code_fails_the_application(tmp_path):
    log = EventLog()
    log.add("ApplicationEnd", {"Timestamp": START + 5, "ExitCode": 13})
    assert summary(profile(log, tmp_path, end=False))["outcome"] == "failed"


@pytest.mark.parametrize(
    ("name", "properties", "queue", "interactive"),
    [
        ("etl", {"spark.master": "yarn", "spark.yarn.queue": "nightly"}, "nightly", False),
        ("etl", {"spark.master": "yarn"}, "default", False),
        ("PySparkShell", {"spark.kubernetes.namespace": "lab"}, "lab", True),
        ("mine", {"spark.repl.class.uri": "spark://driver/classes"}, None, True),
        ("Databricks Shell", {}, None, True),
        ("Databricks Shell", {"spark.databricks.clusterSource": "JOB"}, None, False),
    ],
)
def test_queue_and_interactive(tmp_path, name, properties, queue, interactive):
    app = summary(profile(EventLog(name=name, properties=properties), tmp_path))
    assert (app.get("queue"), bool(app["interactive"])) == (queue, interactive)


def test_rows_flow_through_the_plan(tmp_path):
    subquery = node("Subquery", node("Range", metrics=[metric(9, ROWS)]))
    scan = node("Scan parquet t", subquery, metrics=[metric(1, ROWS)])
    read_twice = [metric(2, "shuffle records written"), metric(3, "records read")]
    exchange = node("Exchange", node("Project", scan), metrics=read_twice)
    join = node(
        "SortMergeJoin", exchange, node("ReusedExchange", exchange), metrics=[metric(4, ROWS)]
    )
    log = EventLog()
    with log.query("q", node("CollectLimit", node("Filter", join, metrics=[metric(5, ROWS)]))):
        log.job([task(1, accums={1: 50, 2: 50, 9: 7})], [task(1, accums={3: 100, 4: 30})])
    rows = profile(log, tmp_path).table("app-1/operators")
    assert [cells(row, "nodeName", "parentID", "rowsIn", "rowsOut") for row in rows] == [
        ("CollectLimit", "", "0", ""),
        ("Filter", "0", "30", "0"),
        ("SortMergeJoin", "1", "100", "30"),
        ("Exchange", "2", "50", "50"),
        ("Project", "3", "50", "50"),
        ("Scan parquet t", "4", "", "50"),
        ("Subquery", "5", "7", "7"),
        ("Range", "6", "", "7"),
    ]


def test_operator_times_are_in_ms_and_clusters_are_shared(tmp_path):
    gpu_times = [metric(1, "op time", "nsTiming"), metric(2, "sort time", "nsTiming")]
    shuffle_times = [
        metric(3, "shuffle write time", "nsTiming"),
        metric(4, "fetch wait time", "timing"),
    ]
    sort_metrics = [metric(5, "sort time", "timing"), metric(6, "spill size", "size")]
    exchange = node("Exchange", node("GpuSort", metrics=gpu_times), metrics=shuffle_times)
    project = node("Project", node("Sort", node("InputAdapter", exchange), metrics=sort_metrics))
    plan = node("WholeStageCodegen (1)", project, metrics=[metric(7, "duration", "timing")])
    log = EventLog()
    with log.query("q", plan):
        updates = {1: 4_500_000, 2: 10**6, 3: 2_500_000, 4: 10, 5: 20, 6: 64, 7: 50}
        log.job([task(100, accums=updates)] * 2)
    rows = profile(log, tmp_path).table("app-1/operators")
    assert {r["nodeName"]: cells(r, "timeMs", "timeShared", "spillBytes") for r in rows} == {
        "WholeStageCodegen (1)": ("100", "true", ""),
        "Project": ("100", "true", ""),
        "Sort": ("40", "false", "128"),
        "Exchange": ("25", "false", ""),
        "GpuSort": ("9", "false", ""),
    }


def test_hosts_are_compared_on_the_same_stages(tmp_path):
    log = EventLog(executors=3)
    log.job([task(100, executor=1), task(200, executor=2)] * 8)
    log.job([task(5000, executor=1), task(5000, executor=1, reason=BOOM)])
    rows = profile(log, tmp_path).table("app-1/hosts")
    assert [cells(r, "host", "tasks", "failedTasks", "slowness", "excessMs") for r in rows] == [
        ("host-1", "10", "1", "0.5", "-800"),
        ("host-2", "8", "0", "2.0", "800"),
        ("host-3", "0", "0", "", ""),
    ]
