"""`sparkprof mcp`, spoken to by hand. tests/integration has the official client."""

import json

import pytest

from support.asking import ask, sweep_fleet
from support.program import read_tree

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    return sweep_fleet(tmp_path_factory.mktemp("fleet")).root


def request(method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": 7, "method": method, "params": params})


def talk(fleet, *lines, options=()):
    done = ask("mcp", *options, fleet, input="\n".join(lines))
    return [json.loads(line) for line in done.stdout.splitlines()]


def call(fleet, tool, *, options=(), fails=False, **arguments):
    lines = request("tools/call", name=tool, arguments=arguments), request("ping")
    reply, pong = talk(fleet, *lines, options=options)
    assert pong["result"] == {} and reply["result"]["isError"] == fails, reply
    return reply["result"]["content"][0]["text"]


def test_an_assistant_can_learn_why_a_job_was_slow(fleet):
    before = read_tree(fleet)
    assert call(fleet, "overview") == ask("show", fleet).stdout
    assert '"failing","export"' in call(fleet, "alerts")
    history = call(fleet, "job_history", job="billing").splitlines()
    assert len(history) == 13 and '"billing-11"' in history[1]
    comparison = call(fleet, "compare", id="billing")
    assert "billing-10" in comparison and "skew" in comparison
    assert "spark.sql.shuffle.partitions" in comparison
    assert "Nothing got slower" in call(fleet, "compare", id="billing-3", base="billing-1")
    assert call(fleet, "run", id="billing-11") == ask("show", fleet, "billing-11").stdout
    assert "\nfindings: " in call(fleet, "tables")
    assert "wallCostMs" in call(fleet, "tables", name="findings")
    assert call(fleet, "query", sql="SELECT count(*) AS n FROM applications") == "n\n13\n"
    assert read_tree(fleet) == before


def test_a_wrong_call_is_explained(fleet):
    assert "needs 'id'" in call(fleet, "run", id=3, fails=True)
    assert "takes only 'id'" in call(fleet, "run", id="billing", ids="x", fails=True)
    assert "no application or job" in call(fleet, "run", id="nope", fails=True)
    assert "no earlier run" in call(fleet, "compare", id="export", fails=True)
    assert "only a SELECT" in call(fleet, "query", sql="DROP TABLE findings", fails=True)


def test_replies_are_bounded_in_size_and_time(fleet):
    text = call(fleet, "query", sql=ENDLESS.format("i"))
    assert 30_000 < len(text) < 33_000 and "is cut" in text.splitlines()[-1]
    options = ["--call-timeout", "1"]
    sql = ENDLESS.format("max(i)")
    assert "time limit" in call(fleet, "query", sql=sql, options=options, fails=True)


def test_the_protocols_own_errors(fleet):
    replies = talk(
        fleet,
        "\ufeff" + request("initialize", protocolVersion="2025-03-26") + "\r",
        '{"jsonrpc":"2.0","method":"notifications/initialized"}',
        "",
        request("initialize", protocolVersion="1999-01-01"),
        f"[{request('ping')}]",
        "{",
        '{"id":7}',
        request("resources/list"),
        request("tools/call", name="nope"),
        request("ping", padding="x" * 2**20),
    )
    known, unknown, batch, *errors = replies
    assert known["result"]["protocolVersion"] == "2025-03-26"
    assert unknown["result"]["protocolVersion"] == "2025-11-25"
    assert batch == [{"jsonrpc": "2.0", "id": 7, "result": {}}]
    assert [(reply["id"], reply["error"]["code"]) for reply in errors] == [
        (None, -32700),
        (7, -32600),
        (7, -32601),
        (7, -32602),
        (None, -32600),
    ]
