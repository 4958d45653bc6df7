"""Our tools as an agent meets them over MCP. `test_real_agents.py` has the real agents."""

import socket
import subprocess
import sys
from pathlib import Path

import pytest

from clawsweep.providers.tools import MOST_TOOL_CALLS, guarded, run_tool
from tests.providers import lookup
from tests.providers.lookup import SHOUT, ask, runner


def test_an_agent_calls_a_tool_in_our_process_and_gets_masked_text(codex, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", secret := "k3Jd8sLq02mZx7Vb")
    seen = []
    tool = SHOUT._replace(run=lambda given: seen.append(given.word) or f"é {secret}")
    codex.reply(lambda call: {"said": f"{call.tools} {call.use('shout', word='ü')}"})
    said = ask(runner("codex"), tool)
    assert seen == ["ü"]
    assert said.startswith("['shout'] é ")
    assert secret not in said


def test_the_port_answers_only_to_the_key_and_only_during_the_call(codex):
    ports = []

    def knock(call):
        address_file = Path(call.tool_command[-1])
        assert address_file.parent.stat().st_mode & 0o077 == 0
        ports.append(int(address_file.read_text().split()[0]))
        with socket.create_connection(("127.0.0.1", ports[0])) as connection:
            connection.sendall(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
            return {"said": repr(connection.recv(100))}

    codex.reply(knock)
    assert ask(runner("codex")) == "b''"
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", ports[0]))


def test_the_sdk_is_not_imported_unless_the_agent_connects(codex):
    command = [sys.executable, "-X", "importtime", lookup.__file__, "codex"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert codex.calls[0].tool_command
    assert "tool_server" in imported
    assert "mcp" not in imported


@pytest.mark.parametrize(
    ("name", "arguments", "said"),
    [
        ("shout", '{"word": "a"}', "A"),
        ("shout", '{"word": "a", "times": "2"}', "AA"),
        ("shout", "", "The arguments are wrong: word"),
        ("shout", '{"word": ', "The arguments must be one JSON object"),
        ("shout", "[1]", "The arguments must be one JSON object"),
        ("whisper", "{}", "There is no such tool. The tools are: shout."),
    ],
)
def test_a_call_gets_its_output_or_a_sentence(name, arguments, said):
    assert run_tool([SHOUT], name, arguments).startswith(said)


def test_past_the_budget_a_tool_says_to_answer():
    tools = guarded([SHOUT])
    *within, past = (run_tool(tools, "shout", '{"word": "a"}') for _ in range(MOST_TOOL_CALLS + 1))
    assert set(within) == {"A"}
    assert "give your answer now" in past
