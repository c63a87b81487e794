"""Upstream's tables of figures, on logs whose right answers are plain to see."""

import random

from support.eventlog import EventLog, metric, node, task
from support.program import run

MIB = 1 << 20
ROWS = "number of output rows"


def profile(tmp_path, log, *options):
    return run(tmp_path / "out", *options, log.write(tmp_path / "log"))


def cells(row, *names):
    return [row[name] for name in names]


def test_attempts_pool_and_nanoseconds_are_summed_first(tmp_path):
    log = EventLog()
    with log.query("q"):
        log.job([task(100, cpu_ns=1_600_000)] * 4, [])
    log.stage(0, [task(1100, cpu_ns=0)], attempt=1)
    result = profile(tmp_path, log)
    wanted = ("numTasks", "duration_min", "duration_avg", "duration_max", "executorCPUTime_sum")
    for table, where in [("stage", {"stageId": 0}), ("job", {}), ("sql", {})]:
        row = result.row(f"app-1/{table}_level_aggregated_task_metrics", **where)
        assert cells(row, *wanted) == ["5", "100", "300.0", "1100", "6"]


def test_rows_come_longest_first_with_ties_by_id(tmp_path):
    log = EventLog()
    log.job([task(100)], [task(900)], [task(100)])
    rows = profile(tmp_path, log).table("app-1/stage_level_aggregated_task_metrics")
    assert [row["stageId"] for row in rows] == ["1", "0", "2"]


def test_an_accumulator_in_two_stages_has_its_own_total_in_each(tmp_path):
    log = EventLog()
    with log.query("q", node("Filter", metrics=[metric(1, ROWS)])):
        log.job(*([task(1, accums={1: n}) for n in stage] for stage in ([1, 2, 1000], [4, 7])))
    for event in log.events:
        if event["Event"].endswith("StageCompleted"):
            total = [1003, 1014][event["Stage Info"]["Stage ID"]]
            event["Stage Info"]["Accumulables"] = [{"ID": 1, "Name": ROWS, "Value": str(total)}]
    result = profile(tmp_path, log)
    figures = ("min", "median", "max", "total")
    by_stage = [cells(row, *figures) for row in result.table("app-1/stage_level_all_metrics")]
    assert by_stage == [["1", "2", "1000", "1003"], ["4", "5", "7", "11"]]
    overall = result.row("app-1/sql_plan_metrics_for_application")
    assert cells(overall, *figures, "stageIds") == ["1", "4", "1000", "1014", "0,1"]


def test_tasks_may_list_any_of_the_accumulators_in_any_order(tmp_path):
    ids, chance = [1, 2, 3, 10, 12, 2049, 4097], random.Random(1)  # three share their low bits
    orders = [chance.sample(ids, chance.randint(1, len(ids))) for _ in range(40)]
    updates = [{(n, "rows"): chance.randrange(1000) for n in order} for order in orders * 3]
    log = EventLog()
    log.job([task(1, accums=accums) for accums in updates])
    rows = profile(tmp_path, log).table("app-1/stage_level_all_metrics")
    assert {int(row["accumulatorId"]): int(row["total"]) for row in rows} == {
        n: sum(accums.get((n, "rows"), 0) for accums in updates) for n in ids
    }


def test_a_fraction_widens_the_values_before_it(tmp_path):
    log = EventLog()
    log.job([task(1, accums={(1, "score"): value}) for value in ("2", "7", "0.25")])
    row = profile(tmp_path, log).row("app-1/stage_level_all_metrics")
    assert cells(row, "min", "median", "max", "total") == ["0.25", "2.0", "7.0", "9.25"]


def test_nodes_are_numbered_as_in_sparks_ui(tmp_path):
    scan = node("Scan parquet", metrics=[metric(1, ROWS), metric(2, "size of files read", "size")])
    exchange = node("Exchange", node("WholeStageCodegen (1)", node("Filter", scan)))
    sides = [node("InputAdapter", side) for side in (exchange, node("ReusedExchange", exchange))]
    join = node("SortMergeJoin", *sides, metrics=[metric(3, ROWS)])
    log = EventLog()
    with log.query("q", node("Project")):
        log.replan(node("WholeStageCodegen (2)", join))
        log.driver_update({2: 4096})
        log.job([task(20, accums={1: 10})], [task(10, accums={3: 3})])
    result = profile(tmp_path, log)
    mapping = result.table("app-1/wholestagecodegen_mapping")
    assert [cells(row, "nodeID", "Child NodeID") for row in mapping] == [
        ["0", "1"],
        ["3", "4"],
        ["3", "5"],
    ]
    stages = [row["SQL Nodes(IDs)"] for row in result.table("app-1/sql_to_stage_information")]
    assert stages == ["Scan parquet(5)", "SortMergeJoin(1)"]
    assert result.row("app-1/sql_plan_metrics_for_application", accumulatorId=2)["total"] == "4096"


def test_photon_operators_and_metrics_stand_in_for_sparks(tmp_path):
    tag = "spark.databricks.clusterUsageTags."
    log = EventLog(properties={tag + "runtimeEngine": "PHOTON"})
    scan = node("PhotonScan parquet", metrics=[metric(1, "peak memory usage", "size")])
    with log.query("q", node("PhotonShuffleMapStage", scan)):
        log.job([task(10, accums={1: 500}), task(10, accums={1: 900})])
    result = profile(tmp_path, log)
    assert result.row("app-1/application_information")["sparkRuntime"] == "PHOTON"
    mapping = result.row("app-1/wholestagecodegen_mapping")
    assert cells(mapping, "SQL Node", "Child Node") == ["WholeStageCodegen", "Scan parquet"]
    stage = result.row("app-1/stage_level_aggregated_task_metrics")
    assert stage["peakExecutionMemory_max"] == "900"


def test_gpu_metrics_roll_up_weighted_by_tasks(tmp_path):
    def gpu_task(stage, clock, size):
        wait, peak = (10 * stage, "gpuSemaphoreWait"), (10 * stage + 1, "gpuMaxDeviceMemoryBytes")
        return task(10, accums={wait: clock, peak: f"1KB ({size} bytes)"})

    log = EventLog(properties={"spark.plugins": "com.nvidia.spark.SQLPlugin"})
    with log.query("q"):
        log.job([gpu_task(0, "00:00:01.000", 5)] * 3, [gpu_task(1, "00:00:05.000", 9)])
    result = profile(tmp_path, log, "--enable-diagnostic-views")
    for level in ("sql", "app"):
        rows = result.table(f"app-1/gpu_{level}_level_aggregated_task_metrics")
        assert [cells(row, "unit", "sum", "max", "avg") for row in rows] == [
            ["bytes", "", "9", ""],
            ["ms", "8000", "5000", "2000"],
        ]
    stage = result.row("app-1/stage_level_diagnostic_metrics", stageId=0)
    assert stage["gpuSemaphoreWaitTimeTotal"] == "3000"


def test_a_cpu_log_has_no_gpu_tables(tmp_path):
    log = EventLog()
    log.job([task(10, accums={(1, "rows"): 1})])
    assert not list(profile(tmp_path, log).root.glob("app-1/gpu_*"))


def test_the_skew_check_needs_both_the_ratio_and_the_floor(tmp_path):
    def stage(largest_mib, other_mib):
        return [task(1000, shuffle_bytes=mib * MIB) for mib in [largest_mib] + [other_mib] * 9]

    log = EventLog()
    log.job(stage(101, 1), stage(100, 1), stage(270, 70))
    row = profile(tmp_path, log).row("app-1/shuffle_skew_check")
    assert cells(row, "stageId", "taskShuffleReadMB", "avgShuffleReadMB") == ["0", "101.0", "11.0"]


def test_no_executor_counts_less_than_nothing(tmp_path):
    log = EventLog(executors=2, cores=4)
    log.now -= 5000
    log.remove_executor(2, "clock\nskew")
    log.now += 15_000
    result = profile(tmp_path, log)
    assert cells(
        result.row("app-1/application_information"), "totalCoreSeconds", "durationStr"
    ) == ["40", "10 s"]
    assert result.row("app-1/removed_executors")["reason"] == "clock\\nskew"


def test_the_report_has_its_sections_and_honours_the_row_limit(tmp_path):
    log = EventLog(properties={f"spark.p{n}": str(n) for n in range(5)})
    result = profile(tmp_path, log, "-n", "2", "--with-app-index")
    report = (result.root / "app-1/profile.log").read_text()
    assert [
        line[4] for line in report.splitlines() if line[:4] == "### " and line[5] == "."
    ] == list("ABC")
    assert "spark.p1" in report and "spark.p2" not in report and "2 of 5 rows" in report
    assert [row["appIndex"] for row in result.table("app-1/spark_properties")] == ["1"] * 5
