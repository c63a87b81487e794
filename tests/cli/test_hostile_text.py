"""Text from a log stays text, and its secrets reach no output."""

import pytest

from support.eventlog import EventLog, exception, node, task
from support.program import read_tree, run

EVERYTHING = ["--combined", "--sqlite", "--html", "-p", "-g", "-a", "--generate-timeline"]


def log_saying(text):
    """TEXT stands in each place where a log has free text."""
    log = EventLog(name=f"job {text}", executors=2, properties={"spark.note": text})
    scan = node("Scan parquet", text=f"FileScan parquet {text}", metadata={"Location": text})
    with log.query(text, node("Project", scan), error=text, plan_text=text):
        log.job([task(10, reason=exception("a.Bad", text))], failure=text)
    log.remove_executor(2, text)
    return log


def test_secrets_reach_no_file_and_the_words_around_them_stay(tmp_path):
    text = "reading s3a://KEY:s3cr3t@lake/a with PWD=s3cr3t today"
    log = log_saying(text).write(tmp_path / "log")
    driver = tmp_path / "driver.log"
    driver.write_text(f"!Exec <ScanExec> cannot run on GPU because {text}\n")
    result = run(tmp_path / "out", *EVERYTHING, "-d", driver, log)
    assert [name for name, data in read_tree(result.root).items() if b"s3cr3t" in data] == []
    assert "s3cr3t" not in result.stdout + result.stderr
    hidden = text.replace("KEY:", "").replace("s3cr3t", "*********(redacted)")
    assert result.row("app-1/queries")["description"] == hidden


def test_logs_whose_paths_differ_only_in_a_secret_stay_two(tmp_path):
    for number in 1, 2:
        EventLog(f"app-{number}").write(tmp_path / f"logs/sig=s3cr3t{number}/log")
    for _ in "first night", "second night":
        result = run(tmp_path / "out", "--incremental", tmp_path / "logs")
        assert [row["App ID"] for row in result.table("profiling_status")] in (
            ["app-1", "app-2"],
            ["app-2", "app-1"],
        )
    assert "2 unchanged" in result.stdout
    assert not any(b"s3cr3t" in data for data in read_tree(result.root).values())


def test_controls_reach_no_report_and_no_terminal(tmp_path):
    controls = "\x1b\x9b\u202e\u2066\u2028"
    log = log_saying("".join(f"{control}x" for control in controls)).write(tmp_path / "log")
    result = run(tmp_path / "out", *EVERYTHING, log)
    reports = {path.name: path.read_text() for path in result.root.rglob("*.log")}
    assert {"profile.log", "planDescriptions.log"} < reports.keys()
    for name, text in (reports | {"terminal": result.stdout + result.stderr}).items():
        assert not set(controls) & set(text), name


@pytest.mark.parametrize("blank", [" ", "\t", "\r\n", "\u00a0", "\u200b"])
def test_a_formula_is_guarded_after_a_blank(tmp_path, blank):
    log = EventLog(name=f"{blank}=SUM(A1)").write(tmp_path / "log")
    result = run(tmp_path / "out", "--combined", log)
    for table in "app-1/application_information", "combined/fleet_summary":
        assert result.row(table)["appName"] == f"'{blank}=SUM(A1)"
