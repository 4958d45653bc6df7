"""The adapter for xAI's Grok Build."""

import json

from clawsweep.processes import find_program
from clawsweep.providers.agents import calling, option
from clawsweep.providers.base import Access, Adapter, Reply, Request
from clawsweep.providers.environment import agent_environment, settings_among
from clawsweep.providers.events import events, reported_cost, total
from clawsweep.providers.failures import unfinished
from clawsweep.state.runs import Usage

_VARIABLES = ("XAI_*", "GROK_*")
_READING = "read_file,grep,list_dir"
_TOOLS = {
    # An empty list might mean every tool, so one is allowed and then taken away.
    Access.NONE: ("--tools", "list_dir", "--disallowed-tools", "list_dir,Agent", "--sandbox", "read-only"),
    # Only the strict profile keeps its tools from reading the user's other files.
    Access.READ: ("--tools", _READING, "--disallowed-tools", "Agent", "--sandbox", "strict"),
    Access.WRITE: (
        *("--tools", f"{_READING},search_replace", "--disallowed-tools", "Agent"),
        *("--sandbox", "strict", "--always-approve"),
    ),
}


def complete(request: Request) -> Reply:
    with calling(request) as call:
        args = [
            *("--prompt-file", call.file("prompt.md", call.prompt), "--verbatim", "--output-format", "json"),
            *("--no-auto-update", "--cwd", str(call.folder), "--deny", "MCPTool", *_TOOLS[request.access]),
            *option("-m", request.settings.model),
            *option("--effort", request.settings.reasoning_effort),
        ]
        done = call.run(_program(), args, agent_environment(_VARIABLES))
    result = (events(done.stdout) or [{}])[-1]
    if "stopReason" not in result:
        raise call.failure(done, result.get("message"))
    usage = Usage(
        input_tokens=total(
            [result], "usage.input_tokens", "usage.cache_read_input_tokens", "usage.cache_creation_input_tokens"
        ),
        cached_input_tokens=total([result], "usage.cache_read_input_tokens"),
        output_tokens=total([result], "usage.output_tokens"),
        cost_usd=reported_cost([result.get("total_cost_usd")]),
    )
    if result["stopReason"] not in ("end_turn", "EndTurn"):
        raise unfinished("grok", result["stopReason"], usage)
    structured = result.get("structuredOutput")
    return Reply(json.dumps(structured, ensure_ascii=False) if structured else str(result.get("text") or ""), usage)


def _program() -> str | None:
    return find_program("grok")


_SETUP = "Install Grok Build, then run `grok login` or set XAI_API_KEY."
ADAPTER = Adapter(complete, _program, _SETUP, identity=lambda _: settings_among(_VARIABLES), has_tools=True)
