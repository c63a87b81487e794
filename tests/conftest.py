"""No test, and no program that one starts, may reach a cloud's metadata service."""

import os

import pytest

from support.history import History
from support.offline import OFFLINE

os.environ.update(OFFLINE)
pytest_plugins = ["support.remote_fixtures"]


@pytest.fixture
def history(tmp_path):
    return History(tmp_path / "out")
