"""scripts/spark-sweep on a real Spark cluster of two executors."""

import json
import os
import shutil
import subprocess

from support.eventlog import EventLog
from support.program import LOGS, PROGRAM, ROOT, read_tree, run, without_fingerprints


def test_two_executors_give_the_output_of_one_local_run(tmp_path):
    prefix = subprocess.check_output([ROOT / "scripts/conda-tool", "spark"], text=True).strip()
    logs, events = tmp_path / "logs", tmp_path / "spark-events"
    events.mkdir()
    for folder in ("codecs", "night-1", "rolling"):
        shutil.copytree(LOGS / folder, logs / folder)
    for number in range(6):
        EventLog("app-1", attempt=1 + number % 3).write(logs / f"attempt-or-copy-{number}")
    inputs = ["--raw-csv", logs, tmp_path / "missing"]
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.scheduler.maxRegisteredResourcesWaitingTime": "300s",
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": events,
    }
    command = [f"{prefix}/bin/python", ROOT / "scripts/spark-sweep", "--program", PROGRAM]
    command += ["--master", "local-cluster[2,1,1024]", "--shards", "4", "-o", tmp_path / "swept"]
    command += [f"--conf={key}={value}" for key, value in settings.items()]
    environment = os.environ | {
        "JAVA_HOME": f"{prefix}/lib/jvm",
        "PYSPARK_PYTHON": f"{prefix}/bin/python",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
    }
    done = subprocess.run(
        command + inputs, env=environment, capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 3, done.stderr

    local = read_tree(run(tmp_path / "local", "--combined", *inputs, expect=3).root)
    assert "combined/fleet_summary.csv" in local
    swept = read_tree(tmp_path / "swept/rapids_4_spark_profile")
    assert without_fingerprints(swept) == without_fingerprints(local)
    assert [path.name for path in (tmp_path / "swept").iterdir()] == ["rapids_4_spark_profile"]
    (own_log,) = events.glob("app-*")
    ends = [e for e in map(json.loads, own_log.open()) if e["Event"] == "SparkListenerTaskEnd"]
    assert len({end["Task Info"]["Executor ID"] for end in ends}) == 2
