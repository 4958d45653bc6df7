"""The adapter for OpenCode."""

import json
import os
import re
from collections.abc import Sequence

from clawsweep.processes import find_program
from clawsweep.providers.agents import calling, config_home, option
from clawsweep.providers.base import Access, Adapter, Reply, Request, Settings
from clawsweep.providers.environment import MODEL_VARIABLES, agent_environment, cloud_variables, settings_among
from clawsweep.providers.events import dig, events, first_event, reported_cost, text_of, total
from clawsweep.providers.failures import unfinished
from clawsweep.providers.prompts import prompt_text
from clawsweep.providers.tokens import unless_truncated
from clawsweep.providers.tool_server import SERVER_NAME, START_SECONDS
from clawsweep.state.runs import Usage
from clawsweep.text import decode

_VARIABLES = ("OPENCODE_API_KEY", "OPENCODE_CONFIG*", "OPENCODE_DISABLE_*", *MODEL_VARIABLES)
_TOOLS = {Access.NONE: (), Access.READ: ("read", "grep", "glob"), Access.WRITE: ("read", "grep", "glob", "edit")}


def complete(request: Request) -> Reply:
    args = [
        *("run", "--format", "json", "--pure", "--title", "clawsweep"),  # without a title, it asks the model for one
        *option("--model", request.settings.model),
        *option("--variant", request.settings.reasoning_effort),
    ]
    with calling(request, outside=True) as call:  # no flag stops it from loading a folder's plugins
        done = call.run(_program(), args, environment(request, call.tool_command), call.prompt)
    seen = events(done.stdout)
    steps = [event.get("part") for event in seen if event.get("type") == "step_finish"]
    errors = [event.get("error") for event in seen if event.get("type") == "error"]
    usage = Usage(
        input_tokens=total(steps, "tokens.input", "tokens.cache.read", "tokens.cache.write"),
        cached_input_tokens=total(steps, "tokens.cache.read"),
        output_tokens=total(steps, "tokens.output", "tokens.reasoning"),
        cost_usd=reported_cost(dig(step, "cost") for step in steps),
    )
    if errors:
        said = f"{dig(errors[0], 'name')}: {dig(errors[0], 'data', 'message')}"
        raise call.failure(done, said, dig(errors[0], "data", "statusCode"), usage)
    reason = dig(steps[-1], "reason") if steps else None
    if reason in ("length", "content-filter"):
        raise unfinished("opencode", reason, usage)
    if done.status and reason != "stop":
        raise call.failure(done, usage=usage)
    parts = [event.get("part") for event in seen if event.get("type") == "text"]
    last = [part for part in parts if dig(part, "messageID") == dig(parts[-1], "messageID")]
    return unless_truncated(request, Reply(text_of(last), usage))


def environment(request: Request, tool_command: Sequence[str] = ()) -> dict[str, str]:
    permission: dict[str, object] = {"*": "deny", **dict.fromkeys(_TOOLS[request.access], "allow")}
    if request.workdir:
        permission["external_directory"] = {"*": "deny", str(request.workdir / "*"): "allow"}
    # Formatters and language servers load a project's code. An agent's own rules would outrank the general ones.
    ours: dict[str, object] = {
        "formatter": False,
        "lsp": False,
        "share": "disabled",
        "autoupdate": False,
        "snapshot": False,
    }
    if tool_command:
        permission |= {f"{SERVER_NAME}_{tool.name}": "allow" for tool in request.tools}
        ours["mcp"] = {SERVER_NAME: {"type": "local", "command": tool_command, "timeout": START_SECONDS * 1000}}
    agent = {"mode": "primary", "permission": permission, "prompt": prompt_text("system")}
    agents = {"default_agent": "clawsweep", "agent": {"clawsweep": agent, "title": {"disable": True}}}
    theirs = first_event(os.environ.get("OPENCODE_CONFIG_CONTENT", ""))
    configured = re.findall(r'"model"\s*:\s*"([^"/]*)', " ".join([json.dumps(theirs), *_user_configs()]))
    clouds = cloud_variables((request.settings.model or " ".join(configured)).partition("/")[0])
    return agent_environment([*_VARIABLES, *clouds]) | {
        "OPENCODE_CONFIG_CONTENT": json.dumps(theirs | ours | agents),
        "OPENCODE_PERMISSION": json.dumps(permission),
        "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
        "OPENCODE_DISABLE_CLAUDE_CODE": "1",
    }


def _user_configs() -> list[str]:
    files = sorted((config_home("XDG_CONFIG_HOME", ".config") / "opencode").glob("opencode.json*"))
    return [decode(path.read_bytes()) for path in files]


def _identity(_: Settings) -> object:
    return [_user_configs(), settings_among(_VARIABLES)]


def _program() -> str | None:
    return find_program("opencode")


_SETUP = "Install it with `npm i -g opencode-ai`, then run `opencode auth login`."
ADAPTER = Adapter(complete, _program, _SETUP, identity=_identity, has_tools=True, takes_tools=True)
