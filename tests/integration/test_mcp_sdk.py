"""The MCP server, with the protocol's official SDK as its client."""

import json
import shutil
import subprocess
from pathlib import Path

from support.asking import sweep_fleet
from support.program import PROGRAM

SDK = "@modelcontextprotocol/sdk@1.32.3"
CALLS = {
    "overview": ({}, "13 applications"),
    "alerts": ({}, "failing"),
    "job_history": ({"job": "billing"}, "billing-11"),
    "run": ({"id": "export-1"}, "no such bucket"),
    "compare": ({"id": "billing"}, "skew"),
    "query": ({"sql": "SELECT max(user) FROM applications"}, "etl"),
    "tables": ({"name": "stages"}, "taskMsMax"),
}


def test_the_sdk_lists_and_calls_every_tool(tmp_path):
    output = sweep_fleet(tmp_path).root
    install = ["npm", "install", "--prefix", tmp_path, "--ignore-scripts", "--no-audit", SDK]
    subprocess.run(install, check=True, capture_output=True)
    client = shutil.copy(Path(__file__).parent / "mcp/client.mjs", tmp_path)
    calls = [{"name": name, "arguments": arguments} for name, (arguments, _) in CALLS.items()]
    command = ["node", client, PROGRAM, output, json.dumps(calls)]
    answer = json.loads(subprocess.check_output(command, timeout=120))
    assert answer["server"]["name"] == "sparkprof"
    assert {tool["name"] for tool in answer["tools"]} == CALLS.keys()
    assert all(tool["annotations"]["readOnlyHint"] for tool in answer["tools"])
    for result, (_, expected) in zip(answer["results"], CALLS.values(), strict=True):
        assert not result["isError"] and expected in result["content"][0]["text"]
