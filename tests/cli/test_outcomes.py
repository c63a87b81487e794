"""How an application ended, the root cause of its failure, and the advice for it."""

import json

import pytest

from support.eventlog import SQL, EventLog, exception, node, task
from support.program import run
from support.streams import Stream

LOST = "Lost task 0.3 in stage 0.0 (TID 3) (host-1 executor 1): "
ABORTED = "Job aborted due to stage failure: Task 0 failed 4 times, most recent failure: " + LOST
FRAME = "\n\tat demo.Job.run(Job.scala:20)"
TRACEBACK = 'Traceback (most recent call last):\n  File "job.py", line 3, in f\n    g(x)\n'
SHUT_DOWN = "Job 1 cancelled because SparkContext was shut down"
YARN = {"spark.master": "yarn"}


class Verdict:
    def __init__(self, folder, log, *options, end=True):
        self.run = run(folder / "out", "--combined", *options, log.write(folder / "log", end=end))
        self.app = self.run.row("combined/fleet_summary")
        self.findings = self.run.table("app-1/findings")
        self.kinds = [row["finding"] for row in self.findings]
        self.statuses = [row["status"] for row in self.run.table("app-1/queries")]


def failing_query(error, **options):
    log = EventLog(**options)
    with log.query("load", error=error):
        log.now += 1000
    return log


def failing_task(trace, *, message=None, **options):
    log = EventLog(**options)
    reason = exception("ignored", "ignored") | {"Full Stack Trace": trace}
    message = message or ABORTED + trace
    with log.query("load", error=message):
        log.job([task(400, reason=reason)] * 4, failure=message)
    return log


def nest(log, root, error="", failure=None):
    """Adds an execution of one job within the open execution ROOT."""
    with log.query("nested", error=error):
        log.events[-1]["rootExecutionId"] = root
        log.job([task(1000, reason=failure and exception("a.BError", "b"))], failure=failure)
    log.sql_id = root


@pytest.mark.parametrize(
    ("message", "error_class", "error"),
    [
        (
            "[DIVIDE_BY_ZERO] No. SQLSTATE: 1\n== SQL ==",
            "DIVIDE_BY_ZERO",
            "[DIVIDE_BY_ZERO] No. SQLSTATE: 1",
        ),
        (ABORTED + "a.SparkException: [A_B.C_D] Bad." + FRAME, "A_B.C_D", "[A_B.C_D] Bad."),
        (
            f"a.XException: x{FRAME}\nCaused by: b.Y: y{FRAME}\nCaused by: c.Z: z{FRAME}",
            "c.Z",
            "c.Z: z",
        ),
        ("a.XException: b.YError: y" + FRAME, "b.YError", "b.YError: y"),
        (ABORTED + "demo.BadRow: row 7" + FRAME, "demo.BadRow", "demo.BadRow: row 7"),
        (
            ABORTED + "java.lang.NullPointerException" + FRAME,
            "java.lang.NullPointerException",
            "java.lang.NullPointerException",
        ),
        (
            f"a.XException: x{FRAME}\n\tSuppressed: b.YError: [NOT_THIS] y",
            "a.XException",
            "a.XException: x",
        ),
        (
            "a.XException: [ERROR] in col: [A_1",
            "a.XException",
            "a.XException: [ERROR] in col: [A_1",
        ),
        (
            f"{ABORTED}a.PythonException: {TRACEBACK}KeyError: 'k'\n{FRAME}",
            "KeyError",
            "KeyError: 'k'",
        ),
        (
            f"a.XException: {TRACEBACK}py4j.JavaError: o1.save\n: b.YError: y",
            "b.YError",
            "b.YError: y",
        ),
        (
            f"[TASK_WRITE_FAILED] W.{FRAME}\nCaused by: a.B: [CAST_OVERFLOW] C.",
            "CAST_OVERFLOW",
            "[CAST_OVERFLOW] C.",
        ),
        (
            f"[TASK_WRITE_FAILED] W.{FRAME}\nCaused by: a.B: full",
            "TASK_WRITE_FAILED",
            "[TASK_WRITE_FAILED] W. Caused by: a.B: full",
        ),
        ("[STREAM_FAILED] Query x: a.BException: b", "a.BException", "a.BException: b"),
        (
            ABORTED + "ExecutorLostFailure (executor 1)\na.BException: b",
            "ExecutorLostFailure",
            "ExecutorLostFailure (executor 1)",
        ),
        ("Job aborted: too large", "org.apache.spark.SparkException", "Job aborted: too large"),
        ("No words that name a class.\nMore.", "", "No words that name a class."),
        (
            json.dumps({"errorClass": "A_B", "messageParameters": {"k": "v"}}, indent=2),
            "A_B",
            "[A_B] k=v",
        ),
        (
            json.dumps({"errorClass": "a.BError", "messageParameters": {"message": "b"}}),
            "a.BError",
            "a.BError: b",
        ),
    ],
)
def test_root_cause(tmp_path, message, error_class, error):
    verdict = Verdict(tmp_path, failing_query(message))
    assert (verdict.app["errorClass"], verdict.app["error"]) == (error_class, error)
    assert (verdict.app["outcome"], verdict.kinds) == ("failed", ["failure"])
    assert error.rstrip(".") in verdict.findings[0]["evidence"]


def test_a_bare_condition_gets_its_cause_from_the_task(tmp_path):
    bare = "[FAILED_READ_FILE.NO_HINT] Cannot read a.parquet."
    trace = f"a.SparkException: {bare}{FRAME}\nCaused by: a.B: a.parquet is not a Parquet file"
    verdict = Verdict(tmp_path, failing_task(trace, message=bare, version="4.0.0"))
    assert verdict.app["error"] == f"{bare} Caused by: a.B: a.parquet is not a Parquet file"
    [finding] = verdict.findings
    assert (finding["finding"], finding["sqlID"], finding["stageId"]) == ("failure", "0", "0")
    assert "damaged" in finding["advice"]


@pytest.mark.parametrize(("error", "more"), [("a.B: [A_B] c", []), ("a.BError: b", ["retries"])])
def test_long_tries_count_only_if_one_might_have_worked(tmp_path, error, more):
    log = EventLog()
    log.job([task(9000, reason=exception("a.B", "c"))] * 4, failure=ABORTED + error)
    verdict = Verdict(tmp_path, log)
    assert verdict.kinds == ["failure", *more]
    assert [row["severity"] for row in verdict.findings].count("critical") == 1


def root_fails_after_nested():
    log = EventLog()
    with log.query("write", error="java.io.IOException: no commit") as root:
        nest(log, root)
    return log


def root_catches_nested():
    log = EventLog()
    with log.query("write") as root:
        nest(log, root, error=ABORTED + "a.BError: b", failure=ABORTED + "a.BError: b")
    return log


def after_failed_job(*, runs_job):
    log = failing_task("a.BError: b")
    with log.query("next"):
        log.now += 10
        if runs_job:
            log.job([task(10)])
    return log


def side_by_side(other_ends_after_ms):
    """Job 0 fails at 10 s, while job 1, which started later, succeeds."""
    log = EventLog()
    start = log.now
    log.job([task(10_000, reason=exception("a.BError", "b"))], failure=ABORTED + "a.BError: b")
    log.now = start + 1000
    log.job([task(9000 + other_ends_after_ms)])
    log.now = max(log.now, start + 10_000)
    return log


def job_outlives_query(by_ms, plan=None):
    """On Spark 3.3, the query's only job is cancelled at shutdown."""
    log = EventLog(version="3.3.2")
    with log.query("join", plan):
        log.job([task(1000)], failure=SHUT_DOWN)
    log.events[-2]["Completion Time"] += by_ms
    log.now += by_ms
    return log


def adaptive(final):
    empty = node("LocalTableScan", text="LocalTableScan <empty>, [id#1]")
    return node("AdaptiveSparkPlan", empty, text=f"AdaptiveSparkPlan isFinalPlan={final}")


def interrupted(name, reason="Job 0 cancelled part of cancelled job group g"):
    log = EventLog(name=name)
    log.job([task(1000)], failure=reason)
    return log


def stream_ends(exception=None, *, batch_error="", then=None):
    log = EventLog()
    stream = Stream(log)
    with stream.query():
        log.job([task(100)])
    stream.batch(100, 10)
    with stream.query(batch_error):
        log.now += 50
    stream.end(exception)
    if then == "restart":
        Stream(log, run="run-2").batch(100, 10)
    elif then == "other stream":
        other = Stream(log, "refunds", run="run-2")
        with other.query():
            log.job([task(60_000)])
        other.end()
    elif then == "batch work":
        with log.query("catch up"):
            log.job([task(100)])
    return log


def session_stays(ms):
    log = failing_task("a.BError: b", name="livy-session-7")
    log.now += ms
    return log


def served(event=None, **options):
    log = failing_task("a.BError: b", **options)
    if event:
        log.add(event, {"sessionId": "s", "userId": "u", "eventTime": log.now})
    return log


CONNECT = "org.apache.spark.sql.connect.service.SparkListenerConnectSessionStarted"
THRIFT = "org.apache.spark.sql.hive.thriftserver.ui.SparkListenerThriftServerSessionCreated"
OUTCOMES = {
    "root fails after nested": (root_fails_after_nested, "failed"),
    "root catches nested": (root_catches_nested, "succeeded"),
    "a job follows the failure": (lambda: after_failed_job(runs_job=True), "succeeded"),
    "only tidying follows": (lambda: after_failed_job(runs_job=False), "failed"),
    "a later job ended first": (lambda: side_by_side(-1000), "failed"),
    "a job ends in the shutdown": (lambda: side_by_side(5000), "failed"),
    "a job carries on": (lambda: side_by_side(5001), "succeeded"),
    "killed in a query": (lambda: job_outlives_query(1000), "failed"),
    "abandoned for long": (lambda: job_outlives_query(1001), "succeeded"),
    "abandoned by the plan": (lambda: job_outlives_query(20, adaptive("true")), "succeeded"),
    "killed before the plan": (lambda: job_outlives_query(20, adaptive("false")), "failed"),
    "batch is cancelled": (lambda: interrupted("etl"), "failed"),
    "shell is interrupted": (lambda: interrupted("Spark shell"), "succeeded"),
    "shell is killed": (lambda: interrupted("Spark shell", SHUT_DOWN), "failed"),
    "session ends with it": (lambda: session_stays(60_000), "failed"),
    "session outlives it": (lambda: session_stays(60_001), "succeeded"),
    "stop cancels a job": (
        lambda: stream_ends("a.B: Job 1 cancelled part of cancelled job group g"),
        "succeeded",
    ),
    "stream dies": (lambda: stream_ends("a.BError: b"), "failed"),
    "stream is stopped": (lambda: stream_ends(batch_error="a.WriteAborted: x"), "succeeded"),
    "stream loses its context": (lambda: stream_ends(f"a.B: {SHUT_DOWN}"), "succeeded"),
    "stream restarts": (lambda: stream_ends("a.BError: b", then="restart"), "succeeded"),
    "one of two dies": (lambda: stream_ends("a.BError: b", then="other stream"), "failed"),
    "batch work follows": (lambda: stream_ends("a.BError: b", then="batch work"), "succeeded"),
    "connect server": (lambda: served(CONNECT), "succeeded"),
    "thrift server": (lambda: served(THRIFT), "succeeded"),
    "own connect": (lambda: served(CONNECT, properties={"spark.api.mode": "connect"}), "failed"),
}


@pytest.mark.parametrize("case", OUTCOMES)
def test_outcome(tmp_path, case):
    make, outcome = OUTCOMES[case]
    verdict = Verdict(tmp_path, make())
    failed = outcome == "failed"
    assert verdict.app["outcome"] == outcome
    assert (bool(verdict.app["errorClass"]), "failure" in verdict.kinds) == (failed, failed)


def test_a_stopped_streams_last_batch_did_not_fail(tmp_path):
    verdict = Verdict(tmp_path, stream_ends(batch_error="java.lang.InterruptedException\n"))
    assert verdict.statuses == ["succeeded", "unfinished"]


@pytest.mark.parametrize(
    ("code", "advice"),
    [(13, "driver's log"), (11, "removed_executors"), (52, "driver.memory"), (124, "timeout")],
)
def test_an_exit_code_alone_is_a_failure(tmp_path, code, advice):
    log = EventLog(version="4.0.0")
    log.job([task(1000)])
    log.add("ApplicationEnd", {"Timestamp": log.now, "ExitCode": code})
    verdict = Verdict(tmp_path, log, end=False)
    assert (verdict.app["error"], verdict.kinds) == (
        f"The driver ended with exit code {code}",
        ["failure"],
    )
    assert advice in verdict.findings[0]["advice"]


def test_a_query_that_fails_in_planning_needs_no_plan(tmp_path):
    log = EventLog()
    log.add(SQL + "SQLExecutionStart", {"executionId": 0, "description": "x", "time": log.now})
    end = {"executionId": 0, "time": log.now, "errorMessage": "[PATH_NOT_FOUND] No s3://b/k."}
    log.add(SQL + "SQLExecutionEnd", end)
    [finding] = Verdict(tmp_path, log).findings
    assert finding["evidence"].startswith("Query 0 (x) failed in the driver: [PATH_NOT_FOUND]")
    assert finding["advice"].startswith("Check the path")


@pytest.mark.parametrize(
    ("trace", "version", "advice"),
    [
        ("a.B: [DIVIDE_BY_ZERO] No.", "3.5.1", "try_divide()"),
        ("a.B: [CANNOT_PARSE_TIMESTAMP] No.", "3.5.1", "try_to_timestamp()"),
        ("a.B: [CANNOT_PARSE_TIMESTAMP] No.", "3.4.1", "spark.task.maxFailures (now 4"),
        ("a.B: [CAST_INVALID_INPUT] 'Access Denied' is no INT.", "3.5.1", "try_cast()"),
        ("a.B: Kryo serialization failed: Buffer overflow.", "2.4.8", "buffer.max (now 64m"),
        ("a.B: [FAILED_EXECUTE_UDF] f\nCaused by: a.NoClassDefFoundError: c", "3.5.1", "--jars"),
        (f"a.PythonException: {TRACEBACK}ModuleNotFoundError: pandas", "3.5.1", "--py-files"),
        ("java.io.IOException: Connection reset", "3.5.1", "cluster. Only if it comes and goes"),
        ("java.io.IOException: No space left on device", "3.5.1", "larger disks"),
        ("a.FetchFailedException: Failed to connect to host-2", "3.5.1", "shuffle data was gone"),
    ],
)
def test_advice_for_an_error(tmp_path, trace, version, advice):
    [finding] = Verdict(tmp_path, failing_task(trace, version=version, properties=YARN)).findings
    assert finding["finding"] == "failure"
    assert advice in finding["advice"]


@pytest.mark.parametrize(
    ("task_type", "retried"), [("ShuffleMapTask", True), ("ResultTask", False)]
)
def test_a_barrier_stage_is_tried_again_whole_or_not_at_all(tmp_path, task_type, retried):
    log = failing_task("a.BError: b", properties=YARN)
    for event in log.events:
        event["Task Type"] = task_type
        event.get("Stage Info", {})["RDD Info"] = [{"Barrier": True}]
    advice = Verdict(tmp_path, log).findings[0]["advice"]
    assert "maxFailures" not in advice and ("maxConsecutiveAttempts" in advice) == retried


OOM = "java.lang.OutOfMemoryError: "
OFF_HEAP = {"spark.memory.offHeap.enabled": "true", "spark.memory.offHeap.size": "2g"}
NO_ROOM = "org.apache.spark.memory.SparkOutOfMemoryError: [UNABLE_TO_ACQUIRE_MEMORY] Got 0."
NO_PYTHON_ROOM = f"a.PythonException: {TRACEBACK}MemoryError"


@pytest.mark.parametrize(
    ("trace", "settings", "pool", "advised", "tuned"),
    [
        (OOM + "Java heap space", {}, "heap", "spark.executor.memory (", "executor.memory"),
        (NO_ROOM, {}, "heap", "spark.executor.memory (", "executor.memory"),
        (NO_ROOM, OFF_HEAP, "Spark's off-heap", "offHeap.size (now 2g)", "memory.offHeap.size"),
        (
            "a.CometNativeException: Resources exhausted: x",
            OFF_HEAP,
            "Spark's off-heap",
            "offHeap.size",
            "memory.offHeap.size",
        ),
        (
            "a.GlutenException: Error Code: MEM_CAP_EXCEEDED",
            OFF_HEAP,
            "Spark's off-heap",
            "offHeap.size",
            "memory.offHeap.size",
        ),
        (OOM + "Metaspace", {}, "Metaspace", "MaxMetaspaceSize in spark.executor.extraJava", None),
        (
            OOM + "unable to create new native thread",
            {},
            "room for threads",
            "memoryOverhead",
            "executor.memoryOverhead",
        ),
        (
            OOM + "Direct buffer memory",
            {},
            "overhead",
            "MaxDirectMemorySize",
            "executor.memoryOverhead",
        ),
        (OOM + "Requested array size exceeds VM limit", {}, "room in one array", "2 GiB", None),
        (NO_PYTHON_ROOM, {}, "overhead", "memoryOverhead", "executor.memoryOverhead"),
        (
            NO_PYTHON_ROOM,
            {"spark.executor.pyspark.memory": "1g"},
            "Python's",
            "pyspark.memory",
            "executor.pyspark.memory",
        ),
        ("torch.OutOfMemoryError: CUDA out of memory.", {}, "GPU", "gpu.amount", None),
    ],
)
def test_pool_of_memory(tmp_path, trace, settings, pool, advised, tuned):
    verdict = Verdict(tmp_path, failing_task(trace, properties=YARN | settings), "--auto-tuner")
    [finding] = verdict.findings
    assert f"4 of 4 tasks ran out of {pool}" in finding["evidence"]
    assert advised in finding["advice"]
    assert ("spark.executor.memory (" in finding["advice"]) == (pool == "heap")
    conf = verdict.run.root / "app-1/recommended.conf"
    lines = conf.read_text().splitlines() if conf.exists() else []
    changed = [line.split("=")[0] for line in lines if line.startswith("spark.")]
    assert changed == ([f"spark.{tuned}"] if tuned else [])


@pytest.mark.parametrize(
    ("log", "advised"),
    [
        (lambda: failing_query(OOM + "Java heap space"), "spark.driver.memory ("),
        (lambda: failing_query(OOM + "Metaspace"), "spark.driver.extraJavaOptions"),
        (lambda: stream_ends(OOM + "GC overhead limit exceeded"), "spark.driver.memory ("),
    ],
)
def test_the_driver_runs_out(tmp_path, log, advised):
    [finding] = Verdict(tmp_path, log()).findings
    assert finding["evidence"].startswith("The driver ran out of")
    assert advised in finding["advice"]


def test_a_root_that_repeats_its_tasks_oom_does_not_blame_the_driver(tmp_path):
    log, message = EventLog(), ABORTED + OOM + "Java heap space"
    with log.query("write", error=message) as root:
        with log.query("nested", error=message):
            log.events[-1]["rootExecutionId"] = root
            full = exception("java.lang.OutOfMemoryError", "Java heap space")
            log.job([task(1000, reason=full)], failure=message)
        log.sql_id = root
    [finding] = Verdict(tmp_path, log).findings
    assert finding["evidence"].startswith("1 of 1 tasks ran out of heap")


def test_the_second_report_of_a_loss_may_give_its_cause(tmp_path):
    log = EventLog(executors=2, properties=YARN)
    log.job([task(1000)] * 8)
    log.remove_executor(2, "Remote RPC client disassociated.")
    log.remove_executor(2, "The API gave the following brief reason: OOMKilled")
    log.job([task(1000)] * 4)
    assert sorted(Verdict(tmp_path, log).kinds) == ["executor_loss", "oom"]


def test_yarns_launch_command_is_no_oom(tmp_path):
    log = EventLog(executors=2, properties=YARN)
    log.job([task(1000)] * 8)
    log.remove_executor(2, "Exit status: 134. java -XX:OnOutOfMemoryError='kill %p' Backend")
    log.job([task(1000)] * 4)
    assert Verdict(tmp_path, log).kinds == ["executor_loss"]


@pytest.mark.parametrize(("end", "status"), [(True, "succeeded"), (False, "unfinished")])
def test_a_query_that_only_its_jobs_name_ends_with_the_application(tmp_path, end, status):
    log = EventLog(version="1.6.1")
    with log.query("q"):
        log.job([task(1000)])
    log.events = [event for event in log.events if "SQLExecution" not in event["Event"]]
    result = run(tmp_path / "out", log.write(tmp_path / "log", end=end))
    assert result.row("app-1/queries")["status"] == status
