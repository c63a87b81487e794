"""How events are read: any spelling of the same JSON, damage, gaps and limits."""

import json
import os
import platform
import resource
import subprocess

import pytest

from support.eventlog import SQL, EventLog, exception, metric, node, task
from support.program import LOGS, read_tree, run

ALL_TABLES = ["--enable-diagnostic-views", "--output-sql-ids-aligned", "--print-plans"]
REAL_LOGS = [next(LOGS.glob(pattern)) for pattern in ("faults/*", "spark4/*/events_*", "stream/*")]


def variants():
    if platform.machine() != "x86_64":
        return ["portable"]
    with open("/proc/cpuinfo") as cpu:
        return ["portable", "sse2"] + ["avx2"] * ("avx2" in cpu.read())


def profile_text(tmp_path, name, text, *options, **how):
    """Always through one path, so that outputs can be compared."""
    (tmp_path / "log").write_bytes(text if isinstance(text, bytes) else text.encode())
    return run(tmp_path / name, *options, tmp_path / "log", **how)


def description(result):
    return result.row("profiling_status")["Description"]


def reversed_keys(value):
    if isinstance(value, dict):
        return {key: reversed_keys(value[key]) for key in reversed(value)}
    return [reversed_keys(item) for item in value] if isinstance(value, list) else value


def test_every_scanner_gives_the_same_bytes(tmp_path):
    trees = [
        read_tree(run(tmp_path / v, *ALL_TABLES, LOGS, env=os.environ | {"SPARKPROF_SIMD": v}).root)
        for v in ["", *variants()]
    ]
    assert len(trees[0]) > 300
    assert all(tree == trees[0] for tree in trees)


def test_an_unknown_scanner_is_named(tmp_path):
    result = run(tmp_path, LOGS / "faults", expect=1, env=os.environ | {"SPARKPROF_SIMD": "mmx"})
    assert "SPARKPROF_SIMD=mmx" in result.stderr


@pytest.mark.parametrize("log", REAL_LOGS, ids=lambda log: log.name)
def test_key_order_spacing_and_escapes_change_nothing(tmp_path, log):
    text = subprocess.run(["zstd", "-dc", log], capture_output=True, check=True).stdout
    events = [reversed_keys(json.loads(line)) for line in text.splitlines()]
    spaced = "".join(f" {json.dumps(e, separators=(' , ', ' : '))}\r\n\n" for e in events)
    rewritten = spaced.replace('"Stage ID"', '"Stage\\u0020ID"')
    want, got = (
        read_tree(
            next(profile_text(tmp_path, name, form, *ALL_TABLES).root.glob("*/profile.log")).parent
        )
        for name, form in [("plain", text), ("rewritten", rewritten)]
    )
    assert got == want


def test_a_damaged_line_is_counted_and_changes_nothing(tmp_path):
    log = EventLog()
    log.job([task(100, accums={(7, "rows"): 5}), task(300)])
    lines = log.text().splitlines()
    at = next(i for i, line in enumerate(lines) if "TaskEnd" in line)
    damaged = [lines[at][:cut] for cut in range(1, len(lines[at]), 7)]
    damaged += [lines[at] + lines[at], lines[at].replace('"Task ID":0', '"Task ID":"zero"')]
    result = profile_text(tmp_path, "out", "\n".join(lines[:at] + damaged + lines[at:]))
    assert (
        description(result) == f"skipped {len(damaged)} malformed lines, the first at line {at + 1}"
    )
    assert result.row("app-1/stage_level_aggregated_task_metrics")["numTasks"] == "2"
    assert result.row("app-1/stage_level_all_metrics")["total"] == "5"


def test_a_cut_last_line_is_incomplete_rather_than_malformed(tmp_path):
    result = profile_text(tmp_path, "out", EventLog().text()[:-10])
    assert description(result).startswith("incomplete:")
    assert "malformed" not in description(result)


def test_other_programs_json_is_no_event_log(tmp_path):
    result = profile_text(tmp_path, "out", '{"Event":"click","Timestamp":1}\n', expect=1)
    assert description(result) == "not a Spark event log"


def test_tasks_count_when_their_stage_and_executor_events_were_dropped(tmp_path):
    log = EventLog()
    log.job([task(100), task(300)])
    log.events = [e for e in log.events if "Stage Info" not in e and "Executor Info" not in e]
    result = profile_text(tmp_path, "out", log.text())
    stage = result.row("app-1/stage_level_aggregated_task_metrics")
    assert (stage["numTasks"], stage["duration_sum"], stage["Duration"]) == ("2", "400", "null")
    assert result.table("app-1/executor_information") == []


def test_bad_text_becomes_replacement_characters(tmp_path):
    text = EventLog(name="NAME").text().encode().replace(b"NAME", b"a\xffb\\ud83dc\\u0000")
    result = profile_text(tmp_path, "out", text)
    assert result.row("app-1/application_information")["appName"] == "a\ufffdb\ufffdc\ufffd"


def test_no_control_character_reaches_the_text_report(tmp_path):
    result = profile_text(tmp_path, "out", EventLog(name="a\x1b[31m").text())
    report = (result.root / "app-1/profile.log").read_text()
    assert "a [31m" in report and "\x1b" not in report


def test_an_overflowing_sum_is_reported(tmp_path):
    log = EventLog()
    log.job([task(10, input_bytes=2**62) for _ in range(3)])
    result = profile_text(tmp_path, "out", log.text())
    assert "overflowed" in description(result)
    assert result.row("app-1/stages")["inputBytes"] == str(2**63 - 1)


def deep_plan_log(depth):
    log = EventLog()
    with log.query("deep", node("PLAN")):
        log.job([task(10)])
    opening = '{"nodeName":"Project","simpleString":"Project","children":['
    plan = json.dumps(node("PLAN"), separators=(",", ":"))
    return log.text().replace(plan, opening * depth + "]}" * depth)


def shrink_stack():
    resource.setrlimit(
        resource.RLIMIT_STACK, (1 << 19, resource.getrlimit(resource.RLIMIT_STACK)[1])
    )


def test_a_plan_at_the_depth_limit_is_profiled_whatever_the_stack_limit(tmp_path):
    options = ["--html", "--generate-dot", "--print-plan-graph", *ALL_TABLES]
    result = profile_text(tmp_path, "out", deep_plan_log(5000), *options, preexec_fn=shrink_stack)
    assert len(result.table("app-1/operators")) == 5000


@pytest.mark.parametrize("depth", [5001, 200_000])
def test_a_deeper_plan_is_refused_by_the_limits_name(tmp_path, depth):
    (tmp_path / "deep").write_text(deep_plan_log(depth))
    result = run(tmp_path / "out", tmp_path / "deep", LOGS / "faults", expect=3)
    assert "plan depth limit" in result.row("profiling_status", Status="FAILURE")["Description"]


def test_settings_that_queries_change_are_kept_and_redacted(tmp_path):
    log = EventLog(properties={"spark.a": "1"})
    with log.query("q"):
        log.events[-1]["modifiedConfigs"] = {"spark.a": "2", "spark.b": "x?token=made-up"}
    assert log.events[-2]["Event"] == SQL + "SQLExecutionStart"
    rows = profile_text(tmp_path, "out", log.text()).table("app-1/spark_properties")
    assert [r["propertyValue"] for r in rows] == ["2", "*********(redacted)"]


FRAME = {"Declaring Class": "a.B", "Method Name": "run", "File Name": "B.java", "Line Number": 3}


@pytest.mark.parametrize(
    ("reason", "status", "message"),
    [
        (
            exception("a.Bad", "no") | {"Stack Trace": [FRAME]},
            "FAILED",
            "a.Bad: no\\n        a.B.run(B.java:3)",
        ),
        (
            exception("a.Bad", "no") | {"Full Stack Trace": "a.Bad\n\tat x"},
            "FAILED",
            "a.Bad\\n\\tat x",
        ),
        ({"Reason": "TaskKilled", "Kill Reason": "\x1b[0m"}, "KILLED", "TaskKilled (\x1b[0m)"),
        ({"Reason": "TaskResultLost"}, "FAILED", "TaskResultLost (result lost from block manager)"),
        (
            {"Reason": "ExecutorLostFailure", "Executor ID": "2", "Exit Caused By App": False},
            "FAILED",
            "ExecutorLostFailure (executor 2 exited unrelated to the running tasks)",
        ),
    ],
)
def test_end_reasons_read_as_in_sparks_ui(tmp_path, reason, status, message):
    log = EventLog()
    log.job([task(10, reason=reason), task(10)])
    row = profile_text(tmp_path, "out", log.text()).row("app-1/failed_tasks")
    assert (row["taskStatus"], row["failureReason"]) == (status, message)


def test_old_metric_names_get_todays(tmp_path):
    log = EventLog(version="2.4.0")
    with log.query("q", node("Sort", metrics=[metric(1, "sort time total (min, med, max)")])):
        log.job([task(10, accums={1: 4})])
    result = profile_text(tmp_path, "out", log.text())
    assert result.row("app-1/sql_plan_metrics_for_application")["name"] == "sort time"
    assert result.row("app-1/stage_level_all_metrics")["name"] == "sort time"


def test_two_applications_in_one_file_are_pointed_out(tmp_path):
    (tmp_path / "log").write_text(EventLog("app-1").text() + EventLog("app-2").text())
    told = run(tmp_path / "out", tmp_path / "log").row("profiling_status")["Description"]
    assert "also holds app-1" in told


def test_a_log_saved_as_a_json_array_is_told_so(tmp_path):
    (tmp_path / "log").write_text("[\n" + EventLog().text().replace("\n", ",") + "\n]")
    assert "one object to a line" in run(tmp_path / "out", tmp_path / "log", expect=1).stderr
