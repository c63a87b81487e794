"""Times commands side by side."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Words = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    peak_mb: float  # of the largest process

    @staticmethod
    def typical(costs: Sequence["Cost"]) -> "Cost":
        """Median times, and the highest peak."""
        return Cost(
            statistics.median(cost.wall_s for cost in costs),
            statistics.median(cost.cpu_s for cost in costs),
            max(cost.peak_mb for cost in costs),
        )


class Timer:
    """Commands write to `out`, which is empty at the start of each unless `keep` is set."""

    def __init__(self, scratch: Path, rounds: int) -> None:
        self.scratch, self.rounds = scratch, rounds
        self.out = scratch / "out"
        self._discarded = 0

    def once(self, command: Words, keep: bool = False) -> Cost:
        # Old output is moved, not deleted: ext4 is slow to reuse inodes that were just freed.
        if not keep and self.out.exists():
            self._discarded += 1
            self.out.rename(self.scratch / f"old-{self._discarded}")
        os.sync()
        # GNU time reports the peak, since a child of Python starts at Python's own.
        peak, messages = self.scratch / "peak", self.scratch / "messages"
        with messages.open("wb") as log:
            started = time.perf_counter()
            timed = [shutil.which("time") or "time", "-f", "%M", "-o", peak, *command]
            child = subprocess.Popen(timed, stdout=subprocess.DEVNULL, stderr=log)
            _, status, usage = os.wait4(child.pid, 0)
            wall_s = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            sys.exit(f"bench: {command[0]} failed:\n{messages.read_text(errors='replace')[-2000:]}")
        return Cost(wall_s, usage.ru_utime + usage.ru_stime, int(peak.read_text()) * 1024 / 1e6)

    def side_by_side(self, *commands: Words, keep: bool = False) -> list[Cost]:
        """Runs the commands in turn, round after round."""
        rounds = [[self.once(command, keep) for command in commands] for _ in range(self.rounds)]
        return [Cost.typical(costs) for costs in zip(*rounds, strict=True)]
