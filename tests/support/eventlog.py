"""Builds small event logs with known figures.

log = EventLog("app-1", executors=2, cores=4)
with log.query("load", node("Scan parquet t", metrics=[metric(7, "number of output rows")])):
    log.job([task(100, input_bytes=10, accums={7: 5}), task(900)], [task(50)])  # two stages
log.write(tmp_path / "app-1")
"""

import json
from contextlib import contextmanager

SQL = "org.apache.spark.sql.execution.ui.SparkListener"
START = 1_700_000_000_000

# A keyword of task(): the object within "Task Metrics" (or None), and the key.
TASK_METRICS = {
    "run_ms": (None, "Executor Run Time"),
    "cpu_ns": (None, "Executor CPU Time"),
    "gc_ms": (None, "JVM GC Time"),
    "peak_memory": (None, "Peak Execution Memory"),
    "memory_spill": (None, "Memory Bytes Spilled"),
    "disk_spill": (None, "Disk Bytes Spilled"),
    "shuffle_bytes": ("Shuffle Read Metrics", "Local Bytes Read"),
    "shuffle_rows": ("Shuffle Read Metrics", "Total Records Read"),
    "fetch_wait_ms": ("Shuffle Read Metrics", "Fetch Wait Time"),
    "shuffle_write_bytes": ("Shuffle Write Metrics", "Shuffle Bytes Written"),
    "shuffle_write_rows": ("Shuffle Write Metrics", "Shuffle Records Written"),
    "shuffle_write_ns": ("Shuffle Write Metrics", "Shuffle Write Time"),
    "input_bytes": ("Input Metrics", "Bytes Read"),
    "input_rows": ("Input Metrics", "Records Read"),
    "output_bytes": ("Output Metrics", "Bytes Written"),
    "output_rows": ("Output Metrics", "Records Written"),
}


def task(ms, *, executor=None, reason=None, accums=None, heap=0, **metrics):
    """REASON is a "Task End Reason" object; ACCUMS maps an id, or (id, name), to its update."""
    assert metrics.keys() <= TASK_METRICS.keys()
    return {
        "ms": ms,
        "executor": executor,
        "reason": reason or {"Reason": "Success"},
        "accums": accums or {},
        "heap": heap,
        "metrics": {"run_ms": ms, **metrics},
    }


def exception(class_name, description):
    return {"Reason": "ExceptionFailure", "Class Name": class_name, "Description": description}


def metric(accumulator, name, kind="sum"):
    return {"name": name, "accumulatorId": accumulator, "metricType": kind}


def node(name, *children, text=None, metrics=(), metadata=None):
    return {
        "nodeName": name,
        "simpleString": text or name,
        "children": list(children),
        "metadata": metadata or {},
        "metrics": list(metrics),
    }


class EventLog:
    """Executor N is on host-N. `now` is the clock, which a test may move on."""

    def __init__(
        self,
        app_id="app-1",
        name="demo",
        *,
        start=START,
        attempt=None,
        user="etl",
        version="3.5.1",
        properties=None,
        executors=1,
        cores=4,
    ):
        self.events = []
        self.now = start
        self.slots = []
        self.metric_names = {}
        self.next_id = {"sql": 0, "job": 0, "stage": 0, "task": 0}
        self.sql_id = None
        self.add("LogStart", {"Spark Version": version})
        environment = {"Spark Properties": properties or {}, "System Properties": {}}
        self.add("EnvironmentUpdate", {**environment, "Classpath Entries": {}})
        about = {"App Name": name, "App ID": app_id, "Timestamp": start, "User": user}
        self.add("ApplicationStart", about | ({"App Attempt ID": str(attempt)} if attempt else {}))
        for number in range(1, executors + 1):
            self.add_executor(number, cores)

    def add(self, event, fields):
        name = event if "." in event else f"SparkListener{event}"
        self.events.append({"Event": name, **fields})

    def add_executor(self, number, cores=4):
        info = {"Host": f"host-{number}", "Total Cores": cores}
        who = {"Timestamp": self.now, "Executor ID": str(number)}
        self.add("ExecutorAdded", {**who, "Executor Info": info})
        self.slots += [number] * cores

    def remove_executor(self, number, reason):
        who = {"Timestamp": self.now, "Executor ID": str(number)}
        self.add("ExecutorRemoved", {**who, "Removed Reason": reason})
        self.slots = [slot for slot in self.slots if slot != number]

    def take_id(self, kind):
        self.next_id[kind] += 1
        return self.next_id[kind] - 1

    def add_plan(self, event, plan, fields):
        pending = [plan]
        while pending:
            current = pending.pop()
            self.metric_names |= {m["accumulatorId"]: m["name"] for m in current["metrics"]}
            pending += current["children"]
        self.add(SQL + event, {"executionId": self.sql_id, **fields, "sparkPlanInfo": plan})

    @contextmanager
    def query(self, description, plan=None, *, error="", plan_text=""):
        """The jobs added within belong to this SQL execution."""
        self.sql_id = self.take_id("sql")
        about = {"description": description, "physicalPlanDescription": plan_text}
        self.add_plan("SQLExecutionStart", plan or node("Project"), {**about, "time": self.now})
        yield self.sql_id
        end = {"executionId": self.sql_id, "time": self.now, "errorMessage": error}
        self.add(SQL + "SQLExecutionEnd", end)
        self.sql_id = None

    def replan(self, plan):
        self.add_plan("SQLAdaptiveExecutionUpdate", plan, {"physicalPlanDescription": ""})

    def driver_update(self, updates):
        pairs = [list(pair) for pair in updates.items()]
        self.add(SQL + "DriverAccumUpdates", {"executionId": self.sql_id, "accumUpdates": pairs})

    def job(self, *stages, failure=None):
        """Runs lists of tasks as stages, one after another. FAILURE fails the last and the job."""
        job_id, ids = self.take_id("job"), [self.take_id("stage") for _ in stages]
        link = {} if self.sql_id is None else {"spark.sql.execution.id": str(self.sql_id)}
        start = {"Job ID": job_id, "Submission Time": self.now, "Stage IDs": ids}
        self.add("JobStart", {**start, "Properties": link})
        for stage_id, tasks in zip(ids, stages, strict=True):
            self.stage(stage_id, tasks, failure=failure if stage_id == ids[-1] else None)
        failed = {"Result": "JobFailed", "Exception": {"Message": failure}}
        result = failed if failure else {"Result": "JobSucceeded"}
        self.add("JobEnd", {"Job ID": job_id, "Completion Time": self.now, "Job Result": result})

    def stage(self, stage_id, tasks, *, attempt=0, failure=None):
        """Each task takes the first free slot, of its executor if it names one."""
        key = {"Stage ID": stage_id, "Stage Attempt ID": attempt}
        info = {**key, "Stage Name": f"stage {stage_id}", "Number of Tasks": len(tasks)}
        info["Submission Time"] = self.now
        self.add("StageSubmitted", {"Stage Info": info})
        free = [self.now] * len(self.slots)
        for index, spec in enumerate(tasks):
            allowed = [i for i, on in enumerate(self.slots) if spec["executor"] in (None, on)]
            slot = min(allowed, key=free.__getitem__)
            self.add("TaskEnd", key | self.task_end(spec, index, self.slots[slot], free[slot]))
            free[slot] += spec["ms"]
        self.now = max(free, default=self.now)
        end = {"Completion Time": self.now} | ({"Failure Reason": failure} if failure else {})
        self.add("StageCompleted", {"Stage Info": info | end})

    def task_end(self, spec, index, executor, launch):
        metrics, accumulables = {}, []
        for keyword, value in spec["metrics"].items():
            group, key = TASK_METRICS[keyword]
            (metrics.setdefault(group, {}) if group else metrics)[key] = value
        for key, update in spec["accums"].items():
            number, name = key if isinstance(key, tuple) else (key, self.metric_names[key])
            accumulables.append({"ID": number, "Name": name, "Update": str(update)})
        reason = spec["reason"]["Reason"]
        info = {
            "Task ID": self.take_id("task"),
            "Index": index,
            "Attempt": 0,
            "Launch Time": launch,
            "Executor ID": str(executor),
            "Host": f"host-{executor}",
            "Finish Time": launch + spec["ms"],
            "Failed": reason not in ("Success", "TaskKilled"),
            "Killed": reason == "TaskKilled",
            "Accumulables": accumulables,
        }
        return {
            "Task Type": "ResultTask",
            "Task End Reason": spec["reason"],
            "Task Info": info,
            "Task Executor Metrics": {"JVMHeapMemory": spec["heap"]},
            "Task Metrics": metrics,
        }

    def text(self, *, end=True):
        last = [{"Event": "SparkListenerApplicationEnd", "Timestamp": self.now}] if end else []
        return "".join(json.dumps(e, separators=(",", ":")) + "\n" for e in self.events + last)

    def write(self, path, *, end=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.text(end=end))
        return path
