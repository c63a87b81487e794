"""Runs the auto-tuner on one log, and reads its advice as a shell and as Java would."""

import re
import subprocess
from dataclasses import dataclass

from support.eventlog import EventLog
from support.program import run

MIB = 2**20
GIB = 2**30
PLUGIN = {"spark.plugins": "com.nvidia.spark.SQLPlugin", "spark.master": "yarn"}


@dataclass
class Advice:
    settings: dict  # the report's --conf lines
    properties: dict  # the settings of recommended.conf
    comments: str  # the rest of the report's section, on one line
    file: str  # recommended.conf
    stderr: str = ""


def shell_word(text):
    if "'" not in text:
        return text
    return subprocess.check_output(["bash", "-c", f"printf %s {text}"]).decode()


def java_text(text):
    assert text.isascii()
    text = re.sub(r"\\(?:u(....)|(.))", lambda m: m[2] or chr(int(m[1], 16)), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16")


def advice_in(folder):
    (report,) = folder.glob("*.log")
    lines = report.read_text().partition("Recommended Configuration ###")[2].splitlines()
    options = [line.removeprefix("--conf ") for line in lines if line.startswith("--conf ")]
    file = (folder / "recommended.conf").read_text()
    entries = [line for line in file.splitlines() if line and not line.startswith("#")]
    return Advice(
        dict(shell_word(option).split("=", 1) for option in options),
        dict(java_text(entry).split("=", 1) for entry in entries),
        " ".join(line.strip() for line in lines if not line.startswith("--conf ")).strip(),
        file,
    )


def tune(folder, log, *options):
    result = run(folder / "out", "--auto-tuner", *options, log.write(folder / "log"))
    advice = advice_in(result.root / "app-1")
    advice.stderr = result.stderr
    return advice


def gpu_log(settings=None, tasks=(), *, executors=2, **more):
    """An application on YARN with executors of 8 cores, whose one query ran TASKS."""
    log = EventLog(properties=PLUGIN | (settings or {}), executors=executors, cores=8, **more)
    if tasks:
        with log.query("work"):
            log.job(list(tasks))
    return log
