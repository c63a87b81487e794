"""A small log that has a little of everything: each kind of event, failure and finding."""

from support.eventlog import EventLog, exception, metric, node, task

SETTINGS = {
    "spark.master": "yarn",
    "spark.executor.memory": "8g",
    "spark.executor.cores": "2",
    "spark.executor.instances": "2",
    "spark.sql.shuffle.partitions": "200",
    "spark.sql.files.maxPartitionBytes": "134217728",
}
GPU_METRICS = {
    (20, "gpuSemaphoreWait"): "00:00:40.000",
    (21, "gpuRetryCount"): 3,
    (22, "gpuRetryBlockTime"): "00:00:09.000",
    (23, "gpuMaxTaskFootprint"): 1 << 30,
    (24, "gpuSpillToHostBytes"): 1 << 31,
}
ROWS = "number of output rows"


def busy_plan(prefix):
    files = [metric(1, ROWS), metric(2, "number of files read"), metric(3, "size of files read")]
    about = {
        "Format": "Parquet",
        "Location": "InMemoryFileIndex[/t]",
        "ReadSchema": "struct<a:int>",
    }
    scan = node(f"{prefix}Scan parquet t", metadata=about, metrics=files)
    exchange = node(f"{prefix}Exchange", scan, metrics=[metric(4, "data size", "size")])
    join = node("SortMergeJoin", exchange, node("ReusedExchange", exchange))
    join["metrics"] = [metric(5, ROWS)]
    fused = node("WholeStageCodegen (1)", join, metrics=[metric(6, "duration", "timing")])
    command = "Execute InsertIntoHadoopFsRelationCommand"
    return node(command, fused, text=f"{command} file:/w/db.db/t, false, Parquet, Overwrite, [a]")


def busy_log(app_id="app-1", *, gpu=False, slowness=1, **about):
    plugin = {"spark.plugins": "com.nvidia.spark.SQLPlugin"} if gpu else {}
    log = EventLog(app_id, properties=SETTINGS | plugin, executors=2, cores=2, **about)
    manager = {"Executor ID": "1", "Host": "host-1", "Port": 7}
    memory = {"Maximum Memory": 1 << 32, "Timestamp": log.now}
    log.add("BlockManagerAdded", {"Block Manager ID": manager, **memory})
    read = {"input_bytes": 1 << 28, "shuffle_write_bytes": 1 << 27, "cpu_ns": 10**9}
    heavy = {"shuffle_bytes": 1 << 33, "disk_spill": 1 << 33, "gc_ms": 40_000, "heap": 1 << 30}
    accums = {5: 10**9, 6: 50_000} | (GPU_METRICS if gpu else {})
    with log.query("load", busy_plan("Gpu" * gpu), plan_text="== Physical Plan ==\nScan (1)"):
        log.replan(busy_plan("Gpu" * gpu))
        log.driver_update({2: 90_000, 3: 1 << 29})
        log.job(
            [task(4000, accums={1: 100, 4: 1 << 27}, **read)] * 2,
            [task(90_000 * slowness, accums=accums, **heavy), *[task(900, shuffle_bytes=9)] * 2],
        )
    log.now += 120_000
    lost = {"Reason": "ExecutorLostFailure", "Executor ID": "2", "Exit Caused By App": True}
    out_of_memory = exception("java.lang.OutOfMemoryError", "Java heap space")
    log.job([task(9000, reason=lost), task(9000, reason=out_of_memory)], failure="aborted")
    log.remove_executor(2, "Container killed by YARN for exceeding memory limits. Exit code 137")
    return log
