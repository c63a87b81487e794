"""Makes large event logs out of real ones."""

import ctypes
import functools
import re
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

WORK = re.compile(rb'\{"Event":"[\w.]*SparkListener(Task|Stage|Job|SQL|DriverAccum)')
APPLICATION_END = b'{"Event":"SparkListenerApplicationEnd"'
TASK_END = b'{"Event":"SparkListenerTaskEnd"'
# Spark flushes its log after every other event.
UNFLUSHED = re.compile(
    rb'\{"Event":"SparkListener(Task|StageSubmitted|StageExecutorMetrics|EnvironmentUpdate)'
)
ZSTD_LEVEL_PARAMETER, ZSTD_CONTINUE, ZSTD_END = 100, 0, 2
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


class ZstdBuffer(ctypes.Structure):
    _fields_ = (("data", ctypes.c_char_p), ("size", ctypes.c_size_t), ("at", ctypes.c_size_t))


class SparkZstd:
    """Compresses as Spark does: as a stream at level 1, with no size stated."""

    def __init__(self) -> None:
        self.zstd = ctypes.CDLL("libzstd.so.1")
        self.zstd.ZSTD_createCCtx.restype = ctypes.c_void_p
        self.context = ctypes.c_void_p(self.zstd.ZSTD_createCCtx())
        self.zstd.ZSTD_CCtx_setParameter(self.context, ZSTD_LEVEL_PARAMETER, 1)
        self.room = ctypes.create_string_buffer(1 << 18)

    def add(self, text: bytes, mode: int = ZSTD_CONTINUE) -> bytes:
        source, stored = ZstdBuffer(text, len(text), 0), b""
        while True:
            target = ZstdBuffer(ctypes.cast(self.room, ctypes.c_char_p), len(self.room), 0)
            buffers = ctypes.byref(target), ctypes.byref(source)
            left = self.zstd.ZSTD_compressStream2(self.context, *buffers, mode)
            assert left >= 0
            stored += ctypes.string_at(self.room, target.at)
            if source.at == source.size and (mode == ZSTD_CONTINUE or not left):
                return stored

    def end_frame(self) -> bytes:
        return self.add(b"", ZSTD_END)


def write_zstd(pieces: Iterable[bytes], out: Path) -> None:
    """PIECES are whole lines. A frame ends wherever Spark would flush."""
    zstd, is_open = SparkZstd(), False
    with out.open("wb") as file:
        for line in (line for piece in pieces for line in piece.splitlines(keepends=True)):
            is_open = bool(UNFLUSHED.match(line))
            file.write(zstd.add(line) + (b"" if is_open else zstd.end_frame()))
        if is_open:
            file.write(zstd.end_frame())


def flushes(text: bytes) -> Iterator[bytes]:
    """The text of each frame."""
    start = end = 0
    for line in text.splitlines(keepends=True):
        end += len(line)
        if end == len(text) or not UNFLUSHED.match(line):
            yield text[start:end]
            start = end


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


def write_fleet(logs: list[Path], numbers: range, out: Path) -> None:
    """An application for each of NUMBERS, with LOGS taken in turn."""
    zstd = SparkZstd()

    def frame(text: bytes) -> bytes:
        return zstd.add(text) + zstd.end_frame()

    unchanged_frame = functools.cache(frame)
    sources = [(APP_ID.findall(text)[0], list(flushes(text))) for text in map(read, logs)]
    out.mkdir()
    for number in numbers:
        (old, texts), new = (
            sources[number % len(logs)],
            f"application_1700000000000_{number + 1:05}",
        )
        with (out / f"{new}.zstd").open("wb") as file:
            for text in texts:
                renamed = text.replace(old, new.encode())
                file.write(unchanged_frame(text) if renamed is text else frame(renamed))
