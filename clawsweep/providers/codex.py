"""The adapter for OpenAI's Codex CLI."""

import json
import os
import re
import tomllib
from typing import Any

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.processes import Finished, find_program
from clawsweep.providers.agents import Call, calling, config_home, option
from clawsweep.providers.answers import read_answer
from clawsweep.providers.base import Access, Adapter, Reply, Request, Settings
from clawsweep.providers.environment import agent_environment, cloud_variables, settings_among
from clawsweep.providers.events import dig, events, table, total
from clawsweep.providers.file_tools import file_tools
from clawsweep.providers.prompts import prompt_file
from clawsweep.providers.schema import schema_text
from clawsweep.providers.tokens import unless_truncated
from clawsweep.providers.tool_server import SERVER_NAME, START_SECONDS
from clawsweep.providers.tools import guarded
from clawsweep.state.runs import Usage
from clawsweep.text import decode

_VARIABLES = ("CODEX_HOME", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "CODEX_CA_CERTIFICATE", "CODEX_OSS_*", "OPENAI_*")
_CONFIG = {
    "approval_policy": "never",
    "analytics.enabled": False,
    "web_search": "disabled",
    "skills.include_instructions": False,
    "agents.enabled": False,
    "project_doc_max_bytes": 0,
    "tool_output_token_limit": 25_000,
    "shell_environment_policy.inherit": "core",
    "sandbox_workspace_write.exclude_slash_tmp": True,
    "sandbox_workspace_write.network_access": False,
    "sandbox_workspace_write.writable_roots": [],
}
# Its shell can read every file of the user, whatever the sandbox, so it gets our file tools instead.
_UNWANTED = """
    apps browser_use computer_use goals image_generation multi_agent plugins shell_tool sleep_tool
    unbounded_connection_retries view_image
"""


def complete(request: Request) -> Reply:
    config = _user_config(request.settings)
    features = _UNWANTED.split()
    if request.workdir:
        request = request._replace(tools=[*request.tools, *guarded(file_tools(request.workdir, request.access))])
    with calling(request) as call:
        args = _arguments(call, config)
        environment = _environment(config) | {"TMPDIR": str(call.scratch)}  # its sandbox lets commands write there
        while True:
            disabling = [part for feature in features for part in ("--disable", feature)]
            done = call.run(_program(), [*args, *disabling, "-"], environment, request.prompt)
            # Features come and go between versions, and Codex stops at one it lacks before it sends anything.
            unknown = re.search(r"Unknown feature flag: (\w+)", done.stderr)
            if not (done.status and unknown and unknown[1] in features):
                break
            features.remove(unknown[1])
        reply = _reply(call, done)
    return unless_truncated(request, reply) if config.get("model_provider", "openai") != "openai" else reply


def environment_behind_acp(request: Request) -> dict[str, str]:
    """Returns the variables that put Codex's ACP adapter under the restrictions of `complete`."""
    config = _user_config(request.settings)
    overrides = _overrides(request, config) | {"features": dict.fromkeys(_UNWANTED.split(), False)}
    return _environment(config) | {"CODEX_CONFIG": json.dumps(overrides), "INITIAL_AGENT_MODE": "read-only"}


def _overrides(request: Request, config: dict[str, Any]) -> dict[str, Any]:
    overrides: dict[str, Any] = {f"mcp_servers.{name}.enabled": False for name in table(config.get("mcp_servers"))}
    if request.access is Access.NONE:
        overrides["model_instructions_file"] = str(prompt_file("system"))
    overrides |= _CONFIG | dict(request.settings.codex_config)
    if effort := request.settings.reasoning_effort:
        overrides["model_reasoning_effort"] = effort
    return {key: value for key, value in overrides.items() if value is not None}


def _arguments(call: Call, config: dict[str, Any]) -> list[str]:
    request = call.request
    overrides = _overrides(request, config) | _tool_server(call)
    return [
        *("exec", "--json", "--ephemeral", "--ignore-rules", "--skip-git-repo-check", "--cd", str(call.folder)),
        *("--output-schema", call.file("schema.json", schema_text(request.schema))),
        *("--output-last-message", call.file("answer.json", "")),
        *_sandbox(request.access),
        *option("--model", request.settings.model),
        *(part for key, value in overrides.items() for part in ("-c", _assignment(key, value))),
        # Only this inline form keeps a folder's own `.codex` from being trusted.
        *("-c", f'projects={{{json.dumps(str(call.folder), ensure_ascii=False)}={{trust_level="untrusted"}}}}'),
    ]


def _tool_server(call: Call) -> dict[str, Any]:
    if not call.tool_command:
        return {}
    command, *args = call.tool_command
    server = {
        "command": command,
        "args": args,
        "enabled": True,
        "required": True,  # or the first turn may start without the tools
        "startup_timeout_sec": START_SECONDS,
        "default_tools_approval_mode": "approve",
        "omit_tools_from": ["deferred", "code_mode"],  # or the model would have to search for the tools
    }
    return {f"mcp_servers.{SERVER_NAME}.{key}": value for key, value in server.items()}


def _assignment(key: str, value: object) -> str:
    if not re.fullmatch(r"\w[\w.:@/ -]*", key):
        raise ClawsweepError(f"not a Codex config key: {key!r}", Exit.USAGE, "Correct provider.codexConfig.")
    return f"{key}={json.dumps(value, ensure_ascii=False)}"


def _sandbox(access: Access) -> list[str]:
    mode = os.environ.get("CLAWPATCH_CODEX_SANDBOX", "").strip()
    if mode in ("bypass", "none"):
        return ["--dangerously-bypass-approvals-and-sandbox"]
    return ["--sandbox", mode or ("workspace-write" if access is Access.WRITE else "read-only")]


def _reply(call: Call, done: Finished) -> Reply:
    seen = events(done.stdout)
    turns = [event.get("usage") for event in seen if event.get("type") == "turn.completed"]
    # `error` events also occur in runs that succeed, so they count only once the run has failed.
    failed = [dig(event, "error", "message") for event in seen if event.get("type") == "turn.failed"]
    if failed or (done.status and not turns):
        errors = failed or [event.get("message") for event in seen if event.get("type") == "error"]
        raise call.failure(done, errors[-1] if errors else None)
    said = [dig(event, "item", "text") for event in seen if dig(event, "item", "type") == "agent_message"]
    usage = Usage(
        input_tokens=total(turns, "input_tokens"),
        cached_input_tokens=total(turns, "cached_input_tokens"),
        output_tokens=total(turns, "output_tokens"),
    )
    return Reply(str(said[-1]) if said else read_answer(call.scratch / "answer.json"), usage)


def _user_config(settings: Settings) -> dict[str, Any]:
    """Returns the user's `config.toml`, with its profile and `codexConfig` applied. Codex reports a bad file."""
    path = config_home("CODEX_HOME", ".codex") / "config.toml"
    try:
        config = tomllib.loads(decode(path.read_bytes()))
    except (OSError, ValueError):
        config = {}
    profile = dig(config, "profiles", str(settings.codex_config.get("profile") or config.get("profile")))
    return config | table(profile) | dict(settings.codex_config)


def _environment(config: dict[str, Any]) -> dict[str, str]:
    """Returns the variables for Codex, with those in which its model provider expects a key, headers or a cloud."""
    name = str(config.get("model_provider"))
    provider = table(dig(config, "model_providers", name))
    given = [value for key, value in config.items() if key.endswith(".env_key") or ".env_http_headers." in key]
    named = (provider.get("env_key"), *table(provider.get("env_http_headers")).values(), *given)
    # A provider of the user's own naming shows its cloud by a table such as `aws`, or by its address.
    clouds = cloud_variables(" ".join([name, *provider, str(provider.get("base_url"))]))
    return agent_environment([*_VARIABLES, *clouds, *map(str, filter(None, named))])


def _identity(settings: Settings) -> object:
    config = _user_config(settings)
    chosen = {key: value for key, value in config.items() if re.search("model|profile|instructions|base_url", key)}
    return [chosen, dict(settings.codex_config), settings_among(_VARIABLES)]


def _program() -> str | None:
    return find_program("codex")


ADAPTER = Adapter(
    complete,
    _program,
    "Install it with `npm i -g @openai/codex`, then run `codex login`.",
    identity=_identity,
    has_tools=True,
    takes_tools=True,
)
