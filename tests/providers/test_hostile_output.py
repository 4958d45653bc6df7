"""Whatever a provider prints, the call ends in an answer or in an expected error."""

import contextlib
import json
import sys
from random import Random

import pytest

from clawsweep import processes
from clawsweep.api.health import Ready
from clawsweep.errors import ClawsweepError
from clawsweep.providers import agents, catalog
from clawsweep.providers.answers import BadAnswer, parse_answer
from clawsweep.providers.base import Request, Settings
from clawsweep.providers.events import MAX_NESTING, events
from tests.providers.model_server import ModelServer, Script
from tests.support.mutation import damaged_text, damaged_value

ROUNDS = 300
READY = '{"ready": true}'
TEXT = {"type": "text", "text": READY}
USAGE = {"input_tokens": 5, "output_tokens": 2, "prompt_tokens": 5, "inputTokens": 5, "input": 5, "cost": {"total": 1}}
ERROR = {"message": "Busy", "code": 500, "data": {"message": "Later", "statusCode": 500}}
RESULT = {"type": "result", "subtype": "success", "result": READY, "usage": USAGE, "total_cost_usd": 0.1}
PI = {"role": "assistant", "content": [TEXT], "usage": USAGE, "stopReason": "stop"}
CHUNK = {"sessionUpdate": "agent_message_chunk", "content": TEXT, "cost": {"amount": 0.1}}
# The events of a run that answers, and of one that fails.
RUNS = {
    "codex": (
        [{"item": {"type": "agent_message", "text": READY}}, {"type": "turn.completed", "usage": USAGE}],
        [{"type": "error", "message": "Busy"}, {"type": "turn.failed", "error": ERROR}],
    ),
    "claude": ([RESULT], [RESULT | {"is_error": True, "api_error_status": 500}]),
    "cursor": ([RESULT], [RESULT | {"is_error": True}]),
    "grok": ([{"text": READY, "stopReason": "end_turn", "usage": USAGE, "total_cost_usd": 0.1}], [ERROR]),
    "opencode": (
        [{"type": "text", "part": TEXT}, {"type": "step_finish", "part": {"tokens": USAGE, "cost": 0.1}}],
        [{"type": "error", "error": ERROR}],
    ),
    "pi": ([{"type": "message_end", "message": PI}], [{"type": "message_end", "message": PI | {"stopReason": "x"}}]),
    "acpx": (
        [{"params": {"update": CHUNK}}, {"result": {"stopReason": "end_turn", "usage": USAGE}}],
        [{"error": ERROR}],
    ),
}


def lines(printed):
    return "\n".join(map(json.dumps, printed))


@pytest.mark.parametrize("name", RUNS)
def test_damaged_output_is_an_answer_or_an_expected_error(name, monkeypatch):
    def ask(output, status):
        monkeypatch.setattr(agents.Call, "run", lambda *_: processes.Finished(status, output, "", False))
        reply = catalog.load(name).complete(Request("doctor", "Ready?", {}, settings=Settings(name)))
        json.dumps(reply.usage.as_json(), allow_nan=False)
        assert 0 <= reply.usage.input_tokens < 10**15
        return parse_answer(reply.text, Ready)

    random = Random(name)
    assert ask(lines(RUNS[name][0]), 0).ready
    for _ in range(ROUNDS):
        printed = random.choice(RUNS[name])
        retyped = [damaged_value(random, event) if random.random() < 0.7 else event for event in printed]
        with contextlib.suppress(ClawsweepError, BadAnswer):
            ask(random.choice([lines(retyped), damaged_text(random, lines(printed))]), random.choice([0, 0, 1]))


@pytest.mark.parametrize("levels", [MAX_NESTING, sys.getrecursionlimit() - 60, 10_000])
def test_json_past_the_nesting_limit_is_refused(levels):
    deep = f'{{"ready": {"[" * levels}{"]" * levels}}}'
    with pytest.raises(BadAnswer, match="over the limit of 100 levels"):
        parse_answer(deep, Ready)
    assert events(f"{deep}\n{READY}") == [{"ready": True}]


def test_an_agent_that_prints_without_end_is_stopped(branch, codex):
    codex.path.write_text("#!/bin/sh\nexec cat /dev/zero\n")
    assert "over the limit of 1,000 MB" in branch.run("review", status=8).stderr


def test_an_event_too_large_to_keep_is_named_as_such(branch, scripted):
    scripted("claude").path.write_text(f"#!{sys.executable}\nprint('x' * {processes.MAX_OUTPUT_BYTES})\n")
    assert "over the limit of 16 MB" in branch.run("review", "--provider", "claude", status=8).stderr


@pytest.mark.parametrize("status", [200, 500])
def test_a_servers_body_is_not_read_past_the_limit(branch, status):
    with ModelServer(Script(status=status, body=" " * (processes.MAX_OUTPUT_BYTES + 1))) as server:
        env = {"OPENAI_BASE_URL": server.url, "CLAWPATCH_OPENAI_TIMEOUT_MS": "9" * 20}
        assert "over the limit of 16 MB" in branch.run("review", "--provider", "openai", env=env, status=8).stderr


def test_an_agents_settings_of_the_wrong_type_are_left_to_the_agent(branch, codex, isolated_user):
    (isolated_user / ".codex").mkdir()
    config = 'mcp_servers = 1\nmodel_provider = "own"\n[model_providers]\nown = 2\n'
    (isolated_user / ".codex/config.toml").write_text(config)
    assert branch.json("review")["complete"]
