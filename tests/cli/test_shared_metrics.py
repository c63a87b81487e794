"""Queries that share their accumulators, as the actions on one DataFrame do."""

import pytest

from support.large_logs import runs_of_one_plan
from support.program import run


@pytest.mark.parametrize("runs, stages", [(100, list(range(100))), (101, [7])])
def test_past_the_limit_a_node_has_only_its_own_query_s_stages(tmp_path, runs, stages):
    result = run(tmp_path / "out", "-e", runs_of_one_plan(runs).write(tmp_path / "log"))
    rows = [r for r in result.table("app-1/io_diagnostic_metrics") if r["sqlId"] == "7"]
    assert sorted(int(row["stageId"]) for row in rows) == stages
    assert {row["outputRowsTotal"] for row in rows} == {"1"}
    assert result.row("app-1/operators", sqlID=7)["stageIds"] == "7"
