"""The variables of tests/offline.env."""

from pathlib import Path

LINES = (Path(__file__).parents[1] / "offline.env").read_text().splitlines()
OFFLINE = dict(line.split("=", 1) for line in LINES if not line.startswith("#"))
