"""Fixtures for the tests of remote logs. conftest.py loads them."""

import pytest

from support.inputs import isolated_environment, tables, write_files
from support.program import read_tree, run
from support.stores import LOG


@pytest.fixture(scope="session")
def clean(tmp_path_factory):
    """The tables of LOG, read from the disk."""
    root = write_files(tmp_path_factory.mktemp("clean"), {"log": LOG})
    return tables(run(root / "out", root / "log"))


@pytest.fixture
def profile(tmp_path):
    """Runs the program with only the given variables, and checks that no secret got out."""

    def run_isolated(*args, expect=0, out=tmp_path / "out", **settings):
        environment = isolated_environment(tmp_path, **{"SPARKPROF_HTTP_RETRIES": 1, **settings})
        done = run(out, *args, expect=expect, env=environment)
        written = b"".join(read_tree(tmp_path / "out").values())
        assert "hush" not in done.stdout + done.stderr and b"hush" not in written
        return done

    return run_isolated
