"""A pytest plugin: moves each threshold up and down, and fails unless some test notices.

The tests first run unchanged, to learn which of them read which threshold. A mutant then meets only
those, the likeliest first, until one fails. That killer is kept for the next run, where it is
tried before all else.
"""

import json
import multiprocessing
import os
import re
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

UNIT_TESTS = "tests/unit"


@dataclass
class Trial:
    folder: Path = Path()
    items: dict[str, pytest.Item] = field(default_factory=dict)
    killers: dict[str, str] = field(default_factory=dict)  # by mutant
    readers: dict[str, list[str]] = field(default_factory=dict)  # by threshold
    seconds: dict[str, float] = field(default_factory=dict)  # by test


trial = Trial()  # each forked worker has its copy


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--mutable", type=Path, help="the build whose thresholds can be moved")
    parser.addoption("--only", default="", help="a regular expression that picks thresholds")


def passes(test: str) -> bool:
    """Its fixtures are made anew, whatever their scope, since they may run the program."""
    if test == UNIT_TESTS:
        return subprocess.run(trial.folder / "unit-tests", capture_output=True).returncode == 0
    with tempfile.TemporaryDirectory() as scratch:
        item = trial.items[test]
        item.config._tmp_path_factory._basetemp = Path(scratch)  # type: ignore[attr-defined]
        reports = runtestprotocol(item, log=False)
    return not any(report.failed for report in reports)


def observe(test: str) -> tuple[str, bool, float, set[str]]:
    reads = trial.folder.resolve() / f"reads.{os.getpid()}"
    reads.write_text("")
    os.environ["MUTANT_READS"] = str(reads)
    start = time.monotonic()
    passed = passes(test)
    thresholds = set(reads.read_text().split())
    reads.unlink()
    return test, passed, time.monotonic() - start, thresholds


def words_of(text: str) -> set[str]:
    return {word[:4] for word in re.findall(r"[a-z]{2,}", text.lower())}


def file_of(test: str) -> str:
    return test.partition("::")[0]


def likeliest_first(mutant: str) -> list[str]:
    """The killer of its opposite, then tests named like it in files that have killed its kin."""
    threshold = mutant.split()[0]
    header, name = threshold.split(":")
    kin = {other: test for other, test in trial.killers.items() if other.startswith(header)}
    files = Counter(map(file_of, kin.values()))
    twins = {test.partition("[")[0] for other, test in kin.items() if f"{threshold} " in other}

    def rank(test: str) -> tuple[bool, int, float]:
        likeness = len(words_of(name) & words_of(test)) + (file_of(test) in files)
        return test.partition("[")[0] not in twins, -likeness, trial.seconds[test]

    return sorted(trial.readers.get(threshold, []), key=rank)


def first_failure(mutant: str, tests: list[str]) -> tuple[str, str | None]:
    os.environ["MUTANT"] = mutant
    killer = next((test for test in tests if not passes(test)), None)
    if killer:
        trial.killers[mutant] = killer
    return mutant, killer


def retry(mutant: str) -> tuple[str, str | None]:
    """The last killer counts only if it passes without the mutant."""
    test = trial.killers.get(mutant, "")
    os.environ["MUTANT"] = ""
    is_sound = (test in trial.items or test == UNIT_TESTS) and passes(test)
    return first_failure(mutant, [test] if is_sound else [])


def hunt(mutant: str) -> tuple[str, str | None]:
    return first_failure(mutant, likeliest_first(mutant))


def in_parallel(function: Callable[[str], Any], inputs: list[str]) -> Iterator[Any]:
    with multiprocessing.get_context("fork").Pool() as pool:
        yield from pool.imap_unordered(function, inputs)


def learn_readers(say: Callable[[str], None]) -> None:
    for test, passed, seconds, thresholds in in_parallel(observe, [*trial.items, UNIT_TESTS]):
        if not passed:
            say(f"fails without a mutant, and is left out: {test}")
        trial.seconds[test] = seconds
        for threshold in thresholds if passed else ():
            trial.readers.setdefault(threshold, []).append(test)


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> bool:
    say = session.config.get_terminal_writer().line
    trial.folder = session.config.getoption("mutable")
    trial.items = {item.nodeid: item for item in session.items}
    memory = trial.folder / "killers.json"
    trial.killers = json.loads(memory.read_text()) if memory.exists() else {}
    headers = "".join(path.read_text() for path in sorted(trial.folder.glob("include/**/*.h")))
    mutants = [
        f"{threshold} {way}"
        for threshold in re.findall(r'MUTATED\("([^"]+)"', headers)
        for way in ("up", "down")
        if re.search(session.config.getoption("only"), threshold)
    ]
    if not mutants or session.testsfailed:
        raise pytest.UsageError("there is no such threshold, or the tests cannot be collected")

    alive = sorted(mutant for mutant, killer in in_parallel(retry, mutants) if not killer)
    if alive:
        learn_readers(say)
    for mutant, killer in in_parallel(hunt, alive):
        if killer:
            trial.killers[mutant] = killer
            memory.write_text(json.dumps(trial.killers, indent=0, sort_keys=True))
        else:
            say(f"survives: {mutant}")
            session.testsfailed += 1
    say(f"{session.testsfailed} of {len(mutants)} mutants survive")
    return True
