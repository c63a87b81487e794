"""Output that earlier releases stored opens whole. Never remake a folder of fixtures/stored."""

import shutil

import pytest

from support.program import ROOT, read_table, read_tree, run

FORMATS = sorted((ROOT / "fixtures/stored").glob("format-?"))


@pytest.fixture(params=FORMATS, ids=lambda path: path.name)
def stored(request, tmp_path):
    copy = shutil.copytree(request.param, tmp_path / "stored")
    yield copy
    assert read_tree(copy) == read_tree(request.param)


def test_merge_keeps_every_cell(stored, tmp_path):
    merged = run(tmp_path / "out", "--sqlite", stored, command="merge")
    apps = merged.table("combined/fleet_summary")
    assert [(app["appId"], app["user"], app["outcome"]) for app in apps] == [
        ("app-monday", "etl", "succeeded"),
        ("app-tuesday", "etl", "failed"),
    ]
    for app in apps:
        paths = list((stored / "rapids_4_spark_profile" / app["appId"]).glob("*.csv"))
        assert len(paths) > 15
        for path in paths:
            want = read_table(path)
            table = "properties" if "propertyName" in want[0] else path.stem
            got = [
                {name: row[name] for name in want[0]}
                for row in merged.table(f"combined/{table}")
                if row["appIndex"] == app["appIndex"]
                and (table != "properties" or row["source"] == path.stem)
            ]
            assert got == want, path


def test_diff_finds_what_changed(stored, tmp_path):
    result = run(tmp_path / "out", stored, command="diff")
    query = result.row("diff/sql_deltas", description="total orders")
    assert (query["match"], query["verdict"], query["cause"]) == ("plan", "slower", "skew")
    assert result.row("diff/sql_deltas", description="check totals")["verdict"] == "added"
    change = result.row("diff/config_changes", propertyName="spark.sql.shuffle.partitions")
    assert (change["baseValue"], change["newValue"]) == ("8", "9")
