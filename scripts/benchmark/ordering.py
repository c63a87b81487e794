"""How much of a run's CPU time no number of cores would shorten."""

import subprocess

from benchmark.timing import Timer, Words

# What is called from these runs on any thread. All else counts as in order, the kernel's work too.
SHARED_WORK = ("lane_fill", "take_steps")


def share_in_order(command: Words, timer: Timer) -> float:
    samples = timer.scratch / "perf.data"
    record: Words = ["perf", "record", "-q", "-F", "999", "--call-graph", "dwarf", "-o", samples]
    timer.once([*record, *command])
    script: Words = ["perf", "script", "-F", "ip,sym", "--no-inline", "-i", samples]
    text = subprocess.run(script, capture_output=True, text=True, check=True).stdout
    stacks = text.strip().split("\n\n")
    return sum(not any(name in stack for name in SHARED_WORK) for stack in stacks) / len(stacks)
