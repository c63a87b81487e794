"""The shared folder's cases of outcomes, findings and advice."""

import subprocess

import pytest

from support.program import PROGRAM, SHARED


@pytest.mark.parametrize("cases", ["verdict-cases", "setting-cases", "advice-cases"])
def test_cases_pass(cases):
    done = subprocess.run(
        [SHARED / "tools/run-cases", PROGRAM, SHARED / cases], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
