"""Reads timelines, plan graphs and pages back, and checks them with the tools that users have."""

import json
import re
import subprocess
from collections import namedtuple
from xml.etree import ElementTree

from support.eventlog import EventLog, exception, metric, node, task

SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = "</script><img src=x onerror=alert(1)>"

Mark = namedtuple("Mark", "classes x y width tooltip")


def hostile_log(text, app_id="app-1", **options):
    """A failed application with TEXT wherever a log can have words of its own."""
    log = EventLog(app_id, text, user=text, properties={f"spark.{text}": text}, **options)
    plan = node(text, node("Scan", text=text, metrics=[metric(1, text)]))
    with log.query(text, plan, error=text):
        log.job([task(500, accums={1: 7}), task(900, reason=exception("E", text))], failure=text)
    log.remove_executor(1, text)
    return log


def check_pictures(root):
    """Every SVG below ROOT passes xmllint, and every graph dot. Gives how many there are."""
    timelines, graphs = sorted(root.glob("*/timeline.svg")), sorted(root.glob("*/query-*.dot"))
    for command, files in (["xmllint", "--noout"], timelines), (["dot", "-Tsvg"], graphs):
        for start in range(0, len(files), 200):
            words = command + files[start : start + 200]
            done = subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
            assert (done.returncode, done.stderr.decode()) == (0, "")
    return len(timelines), len(graphs)


def read_lanes(path):
    """{lane's name: [Mark]}"""
    lanes = {}
    for lane in ElementTree.parse(path).iterfind(f".//{SVG}g[@class='lane']"):
        lanes[lane.findtext(f"{SVG}text")] = [
            Mark(
                rect.get("class").split(),
                *(float(rect.get(key)) for key in ("x", "y", "width")),
                rect.findtext(f"{SVG}title"),
            )
            for rect in lane.iter(f"{SVG}rect")
        ]
    return lanes


def draw_graph(path):
    """What dot draws, as {the name of a node, edge or cluster: (its classes, its texts)}."""
    drawing = subprocess.run(["dot", "-Tsvg", path], capture_output=True, check=True).stdout
    return {
        group.findtext(f"{SVG}title"): (
            group.get("class").split(),
            [text.text for text in group.iter(f"{SVG}text")],
        )
        for group in ElementTree.fromstring(drawing).iterfind(f"{SVG}g/{SVG}g")
    }


def read_page(path):
    """{table's name: (its rows as dictionaries, how many there are in all)}"""
    tables = {}
    for name, text in re.findall(r'data-table="(\w+)">(.*?)</script>', path.read_text(), re.S):
        table = json.loads(text)
        keys = [column[0] for column in table["columns"]]
        tables[name] = [dict(zip(keys, row, strict=True)) for row in table["rows"]], table["total"]
    return tables
