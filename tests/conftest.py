"""No test, and no program that one starts, may reach a cloud's metadata service."""

import os

from support.offline import OFFLINE

os.environ.update(OFFLINE)
pytest_plugins = ["support.remote_fixtures"]
