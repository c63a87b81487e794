"""A long history in a store, as --keep leaves it: rows without folders."""

import random
import sqlite3
from contextlib import closing
from pathlib import Path

DAY_MS = 86_400_000


def add_history(store: Path, jobs: int, nights: int) -> None:
    """Copies the store's one run. Times are noisy, and one job in twenty steps up near the end."""
    chance = random.Random(1)
    with closing(sqlite3.connect(store)) as db, db:
        db.row_factory = sqlite3.Row
        model = dict(db.execute("SELECT * FROM applications").fetchone())
        insert = f"INSERT INTO applications VALUES ({', '.join(':' + name for name in model)})"
        for night in range(nights):
            for job in range(jobs):
                start = model["startTime"] + night * DAY_MS + job * DAY_MS // jobs
                step = 1.6 if job % 20 == 0 and night >= nights - 5 else 1
                duration = round(600_000 * step * chance.lognormvariate(0, 0.08))
                name = f"job {job}"
                run = {"appId": f"app-{night}-{job}", "appName": name, "job": name, "folder": None}
                times = {"appStartTime": start, "startTime": start, "durationMs": duration}
                db.execute(insert, model | run | times | {"coreMsHeld": 16 * duration})
