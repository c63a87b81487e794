"""The columns that upstream has added since 26.04.6."""

from statistics import mean, stdev

import pytest

from support.eventlog import EventLog, metric, node, task
from support.program import run


def test_gpu_samples_are_pooled_over_the_stages(tmp_path):
    stages = [[10, 20, 60], [1000.5, 7], [5]]
    log = EventLog()
    with log.query("q"):
        log.job(
            *(
                [task(9), *(task(9, accums={(number, "gpuTime"): value}) for value in values)]
                for number, values in enumerate(stages)
            )
        )
    result = run(tmp_path / "out", log.write(tmp_path / "log"))
    rows = [
        row
        for level in ("stage", "sql", "app")
        for row in result.table(f"app-1/gpu_{level}_level_aggregated_task_metrics")
    ]
    everything = [value for values in stages for value in values]
    for row, values in zip(rows, [*stages, everything, everything], strict=True):
        assert list(row)[-6:] == ["avg", "sampleCount", "min", "stddev", "cv", "maxOverMean"]
        assert (int(row["sampleCount"]), float(row["min"])) == (len(values), min(values))
        assert float(row["maxOverMean"]) == pytest.approx(max(values) / mean(values), abs=0.005)
        if len(values) == 1:
            assert row["stddev"] == row["cv"] == ""
        else:
            assert float(row["stddev"]) == pytest.approx(stdev(values), abs=0.005)
            assert float(row["cv"]) == pytest.approx(stdev(values) / mean(values), abs=0.005)


def test_the_exit_code_and_the_decoded_bytes_come_last(tmp_path):
    log = EventLog()
    with log.query("q", node("GpuScan", metrics=[metric(7, "decoded batch bytes", "size")])):
        log.job([task(9, accums={7: size}) for size in (1, 2, 6)])
    log.add("ApplicationEnd", {"Timestamp": log.now, "ExitCode": 13})
    result = run(tmp_path / "out", "-e", log.write(tmp_path / "log", end=False))
    assert result.row("app-1/application_information").popitem() == ("exitCode", "13")
    assert list(result.row("app-1/io_diagnostic_metrics").values())[-4:] == ["1", "2", "6", "9"]
