"""Local logs in the forms and places that people have them."""

import ctypes
import gzip
import lzma
import os
import random
import subprocess
import zipfile

import pytest

from support.inputs import (
    description,
    small_log,
    split_lines,
    statuses,
    tables,
    write_files,
    zipped,
)
from support.program import run

LOG = small_log()
PARTS = split_lines(small_log(), 3)
ROLLING = "eventlog_v2_app-1/"


def zstd(data, *flags):
    return subprocess.run(["zstd", *flags], input=data, capture_output=True, check=True).stdout


def zip64(files):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(zipfile, "ZIP64_LIMIT", 10)
        return zipped(files)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    root = write_files(tmp_path_factory.mktemp("clean"), {"log": LOG})
    return tables(run(root / "out", root / "log"))


def profile(tmp_path, files, *args, **how):
    """Runs in a directory that holds FILES, on ARGS or else on the directory."""
    root = write_files(tmp_path / "in", files)
    return run(tmp_path / "out", *(args or [root]), cwd=root, **how)


ROLLED = {f"{ROLLING}events_{n + 1}_app-1": PARTS[n].rstrip() for n in (2, 0, 1)}
DATABRICKS = {
    "d/eventlog": PARTS[2],
    "d/eventlog-2024-01-01--23-00.gz": gzip.compress(PARTS[0]),
    "d/eventlog-2024-01-02--00-00.gz": gzip.compress(PARTS[1]),
}
LITTER = {".log.crc": b"x", "__MACOSX/._log": b"x", "_SUCCESS": b"", ".git/config": b"x"}
FORMS = {
    "crlf": {"log": LOG.replace(b"\n", b"\r\n")},
    "byte-order mark": {"log": b"\xef\xbb\xbf" + LOG},
    "no last newline": {"log": LOG.rstrip()},
    "utf-16": {"log": LOG.decode().replace("\n", "\r\n").encode("utf-16")},
    "utf-16 big-endian": {"log": ("\ufeff" + LOG.decode()).encode("utf-16-be")},
    "gzip members": {"log.zstd": b"".join(map(gzip.compress, PARTS))},
    "zstd with a long window": {"log": zstd(LOG, "--long=30")},
    "zstd in gzip": {"log": gzip.compress(zstd(LOG))},
    "rolling": ROLLED | {ROLLING + "appstatus_app-1": b""},
    "compaction under way": ROLLED | {ROLLING + "events_2_app-1.compact.inprogress": PARTS[0][:99]},
    "databricks": DATABRICKS,
    "spark 1.2": {"a/EVENT_LOG_1": LOG, "a/SPARK_VERSION_1.2.0": b""},
    "litter": {"log": LOG} | LITTER,
    "zip": {"a.ZIP": zipped({"dir/": b"", "dir/log": zstd(LOG)} | LITTER)},
    "zip, stored": {"a.zip": zipped({"log": LOG}, method=zipfile.ZIP_STORED)},
    "zip without its suffix": {"a": zipped({"log": LOG}, streamed=True)},
    "zip64 of a rolling log": {"a.zip": zip64(ROLLED)},
    "zip of databricks parts": {"a.zip": zipped(DATABRICKS, streamed=True)},
    "zip in a zip": {"a.zip": zipped({"b.zip": zipped({"log": LOG})})},
    "name that is not UTF-8": {os.fsdecode(b"caf\xe9\n"): LOG},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_tables(tmp_path, clean, form):
    done = profile(tmp_path, FORMS[form])
    assert tables(done) == clean
    assert "incomplete" not in description(done) and "malformed" not in description(done)


def flipped(data, index):
    return data[:index] + bytes([data[index] ^ 1]) + data[index + 1 :]


STORED_ZIP = zipped({"log": LOG}, method=zipfile.ZIP_STORED)
REFUSALS = {
    "bare carriage return": LOG.replace(b"\n", b"\r"),
    "without a byte-order mark": LOG.decode().encode("utf-16-le"),
    "compressed with xz": lzma.compress(LOG),
    "member fails its checksum": flipped(gzip.compress(LOG), -6),
    "corrupt zstd data": flipped(zstd(LOG), -2),
    "entry fails its checksum": flipped(STORED_ZIP, 100),
    "it may be cut short": STORED_ZIP[:-30],
    "compression method 12": zipped({"log": LOG}, method=zipfile.ZIP_BZIP2),
    "layers of compression": zstd(zstd(zstd(zstd(zstd(LOG))))),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_refusal_names_its_cause(tmp_path, cause):
    assert cause in description(profile(tmp_path, {"log": REFUSALS[cause]}, "log", expect=1))


def test_an_endless_line_is_refused_while_the_others_go_on(tmp_path):
    endless = zstd(LOG) + zstd(b"x" * 2**24) * 256
    done = profile(tmp_path, {"endless": endless, "good": small_log("app-2")}, expect=3)
    failure = done.row("profiling_status", Status="FAILURE")
    assert "line length limit of 512 MiB" in failure["Description"]


def rollover(number):
    return b'{"Event":"DBCEventLoggingListenerMetadata","Rollover Number":%d}\n' % number


GAPS = {
    "part 2 is missing": {name: text for name, text in ROLLED.items() if "_2_" not in name},
    "rollover number 1 is missing": {
        "eventlog-2024-01-01--23-00": rollover(0) + PARTS[0],
        "eventlog": rollover(2) + PARTS[2],
    },
    "stream is cut short": {"log": gzip.compress(LOG)[:-4]},
}


@pytest.mark.parametrize("gap", GAPS)
def test_what_is_lacking_is_told(tmp_path, gap):
    told = description(profile(tmp_path, GAPS[gap]))
    assert told.startswith("incomplete:") and gap in told


def test_a_search_passes_over_what_is_no_log(tmp_path):
    root = write_files(tmp_path / "in", {"a/log": LOG, "b.xz": lzma.compress(b"x"), "core": b""})
    os.truncate(root / "core", 2**33)
    os.mkfifo(root / "pipe")
    for link, target in {"a/up": "..", "self": "self", "lost": "nowhere", "same": "a/log"}.items():
        (root / link).symlink_to(target)
    for _ in range(2):  # the second run finds the first one's output in its way
        assert statuses(run(root, root)) == {
            f"file:{root}/a/log": "SUCCESS",
            f"file:{root}/b.xz": "SKIPPED",
            f"file:{root}/core": "SKIPPED",
        }


def test_a_search_does_not_fail_on_what_only_looks_like_a_zip_of_logs(tmp_path):
    package = zipped({"META-INF/": b"", "Main.class": b"x"})
    files = {"a.zip": LOG, "b.jar": small_log("app-2"), "c.jar": package, "d.zip": b"notes"}
    told = statuses(profile(tmp_path, files))
    assert list(told.values()) == ["SUCCESS", "SUCCESS", "SKIPPED", "SKIPPED"]
    assert len(statuses(profile(tmp_path, {}, "-m", "a.zip", "."))) == 1


def obey_permissions():
    """Root reads everything unless it gives up these rights; for others this does nothing."""
    drop_capability, override_permissions, read_everything = 24, 1, 2
    for capability in (override_permissions, read_everything):
        ctypes.CDLL(None).prctl(drop_capability, capability, 0, 0, 0)


def test_unreadable_files_and_directories_are_failures(tmp_path):
    root = write_files(tmp_path / "in", {"good": LOG, "file": LOG, "directory/log": LOG})
    (root / "file").chmod(0)
    (root / "directory").chmod(0)
    done = run(tmp_path / "out", root, expect=3, preexec_fn=obey_permissions)
    (root / "directory").chmod(0o700)
    assert sorted(statuses(done).values()) == ["FAILURE", "FAILURE", "SUCCESS"]


def test_a_log_has_one_address_however_it_is_typed(tmp_path):
    root = write_files(tmp_path / "in", {"a b/log": LOG})
    (root / "link").symlink_to("a b")
    typed = ["a b", "./a b//log", "link/../link/log", "a*/l?g", "*", f"file://{root}/a%20b/log"]
    assert statuses(profile(tmp_path, {}, *typed)) == {f"file:{root}/a b/log": "SUCCESS"}


def test_without_recursion_a_child_may_still_be_a_rolling_log(tmp_path):
    files = ROLLED | {"top": small_log("app-2"), "deep/log": small_log("app-3")}
    files["a.zip"] = zipped({"inner/log": small_log("app-4")})
    elsewhere = write_files(tmp_path / "elsewhere", {"log": small_log("app-5")})
    (write_files(tmp_path / "in", files) / "link").symlink_to(elsewhere)
    done = profile(tmp_path, {}, "--no-recursion", ".")
    assert {row["App ID"] for row in done.table("profiling_status")} == {"app-1", "app-2", "app-4"}


@pytest.mark.parametrize(("typed", "cause"), [("no*", "nothing matches"), ("empty", "no files")])
def test_an_input_that_holds_nothing_is_a_failure(tmp_path, typed, cause):
    assert cause in description(profile(tmp_path, {"empty/.hidden": b""}, typed, expect=1))


@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\r"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-32", "\n")],
)
def test_lists_as_editors_save_them(tmp_path, encoding, newline):
    lines = ["é one", "", "# a comment", '  "beside"  ', "lists/all.txt", "log.txt"]
    files = {
        "lists/all.txt": newline.join(lines).encode(encoding),
        "é one": LOG,
        "lists/beside": small_log("app-2"),
        "log.txt": small_log("app-3"),
    }
    assert list(statuses(profile(tmp_path, files, "lists/all.txt")).values()) == ["SUCCESS"] * 3


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("a,b; c\t{d,e}", "a|b|c|d|e"),
        ('"a b", c,\n,\nd;', "a b|c|d"),
        ("a b\nb,c", "a b|b|c"),
        ("a, lost", "a|lost"),
        ("a\nlost one", "a|lost|one"),
    ],
)
def test_a_line_of_a_list_may_hold_several_entries(tmp_path, text, found):
    files = {name: small_log(name) for name in [*"abcde", "a b"]} | {"all.txt": text.encode()}
    done = profile(tmp_path, files, "all.txt", expect=3 if "lost" in text else 0)
    assert "|".join(address.rpartition("/")[2] for address in statuses(done)) == found


def test_standard_input_and_the_shell_s_pipes(tmp_path, clean):
    assert tables(run(tmp_path / "stdin", "-", input=zipped({"log": zstd(LOG)}))) == clean
    reader, writer = os.pipe()
    os.write(writer, gzip.compress(LOG))
    os.close(writer)
    assert tables(run(tmp_path / "pipe", f"/dev/fd/{reader}", pass_fds=[reader])) == clean
    os.close(reader)


def test_a_zip_of_several_logs_cannot_be_piped(tmp_path):
    both = zipped({"one": LOG, "two": small_log("app-2")}, streamed=True)
    assert "several entries" in description(run(tmp_path, "-", input=both, expect=1))


def test_a_zip_entry_s_name_is_only_a_name(tmp_path):
    done = profile(tmp_path, {"a.zip": zipped({"../x": LOG, "notes": b"hello"})}, "a.zip")
    archive = f"file:{tmp_path}/in/a.zip!/"
    assert statuses(done) == {archive + "../x": "SUCCESS", archive + "notes": "SKIPPED"}
    assert not list(tmp_path.rglob("x"))
    assert statuses(run(tmp_path / "again", archive + "../x")) == {archive + "../x": "SUCCESS"}


def test_damaged_zips_end_in_a_status_each(tmp_path):
    chance = random.Random(1)
    files = {}
    for number in range(300):
        damaged = bytearray((zip64 if number % 2 else zipped)({"log": LOG}))
        for _ in range(2):
            damaged[chance.randrange(-190, 60)] = chance.choice([0, 1, 0x7F, 0xFF])
        files[f"{number}.zip"] = damaged
    rows = profile(tmp_path, files, expect=3).table("profiling_status")
    failures = [row["Description"] for row in rows if row["Status"] == "FAILURE"]
    assert len(failures) > 50 and all(text.startswith("cannot ") for text in failures)
