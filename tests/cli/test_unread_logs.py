"""What looks like a log and cannot be read is told, though the run succeeds."""

import bz2
import lzma

import pytest

from support.eventlog import EventLog
from support.program import run

LOG = EventLog("app-2").text().encode()
UNREAD = {
    "app-20240101-0002": b"",
    "application_17_0003.xz": lzma.compress(LOG),
    "night.json.bz2": bz2.compress(LOG),
    "local-17.lz4.inprogress": bytes(4096),
    "spark-0a1b": LOG[:20],
    "empty": b"",
}
OTHERS = {
    "README": b"The logs of the cluster\n",
    "notes.txt": b"",
    "photo.png": b"\x89PNG" + bytes(100),
    "app-20240101-0002.stages.json": b"[\n]",
    "stderr": b"",
    "copy": EventLog().text().encode(),
}


def sweep(tmp_path, files, *options):
    EventLog().write(tmp_path / "logs/app-1")
    for name, content in files.items():
        (tmp_path / "logs" / name).write_bytes(content)
    return run(tmp_path / "out", "--quiet", *options, tmp_path / "logs")


@pytest.mark.parametrize("name", UNREAD)
def test_a_log_that_cannot_be_read_is_skipped_with_a_warning(tmp_path, name):
    result = sweep(tmp_path, {name: UNREAD[name]})
    row = result.row("profiling_status", Status="SKIPPED")
    assert result.stderr == f"sparkprof: warning: {row['Event Log']}: {row['Description']}\n"


def test_other_files_and_copies_are_skipped_in_silence(tmp_path):
    result = sweep(tmp_path, OTHERS)
    assert (len(result.table("profiling_status")), result.stderr) == (len(OTHERS) + 1, "")
