"""Logs of real Spark jobs that have a problem, and of their twins that followed the advice."""

import json

import pytest

from support.program import ROOT, run

RECORDED = ROOT / "fixtures/findings"
MEASURED = ["few_tasks", "repeated_scan", "python_udf", "cross_join", "missed_broadcast"]
MEASURED += ["no_pruning", "fetch_wait", "slow_start"]


class Profile:
    def __init__(self, tmp_path, job, variant):
        self.result = run(tmp_path / variant, RECORDED / job / f"{variant}.zstd")
        self.id = self.result.row("profiling_status")["App ID"]
        self.app = json.loads((self.result.root / self.id / "summary.json").read_text())
        self.findings = self.table("findings")
        self.kinds = [row["finding"] for row in self.findings]

    def table(self, name):
        return self.result.table(f"{self.id}/{name}")

    def query_ms(self):
        return sum(int(row["durationMs"]) for row in self.table("queries"))


@pytest.mark.parametrize("kind", [*MEASURED, "large_broadcast"])
def test_the_problem_is_the_headline_and_its_twin_is_free_of_it(tmp_path, kind):
    problem = Profile(tmp_path, kind, "problem")
    assert problem.kinds[0] == kind
    assert problem.app["topWallCostMs"] == int(problem.findings[0]["wallCostMs"]) > 0
    assert kind not in Profile(tmp_path, kind, "fixed").kinds


@pytest.mark.parametrize("kind", MEASURED)
def test_the_saving_is_within_a_factor_of_two_of_the_stated_cost(tmp_path, kind):
    problem, fixed = (Profile(tmp_path, kind, variant) for variant in ("problem", "fixed"))
    saved_ms = problem.query_ms() - fixed.query_ms()
    assert 0.5 <= int(problem.findings[0]["wallCostMs"]) / saved_ms <= 2


@pytest.mark.parametrize(
    ("kind", "table", "advice"),
    [("delta", "default.sales", "OPTIMIZE"), ("iceberg", "lake.shop.sales", "rewrite_data_files")],
)
def test_a_table_format_reports_its_files(tmp_path, kind, table, advice):
    """The query reads five days, from a file for each of 25 shops and day, or for each day."""
    for variant, files in (("problem", 125), ("fixed", 5)):
        profile = Profile(tmp_path, kind, variant)
        (scan,) = (row for row in profile.table("table_scans") if row["format"] == kind)
        assert (scan["tableName"], scan["files"], scan["rowsOut"]) == (table, str(files), "5000")
        assert "day < 5" in scan["pushedFilters"] + scan["partitionFilters"]
        assert scan["skippedFiles"] == (str(files // 5) if kind == "iceberg" else "")
        small = [row["advice"] for row in profile.findings if row["finding"] == "small_files"]
        assert [advice in text and table in text for text in small] == [True] * (files > 100)
