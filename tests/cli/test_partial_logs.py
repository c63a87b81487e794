"""Nothing is found from what a log does not show, or shows twice."""

import pytest

from support.eventlog import EventLog, exception, metric, node, task
from support.program import run

MINUTE = 60_000
ROWS = "number of output rows"


def verdict(tmp_path, source):
    """The application's row, and the kinds of its findings."""
    result = run(tmp_path / "out", "--combined", source)
    kinds = {row["finding"] for row in result.table("app-1/findings")}
    return result.row("combined/fleet_summary"), kinds


def profile(tmp_path, log):
    return run(tmp_path / "out", "--combined", log.write(tmp_path / "log"))


def three_busy_jobs(pause_ms=0, **options):
    """Gives the log, and where each job's events begin."""
    log, starts = EventLog(**options), []
    for minutes in (1, 20, 1):
        starts.append(len(log.events))
        log.job([task(minutes * MINUTE)] * 4)
        log.now += pause_ms
    return log, starts


def without(log, event):
    log.events = [e for e in log.events if e["Event"] != f"SparkListener{event}"]
    return log


@pytest.mark.parametrize(
    ("first", "last", "gaps"),
    [
        ("events_2_a.compact", "events_3_a", "compacted"),
        ("events_1_a", "events_3_a", "missing_parts"),
    ],
)
def test_a_rolling_log_without_its_middle(tmp_path, first, last, gaps):
    log, starts = three_busy_jobs()
    lines = log.text().splitlines(keepends=True)
    folder = tmp_path / "eventlog_v2_a"
    folder.mkdir()
    (folder / first).write_text("".join(lines[: starts[1]]))
    (folder / last).write_text("".join(lines[starts[2] :]))
    app, kinds = verdict(tmp_path, folder)
    assert (app["logGaps"], kinds) == (gaps, set())


@pytest.mark.parametrize(("pause_ms", "found"), [(0, set()), (30 * MINUTE, {"driver_gap"})])
def test_a_dropped_job_hides_only_its_own_time(tmp_path, pause_ms, found):
    log, starts = three_busy_jobs(pause_ms)
    del log.events[starts[1] : starts[2]]
    app, kinds = verdict(tmp_path, log.write(tmp_path / "log"))
    assert (app["logGaps"], kinds) == ("missing_events", found)


def test_a_job_without_tasks_may_go_unlogged(tmp_path):
    log = EventLog()
    log.take_id("job")
    log.now += 30 * MINUTE
    log.job([task(MINUTE)] * 4)
    app, kinds = verdict(tmp_path, log.write(tmp_path / "log"))
    assert app["logGaps"] == "" and "driver_gap" in kinds


@pytest.mark.parametrize(("cores", "idle"), [(4, False), (16, True)])
def test_dropped_tasks_may_have_used_their_slots_but_no_more(tmp_path, cores, idle):
    log = without(three_busy_jobs(cores=cores)[0], "TaskEnd")
    app, kinds = verdict(tmp_path, log.write(tmp_path / "log"))
    assert (app["logGaps"], "idle_cores" in kinds) == ("missing_events", idle)


def test_tasks_that_still_run_are_not_idle(tmp_path):
    log = EventLog()
    log.job([task(20 * MINUTE)] * 4)
    del log.events[-5:]  # all that follows the end of the first task
    app, kinds = verdict(tmp_path, log.write(tmp_path / "log", end=False))
    assert (app["logGaps"], app["outcome"], kinds) == ("", "unfinished", set())


def test_shutdown_after_a_job_whose_end_was_dropped_is_no_loss(tmp_path):
    log = EventLog(executors=2)
    log.job([task(1000)] * 8)
    log.events.pop()
    log.job([task(1000)] * 8)
    log.remove_executor(2, "Worker shutting down")
    assert verdict(tmp_path, log.write(tmp_path / "log"))[1] == set()


def test_an_executor_goes_once_and_a_pending_pod_never_came(tmp_path):
    log = EventLog(executors=2)
    log.job([task(1000)] * 8)
    log.remove_executor(2, "Executor killed by driver.")
    log.job([task(5000)] * 4)
    for number in (2, 3):
        log.remove_executor(number, "deleted by a user or the framework")
    log.job([task(1000)] * 4)
    app, kinds = verdict(tmp_path, log.write(tmp_path / "log"))
    assert (int(app["coreMsHeld"]), kinds) == (4 * (7000 + 1000), set())


def test_a_dstream_waits_for_its_batches(tmp_path):
    log = EventLog(cores=1)
    for _ in range(50):
        log.job([task(10)])
    log.now += 5 * MINUTE
    log.job([task(1000)])
    start = next(e for e in reversed(log.events) if e["Event"] == "SparkListenerJobStart")
    start["Properties"] = {"spark.streaming.internal.batchTime": "1"}
    app, kinds = verdict(tmp_path, log.write(tmp_path / "log"))
    assert (app["kind"], kinds) == ("stream", set())


def test_a_fraction_of_a_core(tmp_path):
    log = EventLog(properties={"spark.task.cpus": "0.25"})
    log.job([task(1000)] * 4)
    result = profile(tmp_path, log)
    assert result.row("app-1/stages")["slots"] == "16"
    assert result.row("combined/fleet_summary")["coreMsUsed"] == "1000"


@pytest.mark.parametrize(("own_executor", "slots"), [(False, ["12", "6"]), (True, ["8", "2"])])
def test_a_stage_runs_on_the_executors_of_its_profile(tmp_path, own_executor, slots):
    log = EventLog(executors=3)
    if own_executor:
        log.events[-1]["Executor Info"]["Resource Profile Id"] = 1
    wish = {"Resource Profile Id": 1, "Task Resource Requests": {"cpus": {"Amount": 2.0}}}
    log.add("ResourceProfileAdded", wish)
    log.job([task(1000)], [task(1000)])
    log.events[-2]["Stage Info"]["Resource Profile Id"] = 1
    result = profile(tmp_path, log)
    assert [row["slots"] for row in result.table("app-1/stages")] == slots
    assert result.row("combined/fleet_summary")["coreMsUsed"] == "3000"


def test_a_failed_barrier_attempt_wastes_all_its_tasks_once(tmp_path):
    log = EventLog()
    broken = [task(1000, reason=exception("a.BError", "b")), task(2000), task(4000)]
    log.stage(0, broken, failure="Stage failed because barrier task ResultTask(0, 0) finished")
    log.stage(0, [task(1000)] * 3, attempt=1)
    assert [r["wastedTimeMs"] for r in profile(tmp_path, log).table("app-1/stages")] == [
        "7000",
        "0",
    ]


def rows_out(result, name):
    return [r["rowsOut"] for r in result.table("app-1/operators") if r["nodeName"] == name]


def test_a_cache_is_filled_in_one_query(tmp_path):
    log = EventLog()
    for own, accums in ((2, {1: 50, 2: 50}), (3, {3: 50})):
        cached = node("Range", metrics=[metric(1, ROWS)])
        with log.query("q", node("InMemoryTableScan", cached, metrics=[metric(own, ROWS)])):
            log.job([task(1000, accums=accums)])
    result = profile(tmp_path, log)
    assert rows_out(result, "Range") == ["50", ""]
    assert rows_out(result, "InMemoryTableScan") == ["50", "50"]


def test_each_action_on_a_data_frame_has_its_own_rows(tmp_path):
    log = EventLog()
    for rows in (50, 7):
        with log.query("q", node("Range", metrics=[metric(1, ROWS)])):
            log.job([task(1000, accums={1: rows})])
    assert rows_out(profile(tmp_path, log), "Range") == ["50", "7"]


def test_a_plan_that_runs_in_a_nested_execution_keeps_its_rows(tmp_path):
    log = EventLog()
    with log.query("outer", node("Range", metrics=[metric(1, ROWS)])) as outer:
        with log.query("inner", node("Scan ExistingRDD")):
            log.job([task(1000, accums={1: 50})])
        log.sql_id = outer
    assert rows_out(profile(tmp_path, log), "Range") == ["50"]


@pytest.mark.parametrize(("partitioning", "rows"), [("range", "50"), ("hash", "100")])
def test_a_sorts_sample_adds_no_rows(tmp_path, partitioning, rows):
    log = EventLog()
    source = node("Range", metrics=[metric(1, ROWS)])
    with log.query("q", node("Exchange", source, text=f"Exchange {partitioning}partitioning(id)")):
        log.job([task(1000, accums={1: 50})])
        log.job([task(1000, accums={1: 50})])
        log.events[-3]["Task Type"] = "ShuffleMapTask"
    assert rows_out(profile(tmp_path, log), "Range") == [rows]


@pytest.mark.parametrize("version", ["3.1.2", "3.5.1"])
def test_a_querys_settings_stay_with_it(tmp_path, version):
    """Spark 3.3 logs them with the query, and earlier releases with its jobs."""
    name = "spark.sql.files.maxPartitionBytes"
    log = EventLog(version=version, properties={name: "1g", "spark.master": "yarn"})
    spilling = task(20_000, input_bytes=1 << 30, disk_spill=1 << 30)
    for changed in ({name: "2g", "spark.master": "local"}, {}):
        first = len(log.events)
        with log.query("q"):
            log.job([spilling] * 4)
        if version == "3.1.2":
            log.events[first + 1]["Properties"] |= changed
        else:
            log.events[first]["modifiedConfigs"] = changed
    result = profile(tmp_path, log)
    for sql_id, value in ((0, "2g"), (1, "1g")):
        advice = result.row("app-1/findings", finding="spill", sqlID=sql_id)["advice"]
        assert f"{name} (now {value})" in advice and "spark.executor.memory" in advice
    listed = result.row("app-1/spark_properties", propertyName=name)["propertyValue"]
    assert listed == ("1g" if version == "3.1.2" else "2g")
