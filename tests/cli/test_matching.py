"""compare/, and its two tables of matching ids."""

from support.eventlog import START, EventLog, metric, node, task
from support.program import LOGS, run

QUERIES = "compare/matching_sql_ids_across_applications"
STAGES = "compare/matching_stage_ids_across_applications"


def matches(result, table):
    return [tuple(row.values()) for row in result.table(table)]


def rows(accumulator):
    return [metric(accumulator, "number of output rows")]


def cpu_join():
    def side(name, accumulator):
        scan = node(
            f"WholeStageCodegen ({accumulator})",
            node(name, node("Range", metrics=rows(accumulator))),
        )
        return node("InputAdapter", node("Sort", node("Exchange", scan)))

    join = node("SortMergeJoin", side("Filter", 1), side("Project", 2), metrics=rows(3))
    return node("WholeStageCodegen (3)", join)


def gpu_join():
    def side(name, accumulator):
        scan = node(name, node("GpuRange", metrics=rows(accumulator)))
        return node(
            "GpuCoalesceBatches", node("GpuShuffleCoalesce", node("GpuColumnarExchange", scan))
        )

    join = node("GpuShuffledHashJoin", side("GpuFilter", 1), side("GpuProject", 2), metrics=rows(3))
    return node("GpuColumnarToRow", join)


def add_stages(log, description, plan, accumulators):
    """One stage for each accumulator, in that order."""
    with log.query(description, plan):
        log.job(*([task(100, accums={accumulator: 5})] for accumulator in accumulators))


def add_query(log, name, accumulator):
    add_stages(log, name, node(name, metrics=rows(accumulator)), [accumulator])


def test_stages_match_by_their_operators_across_cpu_and_gpu(tmp_path):
    cpu, gpu = EventLog("cpu"), EventLog("gpu")
    add_stages(cpu, "count at a.py:1", cpu_join(), [1, 2, 3])
    add_stages(gpu, "on the GPU", gpu_join(), [2, 1, 3])
    result = run(tmp_path, "--compare", cpu.write(tmp_path / "cpu"), gpu.write(tmp_path / "gpu"))
    assert result.table(QUERIES) == [{"cpu": "0", "gpu": "0"}]
    assert matches(result, STAGES) == [("0", "1"), ("1", "0"), ("2", "2")]
    text = (result.root / "compare/rapids_4_spark_tools_compare.log").read_text()
    assert text.index("### A") < text.index("Matching Stage IDs") < text.index("### B")


def test_each_query_of_three_applications_is_in_one_row(tmp_path):
    work = {"z": ["Window", "Expand"], "y": ["Generate", "Window"], "x": ["Union", "Generate"]}
    paths = []
    for age, (app_id, names) in enumerate(work.items()):
        log = EventLog(app_id, start=START - age, properties={"spark.which": app_id})
        for accumulator, name in enumerate(names):
            add_query(log, name, accumulator)
        paths.append(log.write(tmp_path / app_id))
    result = run(tmp_path / "out", "--compare", *paths)
    assert list(result.table(QUERIES)[0]) == list(work)
    want = [("0", "1", ""), ("1", "", ""), ("", "0", "1"), ("", "", "0")]
    assert matches(result, QUERIES) == want
    assert matches(result, STAGES) == want
    assert matches(result, "compare/spark_properties") == [("spark.which", *work)]
    numbered = result.table("compare/application_information")
    assert {row["appIndex"]: row["appId"] for row in numbered} == {"1": "z", "2": "y", "3": "x"}


def test_attempts_and_odd_ids_get_columns_of_their_own(tmp_path):
    logs = [EventLog("a,b", attempt=attempt) for attempt in (1, 2)]
    for log in logs:
        add_query(log, "Window", 1)
    paths = [log.write(tmp_path / f"log-{number}") for number, log in enumerate(logs)]
    result = run(tmp_path / "out", "--compare", *paths)
    assert result.table(QUERIES) == [{"a,b_attempt1": "0", "a,b": "0"}]


def test_a_query_that_was_added_shifts_no_match(tmp_path):
    result = run(tmp_path, "--compare", LOGS / "night-1", LOGS / "night-2")
    queries = result.table("compare/queries")
    apps = result.table("compare/application_information")
    ids = {row["appIndex"]: row["appId"] for row in apps}
    ranks = {ids[q["appIndex"]]: q["sqlID"] for q in queries if q["description"] == "rank orders"}
    assert sorted(ranks.values()) == ["2", "3"]
    assert result.row(QUERIES, **ranks)
    for index, app_id in ids.items():
        listed = sorted(row[app_id] for row in result.table(QUERIES) if row[app_id])
        assert listed == sorted(q["sqlID"] for q in queries if q["appIndex"] == index)
