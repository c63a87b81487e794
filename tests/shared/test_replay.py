"""The replay against real runs: of one job on other sizes, and of each sample on its own."""

import subprocess

from support.program import PROGRAM, SHARED, run


def test_predictions_match_the_reruns():
    check = [SHARED / "tools/check-reruns", PROGRAM]
    done = subprocess.run(check, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_replay_on_the_same_cores_takes_as_long_as_the_run(tmp_path):
    result = run(tmp_path, "--combined", "--auto-tuner", SHARED / "logs", expect=None)
    replayed = {(row["appIndex"], row["cores"]): row for row in result.table("combined/what_if")}
    errors = [
        abs(int(own["durationMs"]) / int(app["durationMs"]) - 1)
        for app in result.table("combined/fleet_summary")
        if (own := replayed.get((app["appIndex"], app["peakCores"])))
    ]
    within = sum(error <= 0.05 for error in errors)
    print(f"{within} of {len(errors)} within 5 %, the worst {max(errors):.1%}")
    assert len(errors) >= 30 and within >= 0.9 * len(errors)
