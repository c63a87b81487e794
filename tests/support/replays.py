"""Logs for the replay, whose jobs start at chosen times, and what it predicts from them."""

from support.eventlog import START, EventLog, task
from support.program import run


def cluster(cores, executors=1, **properties):
    """A keyword is a setting's name without "spark.", and with "_" for "."."""
    settings = {"spark." + name.replace("_", "."): value for name, value in properties.items()}
    return EventLog(executors=executors, cores=cores, properties=settings)


def tasks(count, ms, **metrics):
    """They read data, so that their number does not follow the cores."""
    return [task(ms, **({"input_bytes": 1000} | metrics)) for _ in range(count)]


def job_at(log, ms, *stages, pool=None, site=None):
    """A job that starts MS into the application, and must fit in the slots that are free then."""
    before, first, log.now = log.now, len(log.events), START + ms
    log.job(*stages)
    if pool:
        log.events[first]["Properties"]["spark.scheduler.pool"] = pool
    stage_ids = log.events[first]["Stage IDs"]
    for event in log.events[first:]:
        if info := event.get("Stage Info"):
            info["Stage Name"] = site or info["Stage Name"]
            info["Parent IDs"] = [n for n in stage_ids if n == info["Stage ID"] - 1]
    log.now = max(log.now, before)


def task_infos(log):
    return [event["Task Info"] for event in log.events if "Task Info" in event]


def profile(tmp_path, log, *options, end=True):
    return run(tmp_path / "out", "--combined", *options, log.write(tmp_path / "log", end=end))


def predict(tmp_path, log, *sizes):
    """The time in ms on each of SIZES, which ascend."""
    result = profile(tmp_path, log, "--what-if-cores", ",".join(map(str, sizes)))
    return [int(row["durationMs"]) for row in result.table("app-1/what_if")]


def answers(tmp_path, log, *options, end=True):
    return profile(tmp_path, log, *options, end=end).row("combined/fleet_summary")
