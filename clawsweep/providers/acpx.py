"""The adapter for acpx, which drives any Agent Client Protocol agent. The model is `AGENT` or `AGENT:MODEL`.

It is given no tools: acpx grants a kind of tool, not a place, so nothing would keep an agent inside the private copy.
"""

import re
import sys
from pathlib import Path
from typing import Any

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.processes import find_program
from clawsweep.providers import claude, codex, opencode
from clawsweep.providers.agents import Call, calling, option, user_settings
from clawsweep.providers.base import Adapter, Reply, Request, Settings
from clawsweep.providers.environment import MODEL_VARIABLES, agent_environment, settings_among
from clawsweep.providers.events import dig, events, reported_cost, table, text_of, total
from clawsweep.providers.failures import failure, unfinished
from clawsweep.providers.settings import count_from
from clawsweep.providers.tokens import unless_truncated
from clawsweep.state.runs import Usage

_BUILT_IN = """
    antigravity claude codex copilot cursor devin droid fast-agent fx gemini grok-build iflow junie kilocode kimi kiro
    mcode mux openclaw opencode pi pool qoder qwen trae zeroclaw
"""
_VARIABLES = ("ACPX_*", *MODEL_VARIABLES)


def complete(request: Request) -> Reply:
    agent, model = _agent(request.settings), (request.settings.model or "").partition(":")[2]
    with calling(request) as call:
        done = call.run(_program(), _arguments(call, agent, model), _environment(request, agent), call.prompt)
    seen = events(done.stdout)
    result = next((event["result"] for event in reversed(seen) if dig(event, "result", "stopReason")), None)
    if result is None:
        fault: dict[str, Any] = next((event["error"] for event in reversed(seen) if dig(event, "error", "message")), {})
        raise call.failure(done, fault and f"{fault['message']} {dig(fault, 'data', 'message') or ''}")
    updates = [dig(event, "params", "update") for event in seen]
    usage = Usage(
        input_tokens=total([result], "usage.inputTokens", "usage.cachedReadTokens", "usage.cachedWriteTokens"),
        cached_input_tokens=total([result], "usage.cachedReadTokens"),
        output_tokens=total([result], "usage.outputTokens"),
        cost_usd=reported_cost([cost for update in updates if (cost := dig(update, "cost", "amount"))][-1:]),
    )
    if result["stopReason"] != "end_turn":
        raise unfinished("acpx", result["stopReason"], usage)
    said = _last_message(updates)
    # Codex's adapter passes a failed request on as if the model had said it.
    if not usage.output_tokens and re.search(r"^(?:unexpected status|exceeded retry limit|You've hit)", said, re.M):
        raise failure("acpx", said)
    return unless_truncated(request, Reply(said, usage))


def _arguments(call: Call, agent: str, model: str) -> list[str]:
    retries = count_from("CLAWPATCH_ACPX_PROMPT_RETRIES", 1)
    return [
        *("--format", "json", "--json-strict", "--suppress-reads", "--deny-all", "--no-terminal", "--no-fs"),
        *("--mcp-config", call.file("mcp.json", '{"mcpServers":[]}'), "--prompt-retries", str(retries)),
        *option("--model", model),
        *(*_agent_arguments(agent), "exec", "--file", "-"),
    ]


def _agent(settings: Settings) -> str:
    return (settings.model or "codex").partition(":")[0]


def _agent_arguments(agent: str) -> list[str]:
    configured = _user_agents()
    # acpx runs a name that it does not know as a command, and a repository's config may name the model.
    if agent not in (*_BUILT_IN.split(), *configured):
        hint = f"--model is AGENT or AGENT:MODEL. Add it to ~/.acpx/config.json, or use one of: {_BUILT_IN.strip()}"
        raise ClawsweepError(f"acpx has no agent named {agent}", Exit.USAGE, " ".join(hint.split()))
    if agent == "opencode" and agent not in configured and find_program(agent) and sys.platform != "win32":
        return ["--agent", "opencode acp"]  # by name, npx would download a second copy
    return [agent]


def _environment(request: Request, agent: str) -> dict[str, str]:
    """Returns the variables for acpx, with a known agent's own restrictions: a denial binds only one that asks."""
    environment = agent_environment(_VARIABLES)
    if agent == "opencode":
        return environment | opencode.environment(request)
    if agent == "claude":
        return environment | claude.environment(request)
    return environment | codex.environment_behind_acp(request) if agent == "codex" else environment


def _last_message(updates: list[Any]) -> str:
    """Returns what the agent said after its last use of a tool."""
    chunks: list[object] = []
    for update in updates:
        if dig(update, "sessionUpdate") == "tool_call":
            chunks.clear()
        elif dig(update, "sessionUpdate") == "agent_message_chunk":
            chunks.append(update.get("content"))
    return text_of(chunks)


def _user_agents() -> dict[str, Any]:
    return table(user_settings(Path.home() / ".acpx" / "config.json").get("agents"))


def _identity(settings: Settings) -> object:
    agent = _agent(settings)
    known = {"claude": claude, "codex": codex, "opencode": opencode}.get(agent)
    return [_user_agents().get(agent), known and known.ADAPTER.identity(settings), settings_among(_VARIABLES)]


def _program() -> str | None:
    return find_program("acpx")


_SETUP = "Install it with `npm i -g acpx`, and log in to the agent that --model names."
ADAPTER = Adapter(
    complete,
    _program,
    _SETUP,
    180_000,
    prepare=lambda request: _agent_arguments(_agent(request.settings)),
    identity=_identity,
)
