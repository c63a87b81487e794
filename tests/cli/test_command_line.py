"""Options, messages, and the program's descriptions of itself."""

import os
import pty
import re
import subprocess
import termios
from contextlib import suppress

import pytest

from support.program import PROGRAM, read_tree, run
from support.sweep import write_log


def say(*args, expect=0):
    done = subprocess.run([PROGRAM, *args], capture_output=True, text=True, timeout=60)
    assert done.returncode == expect, done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "at least one event log"),
        ("--combind log", "did you mean --combined?"),
        ("--timeline log", "did you mean --generate-timeline?"),
        ("-html log", "did you mean --html?"),
        ("--frobnicate=1 log", "unknown option '--frobnicate'\n"),
        ("-z log", "unknown option '-z'"),
        ("--combined --compare a b", "exclude each other"),
        ("--html=yes log", "--html takes no value"),
        ("log --platform", "--platform needs"),
        ("-m --csv log", "--match-event-logs needs"),
        ("-j 0 log", "--jobs takes"),
        ("-n -1 log", "--num-output-rows takes"),
        ("--shard 3/2 log", "--shard takes"),
        ("--shard 0/2 log", "--shard takes"),
        ("-f 3-newest log", "N-newest-filesystem"),
        ("-s 2y log", "--start-app-time takes"),
        ("-s 0d log", "--start-app-time takes"),
        ("--worker-memory 512 log", "such as 512M"),
        ("--timeout soon log", "seconds"),
        ("--fail-on-regression 10 log", "not an option of a profiling run"),
        ("diff --incremental a b", "not an option of diff"),
        ("diff a b c", "usage: sparkprof diff"),
        ("diff only-one", "name BASE and NEW"),
        ("merge", "usage: sparkprof merge"),
        ("-o https://127.0.0.1:0/out log", "an address in a store"),
    ],
)
def test_wrong_usage_is_explained_and_writes_nothing(tmp_path, words, message):
    assert message in run(tmp_path / "out", *words.split(), expect=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_every_spelling_of_the_options_gives_the_same_output(tmp_path):
    log = write_log(tmp_path / "log", "app-1")
    spellings = [
        ["--csv", "--enable-diagnostic-views", "--num-output-rows", "1", "--num-threads", "2", log],
        [log, "--num-output-rows=1", "-e", "--no-connect-statements"],
        ["-cen1", "-j2", "--", log],
    ]
    trees = [read_tree(run(tmp_path / str(i), *words).root) for i, words in enumerate(spellings)]
    assert trees[0] == trees[1] == trees[2]
    lines = trees[0]["runtime.properties"].decode().splitlines()
    assert {"option.num-output-rows=1", "option.enable-diagnostic-views=true"} < set(lines)
    assert f"sparkprof.version={say('--version').split()[1]}" in lines


def test_an_option_s_file_may_be_a_file_address(tmp_path):
    (tmp_path / "driver.log").write_text("nothing of note\n")
    (tmp_path / "cluster.yaml").write_text(
        "workerInfo: {cpuCores: 16, memoryGB: 64, gpu: {count: 1, name: l4}}\n"
    )
    files = ["-d", f"file://{tmp_path}/driver.log"]
    files += ["--target-cluster-info", f"file:{tmp_path}/cluster.yaml"]
    result = run(tmp_path / "out", "-a", *files, write_log(tmp_path / "log", "app-1"))
    assert (result.root / "driver/driver.log").exists()


def test_a_mistyped_command_is_pointed_out(tmp_path):
    log = write_log(tmp_path / "log", "app-1")
    result = run(tmp_path / "out", "dif", log, expect=3, cwd=tmp_path)
    assert "did you mean 'sparkprof diff'?" in result.stderr
    log.rename(tmp_path / "dif")
    assert "did you mean" not in run(tmp_path / "out", "dif", cwd=tmp_path).stderr


def test_help_opens_with_three_examples_and_the_man_page_has_its_options():
    text = say("--help")
    assert text.partition("Usage:")[0].count("\n  sparkprof ") == 3
    assert max(map(len, text.splitlines())) <= 80
    names = re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", text, re.MULTILINE)
    man_page = say("--print-man-page").replace("\\", "")
    assert "--worker-memory" in names and all(name in man_page for name in names)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("--comb", "--combined"),
        ("mer", "merge"),
        ("diff --fail", "--fail-on-regression"),
        ("--fail", "--fail-on-alert"),
        ("-o lo", "logs"),
        ("-j lo", ""),
        ("--csv log-", "log-1"),
    ],
)
def test_bash_completion(tmp_path, typed, offered):
    (tmp_path / "logs").mkdir()
    (tmp_path / "log-1").touch()
    script = say("--print-bash-completion")
    script += f"COMP_WORDS=(sparkprof {typed}); COMP_CWORD={len(typed.split())}\n"
    script += '_sparkprof; echo "${COMPREPLY[*]}"'
    answer = subprocess.check_output(["bash", "-c", script], cwd=tmp_path, text=True)
    assert answer.strip() == offered


def test_tables_describes_every_column_that_is_written(tmp_path):
    logs = [write_log(tmp_path / name, name) for name in ("app-1", "app-2")]
    root = run(tmp_path / "out", "--combined", *logs).root
    run(tmp_path / "out", *logs, command="diff")
    described = dict(re.findall(r"(?ms)^(\w+)\.csv(.*?)(?=^\w|\Z)", say("tables")))
    for table in root.rglob("*.csv"):
        for column in table.read_text().partition("\n")[0].split(","):
            if table.parent.name != "combined":
                assert f"\n  {column} " in described[table.stem], (table.name, column)
        assert table.stem in described
    assert say("tables", "stages.csv").startswith("stages.csv")
    assert "did you mean findings?" in say("tables", "findigns", expect=2)


def on_terminal(args, columns=80, **environment):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | environment
    words = [PROGRAM, *args]
    shown = b""
    streams = {"stdin": subprocess.PIPE, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(words, env=environment, **streams) as process:
        os.close(theirs)
        with suppress(OSError):  # how a terminal says that the program has ended
            while chunk := os.read(ours, 4096):
                shown += chunk
                if b" left" in shown:
                    process.stdin.close()
    os.close(ours)
    return shown.decode()


def test_a_terminal_gets_a_bar_and_colour_unless_no_color(tmp_path):
    args = ["-o", tmp_path / "out", write_log(tmp_path / "log", "app-1")]
    shown = on_terminal([*args, "-", "--log-timeout=30"])
    assert re.search(r"\r\[#+\] 1/2 logs .*/s .* left", shown)
    assert "\033[32m1 succeeded" in shown
    plain = on_terminal(args, NO_COLOR="1")
    assert "1 succeeded" in plain and not re.search(r"\033\[\d+m", plain)


def test_the_bar_leaves_room_for_the_echo_of_ctrl_c(tmp_path):
    shown = on_terminal(["-o", tmp_path, "--timeout=0.5", "-"], columns=20)
    assert {len(bar + "^C") for bar in re.findall(r"\r(\[.*?)\033\[K", shown)} == {19}


def test_a_pipe_gets_plain_lines_and_quiet_only_failures(tmp_path):
    log = write_log(tmp_path / "log\033[31m", "app-1")
    result = run(tmp_path / "out", log)
    assert result.stderr.startswith("[1/1] profiled file:")
    assert "1 succeeded, 0 failed, 0 skipped" in result.stdout and str(result.root) in result.stdout
    assert "\033" not in result.stdout + result.stderr
    quiet = run(tmp_path / "out", "--quiet", log, tmp_path / "missing", expect=3)
    assert quiet.stdout == "" and quiet.stderr.count("\n") == 1 and "missing" in quiet.stderr
