"""The Spark Connect tables."""

import json
import subprocess

from support.eventlog import EventLog
from support.program import ROOT, run

CONNECT = "org.apache.spark.sql.connect.service.SparkListenerConnect"
(RECORDED,) = (ROOT / "fixtures/connect").iterdir()  # by Spark 4.1, with two clients
STEPS = {"Started": "start", "Finished": "finish", "Closed": "close"}
STEPS |= {"Failed": "fail", "Canceled": "cancel"}


def test_the_rows_agree_with_a_real_logs_events(tmp_path):
    events = list(map(json.loads, subprocess.check_output(["zstd", "-dc", RECORDED]).splitlines()))
    result = run(tmp_path, "--connect-statements", "--combined", RECORDED)
    operations = result.table(f"{RECORDED.stem}/connect_operations")

    def named(name):
        return [event for event in events if event["Event"].endswith(name)]

    starts = sorted(named("OperationStarted"), key=lambda event: event["operationId"])
    for row, start in zip(operations, starts, strict=True):
        for key in "operationId", "sessionId", "userId", "jobTag":
            assert row[key] == start[key]
        for step, column in STEPS.items():
            own = [e for e in named(f"Operation{step}") if e["operationId"] == row["operationId"]]
            assert row[f"{column}Time"] == (str(own[-1]["eventTime"]) if own else "")
        tag = start["jobTag"]
        queries = [e["executionId"] for e in named("SQLExecutionStart") if tag in e["jobTags"]]
        jobs = [e["Job ID"] for e in named("JobStart") if tag in e["Properties"]["spark.job.tags"]]
        assert row["sqlIds"] == ";".join(map(str, queries))
        assert row["jobIds"] == ";".join(map(str, jobs))
        assert int(row["durationMs"]) == int(row["closeTime"]) - start["eventTime"]
        file = result.root / RECORDED.stem / "connect_statements" / row["statementFile"]
        assert file.read_text() == start["statementText"]
        assert (row["statementTruncated"] == "true") == ("[truncated" in start["statementText"])

    operations.sort(key=lambda row: row["startTime"])
    assert [(row["status"], row["jobIds"]) for row in operations] == [
        ("SUCCEEDED", "0;1"),
        ("FAILED", "2"),
        ("SUCCEEDED", ""),
        ("SUCCEEDED", "3"),
        ("CANCELED", "4"),
    ]
    assert "bad row" in operations[1]["errorMessage"]
    sessions = {row["userId"]: row for row in result.table("combined/connect_sessions")}
    assert {user: row["operationCount"] for user, row in sessions.items()} == {
        "etl": "2",
        "analyst": "3",
    }
    for closed in named("SessionClosed"):
        assert sessions[closed["userId"]]["endTime"] == str(closed["eventTime"])


def test_open_work_orphans_and_odd_ids(tmp_path):
    log = EventLog()
    log.add(CONNECT + "SessionStarted", {"sessionId": "s", "userId": "u", "eventTime": 1})
    log.add(CONNECT + "OperationClosed", {"operationId": "never started", "eventTime": 2})
    statement = 'options {\n  key: "password"\n  value: "s3cr3t"\n}\n'
    for name in "../a", ".._a":
        about = {"operationId": name, "sessionId": "s", "statementText": statement}
        log.add(CONNECT + "OperationStarted", about | {"eventTime": 3})
    path = log.write(tmp_path / "log")

    result = run(tmp_path / "out", "--connect-statements", path)
    assert result.row("app-1/connect_sessions")["durationMs"] == "-1"
    rows = result.table("app-1/connect_operations")
    assert [(row["status"], row["durationMs"]) for row in rows] == [("RUNNING", "-1")] * 2
    files = {p.name: p.read_text() for p in (result.root / "app-1/connect_statements").iterdir()}
    hidden = statement.replace("s3cr3t", "*********(redacted)")
    assert len(files) == 2 and files == {row["statementFile"]: hidden for row in rows}

    result = run(tmp_path / "out", path)
    assert not (result.root / "app-1/connect_statements").exists()
    assert {row["statementFile"] for row in result.table("app-1/connect_operations")} == {""}
