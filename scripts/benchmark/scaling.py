"""Makes large event logs out of real ones."""

import re
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

WORK = re.compile(rb'\{"Event":"[\w.]*SparkListener(Task|Stage|Job|SQL|DriverAccum)')
APPLICATION_END = b'{"Event":"SparkListenerApplicationEnd"'
TASK_END = b'{"Event":"SparkListenerTaskEnd"'
APP_ID = re.compile(rb'"App ID":"([^"]+)"')
KEYS = {
    "stage": rb'"Stage ID":|"Stage IDs":|"Parent IDs":',
    "job": rb'"Job ID":',
    "task": rb'"Task ID":',
    "accum": rb'\{"ID":|"accumulatorId":',
    "sql": rb'"executionId":|"rootExecutionId":|"spark\.sql\.execution\.(?:root\.)?id":"',
    "time": rb'"(?:Launch|Finish|Submission|Completion) Time":|"time":',
}
FIELD = re.compile(
    b"|".join(rb"(?:%s)(?P<%s>\d+|\[[\d,]*\])" % (v, k.encode()) for k, v in KEYS.items())
    + rb'|"accumUpdates":(?P<driver>\[[-\d,\[\]]*\])'
)
ANY_NUMBER, FIRST_OF_PAIR = re.compile(rb"\d+"), re.compile(rb"(?<=\[)\d+")


def read(log: Path) -> bytes:
    return subprocess.run(
        ["zstd", "-dcf", "--long=31", log], capture_output=True, check=True
    ).stdout


def compress(pieces: Iterable[bytes], command: list[str], out: Path) -> None:
    with (
        out.open("wb") as file,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=file) as tool,
    ):
        assert tool.stdin
        tool.stdin.writelines(pieces)
    if tool.returncode:
        raise subprocess.CalledProcessError(tool.returncode, command)


def write_zstd(pieces: Iterable[bytes], out: Path) -> None:
    """At level 1, as Spark writes it."""
    compress(pieces, ["zstd", "-1", "-q"], out)


def template(text: bytes) -> tuple[bytes, list[tuple[str, int]]]:
    """TEXT as a %-format with a hole for each id and time, and each hole's kind and value."""
    parts, holes, at = [], [], 0
    for field in FIELD.finditer(text):
        kind = field.lastgroup or ""
        numbers = FIRST_OF_PAIR if kind == "driver" else ANY_NUMBER
        for number in numbers.finditer(text, *field.span(kind)):
            parts.append(text[at : number.start()].replace(b"%", b"%%"))
            holes.append(("accum" if kind == "driver" else kind, int(number[0])))
            at = number.end()
    return b"%d".join([*parts, text[at:].replace(b"%", b"%%")]), holes


def repeated(log: Path, copies: int) -> Iterator[bytes]:
    """One application that runs LOG's work COPIES times, each with its own ids and later times."""
    lines = read(log).splitlines(keepends=True)
    end = b"".join(line for line in lines if line.startswith(APPLICATION_END))
    form, holes = template(b"".join(line for line in lines if WORK.match(line)))
    step = {k: max((v for kind, v in holes if kind == k), default=0) + 1 for k in KEYS}
    step["time"] -= min(v for kind, v in holes if kind == "time" and v)
    moves = [(v, 0 if kind == "time" and not v else step[kind]) for kind, v in holes]
    yield from (line for line in lines if line != end)
    for copy in range(1, copies):
        yield form % tuple([value + copy * by for value, by in moves])
    later = (copies - 1) * step["time"]
    yield re.sub(rb"\d{12,}", lambda time: b"%d" % (int(time[0]) + later), end)


def one_stage(log: Path, tasks: int) -> Iterator[bytes]:
    """LOG, with the tasks of its largest stage repeated until that stage has TASKS of them."""
    lines = read(log).splitlines(keepends=True)
    by_stage: dict[bytes, list[bytes]] = {}
    for line in lines:
        if line.startswith(TASK_END):
            by_stage.setdefault(line.split(b",")[1], []).append(line)
    largest = max(by_stage.values(), key=len)
    forms = [re.sub(rb'"Task ID":\d+', b'"Task ID":%d', t.replace(b"%", b"%%")) for t in largest]
    for line in lines:
        yield line
        if line is largest[-1]:
            yield from (forms[n % len(forms)] % (10**7 + n) for n in range(tasks - len(largest)))


def write_fleet(logs: list[Path], count: int, out: Path) -> None:
    """COUNT applications with distinct ids, LOGS taken in turn."""
    out.mkdir()
    texts = [read(log) for log in logs]
    for number in range(count):
        text, name = texts[number % len(texts)], f"application_1700000000000_{number + 1:05}"
        app_id = APP_ID.search(text)
        assert app_id
        write_zstd([text.replace(app_id[1], name.encode())], out / f"{name}.zstd")
