"""metrics.prom, as Prometheus's own checker reads it."""

import re
import subprocess

import pytest

from support.eventlog import START, EventLog, exception, node, task
from support.program import ROOT, run

NAMES = [
    'a"b',
    "a\\",
    "b\\n",
    "two\nlines\r",
    'c"} 1\nsparkprof_x{y="',
    "表😀",
    "\x1b[2J\0",
    "# EOF",
]


@pytest.fixture(scope="module")
def promtool(tmp_path_factory):
    """Only unpacked: Debian 12 has it in the package prometheus, which would start a server."""
    home = tmp_path_factory.mktemp("promtool")
    offered = subprocess.check_output(["apt-cache", "pkgnames", "prom"], text=True).split()
    package = "promtool" if "promtool" in offered else "prometheus"
    subprocess.run(["apt-get", "download", package], cwd=home, check=True)
    subprocess.run(["dpkg-deb", "--extract", next(home.glob("*.deb")), home], check=True)
    return home / "usr/bin/promtool"


def test_promtool_accepts_the_metrics_of_jobs_with_hostile_names(promtool, tmp_path):
    for number, name in enumerate(NAMES):
        log = EventLog(f"app-{number}", name, user=name, start=START + number)
        with log.query(name, node("Scan" + "x" * number), error="full"):
            log.job([task(100, reason=exception("java.io.IOException", "full"))], failure="full")
        path = log.write(tmp_path / f"logs/{number}")
    path.write_bytes(path.read_bytes().replace(b"EOF", b"\xff\\ud800"))
    result = run(tmp_path / "out", "--trends", "--prices", "core=0.04", tmp_path / "logs")
    metrics = (result.root / "trends/metrics.prom").read_bytes()
    series = [line.rpartition(b" ")[0] for line in metrics.split(b"\n")]
    for family in (b"sparkprof_alert{", b"sparkprof_job_cost{"):
        assert len({name for name in series if name.startswith(family)}) == len(NAMES)

    subprocess.run([promtool, "check", "metrics"], input=metrics, check=True)


def test_promtool_accepts_the_rules_of_the_manual(promtool, tmp_path):
    manual = (ROOT / "cmd/manual/trends.md").read_text()
    (rules,) = re.findall(r"```yaml\n(groups:.*?)```", manual, re.S)
    (tmp_path / "rules.yml").write_text(rules)
    subprocess.run([promtool, "check", "rules", tmp_path / "rules.yml"], check=True)
