"""--tables writes fewer files, and the analyses do not notice."""

import pytest

from support.program import LOGS, read_tree, run

NIGHTS = [LOGS / "night-1", LOGS / "night-2"]


def files_of_an_application(done):
    return read_tree(next(path for path in sorted(done.root.iterdir()) if "local-" in path.name))


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return run(tmp_path_factory.mktemp("whole"), *NIGHTS)


def test_facts_are_all_that_diff_needs(tmp_path, whole):
    lean = run(tmp_path / "lean", "--tables", "facts", *NIGHTS)
    kept, everything = files_of_an_application(lean), files_of_an_application(whole)
    assert {"queries.csv", "stages.csv", "operators.csv", "spark_properties.csv"} < set(kept)
    assert not {"profile.log", "job_information.csv", "cluster_information.json"} & set(kept)
    assert all(kept[name] == everything[name] for name in kept if name.endswith(".csv"))
    of_lean, of_whole = (
        read_tree(run(tmp_path / f"diff-{n}", done.root.parent, command="diff").root / "diff")
        for n, done in enumerate((lean, whole))
    )
    assert "sql_deltas.csv" in of_lean
    assert of_lean == of_whole


def test_named_tables_come_with_the_facts(tmp_path):
    facts = files_of_an_application(run(tmp_path / "facts", "--tables", "facts", NIGHTS[0]))
    more = run(tmp_path / "more", "--tables", "job_information, io_metrics.csv", NIGHTS[0])
    added = set(files_of_an_application(more)) ^ set(facts)
    assert added == {"job_information.csv", "io_metrics.csv"}


def test_another_list_has_the_logs_read_again(tmp_path):
    run(tmp_path, "--incremental", "--tables", "facts", NIGHTS[0])
    assert "profile.log" in files_of_an_application(run(tmp_path, "--incremental", NIGHTS[0]))


@pytest.mark.parametrize("names", ["", "facts,", "jobs_information"])
def test_an_unknown_table_is_wrong_usage(tmp_path, names):
    assert "--tables" in run(tmp_path, f"--tables={names}", NIGHTS[0], expect=2).stderr
