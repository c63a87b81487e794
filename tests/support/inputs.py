"""What the tests of logs' forms and places share."""

import io
import os
import zipfile

from support.eventlog import EventLog, task
from support.offline import OFFLINE
from support.program import read_tree


def small_log(app_id="app-1", tasks=3, **about):
    log = EventLog(app_id, f"démo {app_id}", **about)
    log.job([task(100 + 7 * number) for number in range(tasks)])
    return log.text().encode()


def split_lines(text, count):
    """TEXT as COUNT pieces of whole lines."""
    lines = text.splitlines(keepends=True)
    cuts = [len(lines) * piece // count for piece in range(count + 1)]
    return [b"".join(lines[start:end]) for start, end in zip(cuts, cuts[1:], strict=False)]


def write_files(root, files):
    for name, contents in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(contents)
    return root


class Unseekable(io.BytesIO):
    def seek(self, *_):
        raise OSError


def zipped(files, *, method=zipfile.ZIP_DEFLATED, streamed=False):
    """STREAMED puts each entry's sizes after its data, as the History Server does."""
    out = Unseekable() if streamed else io.BytesIO()
    with zipfile.ZipFile(out, "w", method, compresslevel=1) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return out.getvalue()


def tables(run):
    """The application folders' tables, but for the one that says where the log was."""
    found = {
        name: contents
        for name, contents in read_tree(run.root).items()
        if "/" in name and name.endswith(".csv") and "log_path_mapping" not in name
    }
    assert found
    return found


def statuses(run):
    return {row["Event Log"]: row["Status"] for row in run.table("profiling_status")}


def description(run):
    """Of the only log."""
    return run.row("profiling_status")["Description"]


def isolated_environment(home, **settings):
    """Without the user's own credentials and endpoints. What is not for loopback goes to a proxy
    that cannot exist."""
    foreign = ("AWS_", "AZURE_", "CLOUDSDK_", "GOOGLE_", "HADOOP_", "KRB5", "CURL_", "SSL_")
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(foreign) and not name.lower().endswith("_proxy")
    }
    own = {"HOME": home, "all_proxy": "http://127.0.0.1:0", "no_proxy": "127.0.0.1,localhost"}
    return kept | OFFLINE | {name: str(value) for name, value in (own | settings).items()}
