"""The replay orders work as Spark and the driver's threads would. Times are worked out by hand."""

import random
import re
import subprocess

import pytest

from support.eventlog import START, exception, metric, node, task
from support.program import LOGS, run
from support.replays import cluster, job_at, predict, task_infos, tasks


def test_tasks_run_in_waves_and_the_driver_keeps_its_time(tmp_path):
    log = cluster(4)
    job_at(log, 3000, tasks(8, 1000), tasks(3, 2000))
    job_at(log, 12000, tasks(4, 500))
    log.now += 700
    driver = 3000 + 5000 + 700
    assert predict(tmp_path, log, 1, 2, 4, 8) == [driver + ms for ms in (16000, 9000, 4500, 3500)]


def test_a_late_straggler_stays_late(tmp_path):
    log = cluster(8)
    job_at(log, 0, tasks(4, 1000) + tasks(1, 9000))
    assert predict(tmp_path, log, 2, 8) == [11000, 9000]


def test_independent_stages_of_a_job_share_the_slots(tmp_path):
    log = cluster(8)
    log.add("JobStart", {"Job ID": 0, "Submission Time": START, "Stage IDs": [0, 1, 2]})
    for stage_id, ms, work in [
        (0, 0, tasks(3, 1000)),
        (1, 0, tasks(1, 5000)),
        (2, 5000, [task(9)]),
    ]:
        log.now = START + ms
        log.stage(stage_id, work)
    log.events[-1]["Stage Info"]["Parent IDs"] = [0, 1]
    log.add("JobEnd", {"Job ID": 0, "Completion Time": log.now})
    assert predict(tmp_path, log, 1, 2, 4) == [8009, 6009, 5009]


def test_a_task_takes_its_cpus(tmp_path):
    log = cluster(8, task_cpus="2")
    job_at(log, 0, tasks(4, 1000))
    assert predict(tmp_path, log, 2, 5, 8) == [4000, 2000, 1000]


def test_a_retry_follows_its_failure(tmp_path):
    log = cluster(1)
    job_at(log, 0, [task(3000, reason=exception("E", "no")), *tasks(2, 1000)])
    task_infos(log)[1] |= {"Index": 0, "Attempt": 1}
    assert predict(tmp_path, log, 1, 8) == [5000, 4000]


def test_a_slot_is_free_before_the_driver_has_read_the_result(tmp_path):
    log = cluster(1)
    job_at(log, 0, tasks(100, 10))
    for info in task_infos(log):
        info["Finish Time"] += 3
    log.now += 3
    log.events[-2]["Stage Info"]["Completion Time"] = log.events[-1]["Completion Time"] = log.now
    assert predict(tmp_path, log, 1, 10) == [1003, 103]


@pytest.mark.parametrize(("mode", "expected"), [("FIFO", 14000), ("FAIR", 12000)])
def test_pools_share_the_slots_only_when_fair(tmp_path, mode, expected):
    log = cluster(16, scheduler_mode=mode)
    job_at(log, 0, tasks(6, 1000), pool="wide")
    job_at(log, 10, tasks(1, 1000), pool="thin")
    job_at(log, 1010, tasks(1, 10000), pool="thin")
    assert predict(tmp_path, log, 2) == [expected]


@pytest.mark.parametrize(("name", "expected"), [("a", 2000 + 10000), ("z", 6000 + 10000)])
def test_the_name_breaks_a_tie_between_pools(tmp_path, name, expected):
    log = cluster(16, scheduler_mode="FAIR")
    job_at(log, 0, tasks(5, 1000), pool="m")
    job_at(log, 10, tasks(1, 1000), pool=name)
    job_at(log, 11010, tasks(1, 0), pool=name)
    assert predict(tmp_path, log, 1) == [expected]


def two_threads(pools=(None, None), site=None):
    """On 8 cores the narrow thread ends last, at 5 s; on 2 the wide one does, at 8 s."""
    log = cluster(8)
    job_at(log, 0, tasks(1, 5000), pool=pools[0], site=site)
    job_at(log, 0, tasks(6, 1000) + tasks(1, 3000), pool=pools[1], site=site)
    return log


def test_work_after_the_threads_waits_for_them_all(tmp_path):
    for pools in [(None, None), ("a", "b")]:
        log = two_threads(pools)
        job_at(log, 5000, tasks(1, 2000))
        assert predict(tmp_path, log, 2) == [8000 + 2000]


@pytest.mark.parametrize("sign", [{"pool": "a"}, {"site": "save at load.py:7"}])
def test_the_last_thread_does_not_wait_for_the_others(tmp_path, sign):
    log = two_threads(("a", "b") if "pool" in sign else (None, None), sign.get("site"))
    job_at(log, 5000, tasks(1, 2000), **sign)
    assert predict(tmp_path, log, 2) == [8000]


@pytest.mark.parametrize(("pause", "expected"), [(1000, 8000 + 1000), (1001, 8000)])
def test_a_thread_that_goes_on_as_another_ends_was_waiting_for_it(tmp_path, pause, expected):
    log = cluster(8)
    job_at(log, 0, tasks(1, 1000), pool="main")
    job_at(log, 0, tasks(7, 2000), pool="side")
    job_at(log, 2000 + pause, tasks(1, 0), pool="main")
    assert predict(tmp_path, log, 2) == [expected]


@pytest.mark.parametrize(("distance", "expected"), [(250, 2000 + 250 + 9000), (251, 13251)])
def test_work_that_starts_with_other_work_is_a_new_thread(tmp_path, distance, expected):
    log = cluster(2)
    job_at(log, 0, tasks(1, 0))  # its thread is never heard of again
    log.events[-1]["Completion Time"] += 1
    job_at(log, 0, [task(2000, executor=1, input_bytes=1) for _ in range(4)], pool="a")
    job_at(log, 4000, tasks(1, 1000), pool="a")
    job_at(log, 4000 + distance, tasks(1, 9000))
    assert predict(tmp_path, log, 8) == [expected]


def test_a_command_waits_for_the_queries_that_it_runs(tmp_path):
    log = cluster(2)
    with log.query("merge") as outer:
        job_at(log, 0, tasks(1, 1000))
        with log.query("find the files"):
            job_at(log, 1000, tasks(8, 1000))
        log.sql_id = outer
        job_at(log, 5000, tasks(1, 1000))
    assert predict(tmp_path, log, 1, 8) == [10000, 3000]


def test_the_plan_tells_which_job_reads_which(tmp_path):
    """The join reads two broadcasts, while a third branch of the query is still running."""

    def operator(name, accumulator, *children):
        return node(name, *children, metrics=[metric(accumulator, "number of output rows")])

    sides = [node("BroadcastExchange", operator("Filter", n)) for n in (1, 2)]
    log = cluster(4)
    with log.query("q", node("Union", operator("Join", 4, *sides), operator("Filter", 3))):
        job_at(log, 0, tasks(1, 3000, accums={1: 1}))
        job_at(log, 0, [task(2000, accums={2: 1}, input_bytes=1) for _ in range(8)])
        job_at(log, 0, tasks(1, 4500, accums={3: 1}))
        job_at(log, 4000, tasks(1, 5000, accums={4: 1}))
    assert predict(tmp_path, log, 16) == [3000 + 5000]


def test_executors_of_a_fixed_cluster_arrive_by_the_clock(tmp_path):
    log = cluster(2, executors=0)
    log.now = START + 5000
    log.add_executor(1, 2)
    job_at(log, 5000, tasks(4, 1000))
    log.now = START + 7000
    log.add_executor(2, 2)
    job_at(log, 7000, tasks(8, 1000))
    # On 8 cores: 4 run the first job until 6 s and half the second until 7 s, when 4 more come.
    assert predict(tmp_path, log, 2, 4, 8) == [11000, 9000, 8000]


def test_dynamic_allocation_follows_the_work(tmp_path):
    log = cluster(2, dynamicAllocation_enabled="true")
    job_at(log, 0, tasks(4, 1000))
    log.add_executor(2, 2)
    job_at(log, 2000, tasks(8, 1000))
    log.remove_executor(2, "idle")
    job_at(log, 4000, tasks(4, 1000))
    assert predict(tmp_path, log, 2, 4, 8) == [8000, 6000, 3000]


def scrambled(text, chance):
    """Some of the times, ids and counts that order the work are moved a little, or absurd."""

    def move(match):
        absurd = chance.choice([0, -1, 1, 2**31, 2**63 - 1, 1 - 2**63])
        value = int(match[2]) + chance.randint(-3000, 3000) if chance.random() < 0.7 else absurd
        return f"{match[1]}{value}" if chance.random() < 0.04 else match[0]

    keys = 'Time|Timestamp|"time|Total Cores|Index|"Attempt|Bytes Read|Records Read'
    return re.sub(rf'((?:{keys})":)(\d+)', move, text)


def test_scrambled_logs_get_a_reason_or_answers_that_agree(tmp_path):
    chance = random.Random(7)
    (tmp_path / "in").mkdir()
    for number, path in enumerate(sorted(LOGS.glob("night-*/*")) * 4):
        text = subprocess.check_output(["zstd", "-dcf", path], text=True)
        text = scrambled(text.replace('"App ID":"', f'"App ID":"{number}-'), chance)
        (tmp_path / "in" / str(number)).write_text(text)
    result = run(tmp_path / "out", "--combined", "--what-if-cores", "1,1000000", tmp_path / "in")
    apps = result.table("combined/fleet_summary")
    answered = [app for app in apps if not app["noSizingReason"]]
    assert 0 < len(answered) < len(apps)
    for app in answered:
        assert 1 <= int(app["fewestCores"]) <= int(app["peakCores"])
        assert int(app["coreMsSaved"]) >= 0
        path = result.table(f"{app['appId']}/critical_path")
        assert sum(int(part["shortestMs"]) for part in path) == int(app["shortestMs"])
