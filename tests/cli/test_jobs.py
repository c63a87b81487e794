"""Which job a run belongs to."""

import json

import pytest

from support.eventlog import START, EventLog, node, task
from support.program import run

DAY = 86_400_000


def write_runs(directory, *runs):
    """Each run is (name, the table that it reads) or has more in a third place; one a day."""
    for number, (name, table, *more) in enumerate(runs):
        about = dict(*more)
        ms = about.pop("ms", 10_000)
        log = EventLog(f"app-{number}", name, start=START + number * DAY, **about)
        with log.query("load", node(f"Scan parquet {table}")):
            log.job([task(ms)])
        log.write(directory / f"log-{number}")
    return directory


def jobs_of(tmp_path, *runs):
    result = run(tmp_path / "out", "--combined", write_runs(tmp_path / "logs", *runs))
    return [row["job"] for row in result.table("combined/fleet_summary")]


def test_dates_and_run_numbers_are_no_part_of_a_job(tmp_path):
    runs = [("load-2026-03-01", "orders"), ("load-2026-03-02", "orders"), ("audit", "users")]
    assert jobs_of(tmp_path, *runs) == ["load", "load", "audit"]


def test_a_job_keeps_its_key_through_a_rename(tmp_path):
    assert jobs_of(tmp_path, ("load", "orders"), ("ingest", "orders")) == ["load", "load"]


def test_two_names_that_take_turns_are_two_jobs_though_their_work_is_alike(tmp_path):
    runs = [("east", "orders"), ("west", "orders")] * 2
    assert jobs_of(tmp_path, *runs) == ["east", "west"] * 2


def test_one_name_for_two_kinds_of_work_is_two_jobs(tmp_path):
    jobs = jobs_of(tmp_path, *[("main.py", "orders"), ("main.py", "users")] * 2)
    assert jobs[:2] == jobs[2:] and jobs[0] != jobs[1]


def test_a_job_that_was_rewritten_stays_one(tmp_path):
    runs = [("load", "orders"), ("load", "orders"), ("load", "sales"), ("load", "sales")]
    assert jobs_of(tmp_path, *runs) == ["load"] * 4


def test_the_same_name_under_two_users_is_two_jobs(tmp_path):
    runs = [("load", "orders", {"user": user}) for user in ("ads", "ops")] * 2
    assert jobs_of(tmp_path, *runs) == ["load", "load@ops"] * 2


def test_a_shell_is_no_job(tmp_path):
    assert jobs_of(tmp_path, ("PySparkShell", "orders"), ("Spark shell", "orders")) == ["", ""]


DATABRICKS = json.dumps([{"key": "JobId", "value": "41"}, {"key": "RunName", "value": "ledger"}])
AIRFLOW = "spark.yarn.appMasterEnv.AIRFLOW_CTX_"
OPERATOR = "spark.kubernetes.driver.label.sparkoperator.k8s.io/scheduled-app-name"


@pytest.mark.parametrize(
    "properties, job",
    [
        ({"spark.databricks.clusterUsageTags.clusterAllTags": DATABRICKS}, "ledger"),
        ({AIRFLOW + "DAG_ID": "books", AIRFLOW + "TASK_ID": "close"}, "airflow:books.close"),
        ({OPERATOR: "ledger"}, "kubernetes:ledger"),
    ],
    ids=["databricks", "airflow", "kubernetes"],
)
def test_a_scheduler_s_tag_outweighs_names_and_plans(tmp_path, properties, job):
    tagged = {"properties": properties}
    assert jobs_of(tmp_path, ("load", "orders", tagged), ("audit", "users", tagged)) == [job] * 2


def test_a_renamed_job_that_got_slower_is_slower_to_both_forms_of_diff(tmp_path):
    logs = write_runs(tmp_path / "logs", ("load", "orders"), ("ingest", "orders", {"ms": 30_000}))
    run(tmp_path / "out", logs)
    for sides in ([tmp_path / "out"], sorted(logs.iterdir())):
        result = run(tmp_path / "diff", "--fail-on-regression=50", *sides, command="diff", expect=4)
        assert result.row("diff/app_deltas")["verdict"] == "slower"
