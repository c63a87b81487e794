"""Whatever happens to a worker, to the scheduler or to the disk, the output stays sound."""

import gzip
import os
import random
import resource
import shutil
import signal
import socket
import time
from contextlib import suppress

import pytest

from support.eventlog import EventLog
from support.program import read_store, read_table, read_tree, run
from support.sweep import (
    PROFILE,
    folders,
    is_running,
    started,
    statuses,
    wait_for,
    workers_of,
    write_fleet,
    write_log,
)


@pytest.fixture
def hung(tmp_path):
    """A sweep that has published app-1, and whose one worker waits for standard input."""
    with started(tmp_path / "out", "-j1", write_log(tmp_path / "log", "app-1"), "-") as process:
        wait_for(lambda: list((tmp_path / "out" / PROFILE).glob("app-*")))
        yield process


def the_failure(tmp_path):
    rows = read_table(tmp_path / "out" / PROFILE / "profiling_status.csv")
    assert sorted(row["Status"] for row in rows) == ["FAILURE", "SUCCESS"]
    assert not list((tmp_path / "out" / PROFILE).glob(".*"))
    return next(row["Description"] for row in rows if row["Status"] == "FAILURE")


def test_a_dead_worker_costs_one_row(tmp_path, hung):
    os.kill(workers_of(hung)[0], signal.SIGKILL)
    assert hung.wait(60) == 3
    assert "signal 9" in the_failure(tmp_path)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_workers_and_the_status_is_written(tmp_path, hung, number):
    (worker,) = workers_of(hung)
    hung.send_signal(number)
    assert hung.wait(60) == 128 + number
    assert not is_running(worker)
    assert f"signal {number:d}" in the_failure(tmp_path)


def test_a_signal_during_the_listing_does_not_leave_last_night_s_status(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    earlier = run(tmp_path / "out", write_log(tmp_path / "log", "app-1"))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        host = f"127.0.0.1:{silent.getsockname()[1]}"
        with (
            started(tmp_path / "out", f"http://me:hush@{host}/logs") as process,
            silent.accept()[0],
        ):
            process.terminate()
            assert process.wait(60) == 128 + signal.SIGTERM
    row = earlier.row("profiling_status")
    assert (row["Event Log"], row["Status"]) == (f"http://{host}/logs", "FAILURE")


def test_a_killed_sweep_takes_its_workers_along_and_keeps_its_progress(tmp_path, hung):
    (worker,) = workers_of(hung)
    wait_for(lambda: read_store(tmp_path / "out" / PROFILE / "facts.db")["logs"])
    hung.kill()
    wait_for(lambda: not is_running(worker))
    hung.wait()
    assert "1 unchanged" in run(tmp_path / "out", "--incremental", tmp_path / "log").stdout


def test_a_killed_sweep_with_other_options_does_not_fool_incremental(tmp_path):
    log, out = write_log(tmp_path / "log", "app-1"), tmp_path / "out"
    root = run(out, log).root
    before = read_tree(root)
    with started(out, "-n0", log, "-"):
        wait_for(lambda: (root / "app-1/profile.log").read_bytes() != before["app-1/profile.log"])
    assert read_tree(run(out, "--incremental", log).root) == before


def test_a_second_sweep_is_refused(tmp_path, hung):
    result = run(tmp_path / "out", write_log(tmp_path / "other", "app-2"), expect=1)
    assert f"another sparkprof (process {hung.pid})" in result.stderr
    hung.stdin.write(EventLog("app-3").text().encode())
    hung.stdin.close()
    assert hung.wait(60) == 0 and folders(result) == ["app-1", "app-3"]


@pytest.mark.parametrize("option", ["--log-timeout", "--timeout"])
def test_a_time_limit_fails_the_log_that_hangs(tmp_path, option):
    with started(tmp_path / "out", option, "0.2", "-") as process:
        assert process.wait(60) == (3 if option == "--timeout" else 1)
    (row,) = read_table(tmp_path / "out" / PROFILE / "profiling_status.csv")
    assert row["Status"] == "FAILURE" and f"({option})" in row["Description"]


def test_a_worker_that_passes_its_memory_limit_is_replaced(tmp_path):
    log = EventLog("app-huge")
    with log.query("q", plan_text="x" * (100 << 20)):
        pass
    (tmp_path / "huge").write_bytes(gzip.compress(log.text().encode(), 1))
    logs = [tmp_path / "huge", write_log(tmp_path / "small", "app-1")]
    result = run(tmp_path / "out", "-j1", "--print-plans", "--worker-memory=90M", *logs, expect=3)
    assert "--worker-memory" in the_failure(tmp_path)
    assert folders(result) == ["app-1"]


def test_a_full_disk_is_exit_1_and_leaves_earlier_results(tmp_path):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    logs = [write_log(tmp_path / f"log-{n}", f"app-{n}") for n in (1, 2)]
    first = run(tmp_path / "out", *logs)
    before = read_tree(first.root)
    result = run(tmp_path / "out", "-j1", "-e", *logs, expect=1, preexec_fn=fill_disk)
    assert "cannot write" in result.stderr and set(statuses(result).values()) == {"FAILURE"}
    after = read_tree(result.root)
    assert after.keys() == before.keys()
    assert all(after[name] == before[name] for name in before if name.startswith("app-"))


def test_fifty_kills_each_followed_by_a_rerun_end_in_the_undisturbed_bytes(tmp_path):
    logs, out = write_fleet(tmp_path / "logs"), tmp_path / "out"
    sweep = ["-j2", "--combined", logs]
    earlier = run(tmp_path / "earlier", "-n1", logs / "retried-1", logs / "copy-a").root
    began = time.monotonic()
    undisturbed = run(tmp_path / "undisturbed", *sweep)
    duration, expected = time.monotonic() - began, read_tree(undisturbed.root)
    chance = random.Random(5)
    disturbed = 0
    for kill in range(50):
        if chance.random() < 0.5:
            shutil.copytree(earlier, out / PROFILE)
        with started(out, *sweep) as process:
            time.sleep(chance.random() * duration)
            victims = workers_of(process)[:1] if kill % 2 else []
            for victim in victims or [process.pid]:
                with suppress(ProcessLookupError):
                    os.kill(victim, signal.SIGKILL)
            disturbed += process.wait(60) != 0
        for folder in (out / PROFILE).glob("app-*"):
            assert {"summary.json", "profile.log", "stages.csv"} < set(os.listdir(folder))
        result = run(out, *(["--incremental"] if chance.random() < 0.7 else []), *sweep)
        assert read_tree(result.root) == expected, f"kill {kill}"
        assert folders(result) == folders(undisturbed)
        shutil.rmtree(out)
    assert disturbed
