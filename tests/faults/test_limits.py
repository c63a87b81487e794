"""Inputs at and past the limits, with every output on. The kernel holds each process to 2 GB of
address space and to CPU_SECONDS, which no load on the machine can use up."""

import json
import re
import resource
import subprocess

import pytest

from support.busy_log import busy_log
from support.eventlog import node
from support.large_logs import MANY_OF, nested, with_plan
from support.program import run
from support.sweep import write_log

MEMORY_BYTES = 2 * 10**9
CPU_SECONDS = 20
EVERY_OUTPUT = [
    *("--print-plans", "--print-plan-graph", "--generate-dot", "--generate-timeline", "--html"),
    *("--enable-diagnostic-views", "--output-sql-ids-aligned", "--auto-tuner"),
    *("--combined", "--sqlite"),
]


def impose_caps():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def run_capped(out, *args, **more):
    return run(out, "-j1", *args, preexec_fn=impose_caps, timeout=600, **more)


def compressed(text):
    return subprocess.check_output(["zstd", "-1"], input=text.encode())


def refusal(tmp_path, stored):
    (tmp_path / "large").write_bytes(stored)
    logs = [tmp_path / "large", write_log(tmp_path / "good", "app-good")]
    result = run_capped(tmp_path / "out", *EVERY_OUTPUT, *logs, expect=3)
    assert result.row("profiling_status", Status="SUCCESS")["App ID"] == "app-good"
    return result.row("profiling_status", Status="FAILURE")["Description"]


def profile_and_diff(tmp_path, text):
    (tmp_path / "large").write_bytes(compressed(text))
    out = tmp_path / "out"
    result = run_capped(out, *EVERY_OUTPUT, tmp_path / "large")
    assert "malformed" not in result.row("profiling_status")["Description"]
    changes = run_capped(tmp_path / "diff", "--html", out, out, command="diff")
    assert changes.row("diff/app_deltas")["verdict"] == "same"
    return result


def test_a_line_of_4_gb_is_refused(tmp_path):
    stored = compressed(busy_log().text(end=False)) + compressed("x" * 2**24) * 256
    assert "line length limit" in refusal(tmp_path, stored)


def test_a_plan_200_000_deep_is_refused(tmp_path):
    assert "plan depth limit" in refusal(tmp_path, with_plan(nested(200_000)).encode())


@pytest.mark.parametrize("depth", [1000, 5000])
@pytest.mark.parametrize("name", ["Project", "Exchange", "Subquery"])
def test_a_deep_plan_is_profiled(tmp_path, name, depth):
    result = profile_and_diff(tmp_path, with_plan(nested(depth, name)))
    assert len(result.table("app-1/operators")) == depth


def test_a_plan_of_100_mb_is_profiled(tmp_path):
    columns = ", ".join(f"column_{n}#{n}" for n in range(3000))
    nodes = [node("Project", text=f"Project [{n}, {columns}]") for n in range(2000)]
    plan = json.dumps(node("Union", *nodes))
    assert len(plan) > 10**8
    result = profile_and_diff(tmp_path, with_plan(plan, plan_text=f"{columns}\n" * 2000))
    assert len(result.table("app-1/operators")) == 2001


@pytest.mark.parametrize("make", MANY_OF)
def test_nothing_takes_time_in_the_square_of_a_count(tmp_path, make):
    profile_and_diff(tmp_path, make(50_000).text())


@pytest.mark.parametrize("value", [2**31 - 1, 2**62, -(2**62), 2**63 - 1])
def test_no_number_in_a_log_sizes_an_allocation_or_a_loop(tmp_path, value):
    """One application for each numeric field, in which that field is absurd on every line."""
    logs = []
    for gpu in (False, True):
        text = busy_log("APP", gpu=gpu).text()
        for key in sorted(set(re.findall(r'("[^"]+":["\[]*)\d', text))):
            absurd = re.sub(rf"({re.escape(key)})\d+", rf"\g<1>{value}", text)
            logs.append(tmp_path / f"log-{len(logs)}")
            logs[-1].write_text(absurd.replace("APP", f"app-{len(logs)}"))
    assert len(logs) > 70
    result = run_capped(tmp_path / "out", *EVERY_OUTPUT, *logs)
    assert len(result.table("combined/fleet_summary")) == len(logs)
    run_capped(tmp_path / "diff", "--html", tmp_path / "out", command="diff")
