"""The shared simulations of a sweep that runs every night."""

import subprocess

import pytest

from support.program import PROGRAM, SHARED


def passes(tool, *words):
    done = subprocess.run([SHARED / "tools" / tool, *words], capture_output=True, text=True)
    print(done.stdout)
    assert done.returncode == 0, done.stderr


def test_a_sweep_survives_what_a_year_brings():
    passes("stress-nightly", PROGRAM)


@pytest.mark.parametrize("seed", "123")
def test_the_alerts_find_the_known_problems(tmp_path, seed):
    passes("make-nights", tmp_path, seed)
    passes("check-trends", PROGRAM, tmp_path)
