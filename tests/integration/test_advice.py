"""The advice works: on real Spark, a job run again with recommended.conf has lost its finding."""

import os
import subprocess
from pathlib import Path

import pytest

from support.program import ROOT, run

JOBS = Path(__file__).parent / "jobs"
# Two slots whatever the machine, and a heap of which a task gets about 100 MiB.
COMMON = {
    "spark.master": "local[2]",
    "spark.driver.memory": "640m",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    # So that the spill is a clear share of the work, also on a slow machine.
    "spark.shuffle.spill.compress": "false",
    "spark.ui.enabled": "false",
    "spark.eventLog.enabled": "true",
}


@pytest.fixture(scope="module")
def spark_prefix():
    tool = [ROOT / "scripts/conda-tool", "spark"]
    return Path(subprocess.run(tool, check=True, stdout=subprocess.PIPE, text=True).stdout.strip())


def submit(prefix, job, properties, folder):
    """Runs JOB with the text PROPERTIES as its properties file, and profiles its log."""
    (folder / "logs").mkdir(parents=True)
    file = folder / "spark.conf"
    file.write_text(f"spark.eventLog.dir={folder / 'logs'}\nspark.local.dir={folder}\n{properties}")
    environment = os.environ | {
        "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}",
        "JAVA_HOME": str(prefix / "lib/jvm"),
        "PYSPARK_PYTHON": str(prefix / "bin/python"),
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    command = [prefix / "bin/spark-submit", "--properties-file", file, JOBS / job]
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, done.stderr[-4000:]
    result = run(folder / "out", "--auto-tuner", folder / "logs")
    app = result.row("profiling_status", Status="SUCCESS")["App ID"]
    findings = {row["finding"] for row in result.table(f"{app}/findings")}
    return result, app, findings


def total(result, app, column):
    return sum(int(row[column]) for row in result.table(f"{app}/stages"))


@pytest.mark.parametrize(
    ("finding", "job", "partitions", "adaptive"),
    [
        ("spill", "spill_job.py", 2, "false"),
        ("spill", "spill_job.py", 200, "true"),
        ("small_tasks", "small_tasks_job.py", 1500, "false"),
    ],
)
def test_finding_is_gone(spark_prefix, tmp_path, finding, job, partitions, adaptive):
    settings = COMMON | {
        "spark.sql.shuffle.partitions": partitions,
        "spark.sql.adaptive.enabled": adaptive,
    }
    defaults = "".join(f"{name}={value}\n" for name, value in settings.items())
    first, first_app, findings = submit(spark_prefix, job, defaults, tmp_path / "first")
    assert finding in findings

    # In a properties file the last value wins.
    advice = (first.root / first_app / "recommended.conf").read_text()
    second, second_app, findings = submit(spark_prefix, job, defaults + advice, tmp_path / "second")
    assert not findings & {"spill", "small_tasks"}, advice
    assert total(second, second_app, "diskSpillBytes") == 0
    assert total(second, second_app, "tasks") < 100
    rows = total(first, first_app, "shuffleReadRows")
    assert total(second, second_app, "shuffleReadRows") == rows > 0
