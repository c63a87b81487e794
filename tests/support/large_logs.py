"""Logs that are large in one way each, for the tests of the limits."""

import json

from support.eventlog import EventLog, exception, metric, node, task

ROWS = "number of output rows"


def with_plan(plan_json, **about):
    """For a plan that is too deep for Python's own JSON writer."""
    log = EventLog()
    with log.query("large", node("PLAN"), **about):
        log.job([task(10, accums={(1, ROWS): 5})])
    return log.text().replace(json.dumps(node("PLAN"), separators=(",", ":")), plan_json)


def nested(depth, name="Project"):
    opening = json.dumps({"nodeName": name, "simpleString": f"{name} [a#%d]", "children": []})
    return "".join(opening[:-2] % level for level in range(depth)) + "]}" * depth


def one_plan(*nodes, accums=None):
    log = EventLog()
    with log.query("q", node("Union", *nodes)):
        log.job([task(10, accums=accums)])
    return log


def wide_plan(count):
    scans = (node(f"Scan parquet t{n}", metrics=[metric(n, ROWS)]) for n in range(count))
    return one_plan(*(node("Exchange", s) for s in scans), accums=dict.fromkeys(range(count), 1))


def wide_cluster(count):
    members = (node("Filter", metrics=[metric(n, ROWS)]) for n in range(count))
    cluster = node("WholeStageCodegen (1)", node("Union", *members))
    return one_plan(cluster, accums=dict.fromkeys(range(count), 1))


def metrics_of_one_node(count):
    metrics = [metric(n, f"time {n}", "timing") for n in range(count)]
    return one_plan(node("Scan parquet t", metrics=metrics), accums=dict.fromkeys(range(count), 1))


def stages_of_one_query(count):
    log = EventLog()
    scans = (node("Scan parquet t", metrics=[metric(n, ROWS)]) for n in range(count))
    with log.query("q", node("Union", *scans)):
        log.job(*([task(10, accums={n: 1})] for n in range(count)))
    return log


def stages_of_one_node(count):
    log = EventLog()
    with log.query("q", node("Scan parquet t", metrics=[metric(1, ROWS)])):
        for _ in range(count):
            log.job([task(10, accums={1: 1})])
    return log


def queries_with_findings(count):
    log = EventLog()
    for number in range(count):
        with log.query("q", node("Sort", metrics=[metric(number, ROWS)])):
            log.job([task(90_000, disk_spill=1 << 33, gc_ms=50_000, accums={number: 1})])
        log.now += 90_000
    return log


def plan_versions(count):
    log = EventLog()
    with log.query("q"):
        for number in range(count):
            log.replan(node("Scan parquet t", metrics=[metric(1, "size of files read")]))
            log.driver_update({1: number})
    return log


def lost_executors(count):
    log = EventLog(executors=0)
    for number in range(count):
        log.add_executor(number, 1)
        log.job([task(10, reason={"Reason": "ExecutorLostFailure", "Executor ID": str(number)})])
        log.remove_executor(number, "Container killed for exceeding memory limits. Exit code 137")
    return log


def failures(count):
    log = EventLog()
    for number in range(count):
        log.job([task(10, reason=exception(f"Error{number}", "boom"))], failure=f"cause {number}")
    return log


def simultaneous_tasks(count):
    log = EventLog()
    log.job([task(10)])
    for number in range(count):
        end = log.task_end(task(1000 + number), number, 1, log.now)
        log.add("TaskEnd", {"Stage ID": 0, "Stage Attempt ID": 0} | end)
    return log


def hosts_of_one_stage(count):
    log = EventLog()
    log.job([task(10)])
    for number in range(count):
        log.add_executor(number, 1)
        end = log.task_end(task(9000 * (1 + number % 7)), number, number, log.now)
        log.add("TaskEnd", {"Stage ID": 0, "Stage Attempt ID": 0} | end)
    return log


def attempts_with_sparse_ids(count):
    log = EventLog()
    for number in range(count):
        log.stage(
            number // 10_000 << 40,
            [task(10, accums={(number << 40, "n"): 1})],
            attempt=number % 10_000,
        )
    return log


def runs_of_one_plan(count):
    """Each collect() of one DataFrame is a query, and they all share its accumulators."""
    log = EventLog()
    for _ in range(count):
        with log.query("q", node("Scan parquet t", metrics=[metric(1, ROWS), metric(2, "files")])):
            log.driver_update({2: 1})
            log.job([task(10, accums={1: 1})])
    return log


def properties(count):
    return EventLog(properties={f"spark.rapids.{n}": "password" * (n % 2) for n in range(count)})


def long_texts(count):
    text = "(a:struct<[,'\"-D x=" * count * 10
    about = dict.fromkeys(("Location", "ReadSchema", "PushedFilters"), text)
    names = ("BatchScan", "Execute InsertIntoHadoopFsRelationCommand", "AppendData", text)
    log = EventLog(name=text, properties={"spark.executor.extraJavaOptions": text})
    nodes = (node(name, text=f"{name} {text}", metadata=about) for name in names)
    with log.query(text, node("Union", *nodes), plan_text=text, error=text):
        log.job([task(10, reason=exception("Error", text))], failure=text)
    return log


MANY_OF = (
    wide_plan,
    wide_cluster,
    metrics_of_one_node,
    stages_of_one_query,
    stages_of_one_node,
    queries_with_findings,
    plan_versions,
    lost_executors,
    failures,
    simultaneous_tasks,
    hosts_of_one_stage,
    attempts_with_sparse_ids,
    runs_of_one_plan,
    properties,
    long_texts,
)
