"""Naming and publishing, --incremental, the filters, and shards."""

import ctypes
import itertools
import os
import shutil
import time

import pytest

from support.program import read_tree, run, without_fingerprints
from support.sweep import folders, opened, statuses, write_fleet, write_log


def source_of(result, folder):
    return result.row(f"{folder}/application_log_path_mapping")["eventLogPath"].rpartition("/")[2]


def test_the_output_is_the_same_with_1_2_and_8_workers(tmp_path):
    logs = write_fleet(tmp_path / "logs")
    runs = [run(tmp_path / str(jobs), "--combined", "-j", jobs, logs) for jobs in (1, 2, 8)]
    assert read_tree(runs[0].root) == read_tree(runs[1].root) == read_tree(runs[2].root)
    assert folders(runs[0]) == [
        *("app-0", "app-1", "app-2", "app-c"),
        *("app-r", "app-r_attempt1", "app-r_attempt2", "combined"),
    ]
    skipped = [name for name, status in statuses(runs[0]).items() if status == "SKIPPED"]
    assert skipped == ["copy-a", "copy-c", "notes"]
    assert source_of(runs[0], "app-c") == "copy-b"


def test_the_largest_log_goes_first(tmp_path):
    logs = [write_log(tmp_path / f"log-{n}", f"app-{n}", tasks=n) for n in (2, 9, 5)]
    lines = run(tmp_path / "out", "-j1", *logs).stderr.splitlines()
    assert [line[-1] for line in lines] == ["9", "5", "2"]


@pytest.mark.parametrize("order", list(itertools.permutations((1, 2, 3))))
def test_attempts_find_their_folders_over_several_nights(tmp_path, order):
    for attempt in order:
        result = run(tmp_path / "out", write_log(tmp_path / f"{attempt}", "a", attempt=attempt))
    assert {name: source_of(result, name) for name in folders(result)} == {
        "a": "3",
        "a_attempt1": "1",
        "a_attempt2": "2",
    }


def test_a_run_that_died_while_making_way_for_an_attempt_is_mended(tmp_path):
    logs = [write_log(tmp_path / f"{n}", "a", attempt=n) for n in (9, 10)]
    root = run(tmp_path / "out", *logs).root
    (root / "a").rename(root / "a_attempt10")
    result = run(tmp_path / "out", logs[0])
    assert folders(result) == ["a", "a_attempt9"] and source_of(result, "a") == "10"


def test_a_copy_from_an_earlier_night_stays_only_if_it_holds_more(tmp_path):
    out = tmp_path / "out"
    run(out, write_log(tmp_path / "first", "a"))
    cut = run(out, write_log(tmp_path / "cut", "a", end=False))
    assert statuses(cut) == {"cut": "SKIPPED"} and source_of(cut, "a") == "first"
    moved = run(out, write_log(tmp_path / "moved", "a"))
    assert statuses(moved) == {"moved": "SUCCESS"} and source_of(moved, "a") == "moved"


@pytest.mark.parametrize("options", [[], ["--incremental"]])
def test_a_copy_that_lost_wins_when_the_winner_shrinks(tmp_path, options):
    logs = [write_log(tmp_path / "x", "a", tasks=9), write_log(tmp_path / "y", "a", tasks=5)]
    run(tmp_path / "out", *logs)
    write_log(logs[0], "a", tasks=1)
    result = run(tmp_path / "out", "-j1", *options, *logs)
    assert read_tree(result.root) == read_tree(run(tmp_path / "fresh", *logs).root)
    assert source_of(result, "a") == "y"


def test_ids_that_are_no_safe_names_get_folders_of_their_own(tmp_path):
    ids = ["../up", "..", "a/b", "a_b", "a b", "combined", "index.html", "x_attempt1", "é" * 300]
    logs = [write_log(tmp_path / f"logs/{n}", app_id) for n, app_id in enumerate(ids)]
    result = run(tmp_path / "out", "--combined", *logs)
    assert sorted(row["appId"] for row in result.table("combined/fleet_summary")) == sorted(ids)
    assert os.listdir(tmp_path / "out") == [result.root.name]


def test_combined_covers_the_folders_of_earlier_runs(tmp_path):
    run(tmp_path / "out", write_log(tmp_path / "gone", "app-1"))
    (tmp_path / "gone").unlink()
    result = run(tmp_path / "out", "--combined", write_log(tmp_path / "new", "app-2"))
    assert [row["appId"] for row in result.table("combined/fleet_summary")] == ["app-1", "app-2"]


def test_compare_needs_two_applications(tmp_path):
    log = write_log(tmp_path / "log", "app-1")
    copy = shutil.copy(log, tmp_path / "copy")
    assert "two applications" in run(tmp_path / "out", "--compare", log, expect=2).stderr
    assert "two applications" in run(tmp_path / "out", "--compare", log, copy, expect=1).stderr


def test_diff_of_logs_adds_nothing_but_diff_to_the_output(tmp_path):
    log = write_log(tmp_path / "log", "app-1")
    before = read_tree(run(tmp_path / "out", write_log(tmp_path / "other", "app-2")).root)
    result = run(tmp_path / "out", log, log, command="diff")
    assert result.row("diff/app_deltas")["verdict"] == "same"
    after = read_tree(result.root)
    assert {name: text for name, text in after.items() if not name.startswith("diff/")} == before


def test_incremental_opens_only_what_has_changed(tmp_path):
    logs, out = write_fleet(tmp_path / "logs"), tmp_path / "out"
    write_log(logs / "running.inprogress", "app-9", end=False)
    nightly = ["--incremental", "--combined", logs]
    first = read_tree(run(out, *nightly).root)
    again = run(out, *nightly)
    assert opened(again) == [] and read_tree(again.root) == first

    write_log(logs / "plain-1", "app-1", tasks=99)
    (logs / "running.inprogress").unlink()
    write_log(logs / "running", "app-9")
    shutil.rmtree(again.root / "app-r")
    shutil.rmtree(again.root / "app-2")
    result = run(out, *nightly)
    assert opened(result) == ["plain-1", "plain-2", "retried-3", "running"]
    assert read_tree(result.root) == read_tree(run(tmp_path / "fresh", *nightly).root)


def test_incremental_does_not_even_peek_into_a_named_log(tmp_path):
    log = write_log(tmp_path / "log", "app-1")
    run(tmp_path / "out", log)
    libc, in_open = ctypes.CDLL(None), 0x20
    with open(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as openings:
        libc.inotify_add_watch(openings.fileno(), bytes(log), in_open)
        run(tmp_path / "out", "--incremental", log)
        assert not openings.read(4096)
        run(tmp_path / "out", log)
        assert openings.read(4096)


def test_incremental_retries_failures(tmp_path):
    good, bad = write_log(tmp_path / "good", "app-1"), tmp_path / "bad"
    bad.write_text("not a log\n")
    nightly = [tmp_path / "out", "--incremental", good, bad]
    assert opened(run(*nightly, expect=3)) == ["bad", "good"]
    assert opened(run(*nightly, expect=3)) == ["bad"]


def test_incremental_notices_options_and_the_contents_of_tuner_files(tmp_path):
    cluster = tmp_path / "cluster.yaml"
    cluster.write_text("workerInfo: {cpuCores: 16, memoryGB: 64, gpu: {count: 1, name: l4}}\n")
    nightly = [tmp_path / "out", "--incremental", write_log(tmp_path / "log", "app-1")]
    run(*nightly)
    assert opened(run(*nightly, "-j3", "--log-timeout=99")) == []
    tuned = [*nightly, "-a", "--target-cluster-info", cluster]
    assert opened(run(*tuned)) == ["log"]
    assert opened(run(*tuned)) == []
    cluster.write_text(cluster.read_text().replace("16", "32"))
    assert opened(run(*tuned)) == ["log"]


@pytest.mark.parametrize(
    ("words", "chosen"),
    [
        ("-m day", "day-2 day-40"),
        ("-f 2-newest-filesystem", "day-40 week-2"),
        ("-f 1-oldest-filesystem", "hour-2"),
        ("-f 1-oldest-filesystem -m day", "day-2"),
        ("-s 150min", "hour-2"),
        ("-s 3h", "hour-2"),
        ("-s 3", "day-2 hour-2"),
        ("-s 3w", "day-2 hour-2 week-2"),
        ("-s 1m", "day-2 hour-2 week-2"),
        ("-s 2m --no-recursion", "day-2 day-40 hour-2"),
        ("-m logs", ""),
    ],
)
def test_filters(tmp_path, words, chosen):
    hours_ago = {"hour-2": 2, "day-2": 48, "below/week-2": 336, "day-40": 960}
    for mtime, (name, hours) in enumerate(hours_ago.items(), 1):
        start = int(time.time() - 3600 * hours) * 1000
        os.utime(write_log(tmp_path / "logs" / name, f"app-{hours}", start=start), (mtime, mtime))
    (tmp_path / "logs/notes").write_text("the newest file, and no log\n")
    for _ in ("first run", "from the store"):
        result = run(tmp_path / "out", "--incremental", *words.split(), tmp_path / "logs")
        assert sorted(n for n, s in statuses(result).items() if s == "SUCCESS") == chosen.split()
        assert len(folders(result)) == len(chosen.split())
        assert ("no event logs are left" in result.stderr) == (not chosen)
    assert opened(result) == []
    assert len(folders(run(tmp_path / "out", "--incremental", "-s", "9m", tmp_path / "logs"))) == 4


def test_a_filter_does_not_hide_a_missing_path(tmp_path):
    log = write_log(tmp_path / "log", "app-1")
    result = run(tmp_path / "out", "-m", "log", log, tmp_path / "missing", expect=3)
    assert statuses(result) == {"log": "SUCCESS", "missing": "FAILURE"}


def test_a_directory_without_any_event_log_is_an_error(tmp_path):
    (tmp_path / "notes").write_text("not a log\n")
    assert "none of the files" in run(tmp_path / "out", tmp_path, expect=1).stderr


@pytest.mark.parametrize("count", [2, 7])
def test_merged_shards_are_the_output_of_one_run(tmp_path, count):
    inputs = [write_fleet(tmp_path / "logs"), tmp_path / "missing"]
    whole = run(tmp_path / "whole", "--combined", *inputs, expect=3)
    shards = [
        run(tmp_path / f"{index}", "--shard", f"{index}/{count}", *inputs, expect=None)
        for index in range(1, count + 1)
    ]
    assert sorted(name for shard in shards for name in statuses(shard)) == sorted(statuses(whole))
    expected = without_fingerprints(read_tree(whole.root))
    roots = [shard.root for shard in shards]
    merged = read_tree(run(tmp_path / "merged", *roots, command="merge").root)
    assert without_fingerprints(merged) == expected

    in_place = read_tree(run(tmp_path / "1", *(r.parent for r in roots), command="merge").root)
    assert without_fingerprints(in_place) == expected


def test_merge_refuses_what_is_no_output(tmp_path):
    assert "not an output" in run(tmp_path / "out", tmp_path, command="merge", expect=1).stderr
