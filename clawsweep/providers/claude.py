"""The adapter for Anthropic's Claude Code."""

import json
import os
from pathlib import Path
from typing import Any

from clawsweep.processes import find_program
from clawsweep.providers.agents import Call, calling, config_home, option, user_settings
from clawsweep.providers.base import Access, Adapter, Reply, Request, Settings
from clawsweep.providers.environment import agent_environment, cloud_variables, settings_among
from clawsweep.providers.events import events, reported_cost, table, total
from clawsweep.providers.prompts import prompt_file
from clawsweep.providers.schema import schema_text
from clawsweep.providers.tool_server import SERVER_NAME, START_SECONDS
from clawsweep.state.runs import Usage

_VARIABLES = ("ANTHROPIC_*", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_*", "CLAUDE_CODE_SKIP_*")
_TOOLS = {Access.NONE: "", Access.READ: "Read,Grep,Glob", Access.WRITE: "Read,Grep,Glob,Edit,Write"}
_SWITCHES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or an `@path` in the source would attach that file
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "MCP_TIMEOUT": str(START_SECONDS * 1000),
}
_TUNING = """
    API_TIMEOUT_MS DISABLE_PROMPT_CACHING* ENABLE_PROMPT_CACHING* MAX_THINKING_TOKENS CLAUDE_CODE_API_KEY_HELPER_*
    CLAUDE_CODE_AWS_* CLAUDE_CODE_CERT_STORE CLAUDE_CODE_CLIENT_* CLAUDE_CODE_DISABLE_* CLAUDE_CODE_GIT_BASH_PATH
    CLAUDE_CODE_MAX_OUTPUT_TOKENS CLAUDE_CODE_PROXY_*
"""
_MANAGED_FOLDERS = ("/etc/claude-code", "/Library/Application Support/ClaudeCode", "C:/Program Files/ClaudeCode")
_EFFORTS = {"none": "low", "minimal": "low"}


def complete(request: Request) -> Reply:
    with calling(request) as call:
        done = call.run(_program(), [*_arguments(request), *_tool_server(call)], environment(request), request.prompt)
    result = next((event for event in events(done.stdout) if event.get("type") == "result"), None)
    if result is None:
        raise call.failure(done)
    usage = _usage(result)
    if result.get("is_error") and result.get("subtype") != "error_max_structured_output_retries":
        raise call.failure(done, result.get("result") or result.get("errors"), result.get("api_error_status"), usage)
    structured = result.get("structured_output")
    return Reply(json.dumps(structured, ensure_ascii=False) if structured else str(result.get("result") or ""), usage)


def environment(request: Request) -> dict[str, str]:
    """Returns the variables for Claude Code, with those of the cloud that the user or an administrator turned on."""
    managed = [user_settings(Path(folder, "managed-settings.json")) for folder in _MANAGED_FOLDERS]
    sources = [os.environ, *(table(settings.get("env")) for settings in (_user_settings(), *managed))]
    switches = [
        name
        for source in sources
        for name, value in source.items()
        if name.startswith("CLAUDE_CODE_USE_") and str(value).lower() not in ("", "0", "false")
    ]
    inherited = agent_environment([*_VARIABLES, *_TUNING.split(), *cloud_variables(" ".join(switches))])
    # It would retry even a refused key for minutes. With tools, a retry of ours would pay for every turn again.
    has_turns = request.tools or request.access is not Access.NONE
    return inherited | _SWITCHES | {"CLAUDE_CODE_MAX_RETRIES": "3" if has_turns else "0"}


def _arguments(request: Request) -> list[str]:
    effort = request.settings.reasoning_effort
    # Behind a `.cmd` file, Windows would read these characters as its own even inside an argument.
    schema = schema_text(request.schema).translate({ord(mark): f"\\u{ord(mark):04x}" for mark in "%&|<>^!"})
    return [
        *("-p", "--output-format", "json", "--json-schema", schema, "--no-session-persistence"),
        *("--setting-sources", "user", "--strict-mcp-config", "--disable-slash-commands"),
        *("--tools", _TOOLS[request.access]),
        *("--permission-mode", "acceptEdits" if request.access is Access.WRITE else "dontAsk"),
        *option("--system-prompt-file", str(prompt_file("system")) if request.access is Access.NONE else None),
        *option("--model", request.settings.model),
        *option("--effort", effort and _EFFORTS.get(effort, effort)),
    ]


def _tool_server(call: Call) -> list[str]:
    """Returns the flags that admit our MCP server, if any, and none of the user's hooks."""
    if not call.tool_command:
        return ["--safe-mode"]  # which would turn our server off too
    command, *args = call.tool_command
    servers = {"mcpServers": {SERVER_NAME: {"command": command, "args": args, "alwaysLoad": True}}}
    return [
        *("--mcp-config", call.file("mcp.json", json.dumps(servers)), "--allowedTools", f"mcp__{SERVER_NAME}"),
        *("--settings", call.file("settings.json", json.dumps({"disableAllHooks": True, "outputStyle": "default"}))),
    ]


def _usage(result: dict[str, Any]) -> Usage:
    counts = [result.get("usage")]
    return Usage(
        input_tokens=total(counts, "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"),
        cached_input_tokens=total(counts, "cache_read_input_tokens"),
        output_tokens=total(counts, "output_tokens"),
        cost_usd=reported_cost([result.get("total_cost_usd")]),
    )


def _user_settings() -> dict[str, Any]:
    return user_settings(config_home("CLAUDE_CONFIG_DIR", ".claude") / "settings.json")


def _identity(_: Settings) -> object:
    own = _user_settings()
    return [own.get("model"), own.get("effortLevel"), own.get("env"), settings_among(_VARIABLES)]


def _program() -> str | None:
    return find_program(os.environ.get("CLAWPATCH_CLAUDE_BIN", "").strip() or "claude")


_SETUP = "Install it with `npm i -g @anthropic-ai/claude-code`, then log in with `claude` or set ANTHROPIC_API_KEY."
ADAPTER = Adapter(complete, _program, _SETUP, 180_000, identity=_identity, has_tools=True, takes_tools=True)
