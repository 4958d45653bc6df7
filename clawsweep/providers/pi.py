"""The adapter for the pi coding agent."""

import json
from pathlib import Path
from typing import Any

from clawsweep.processes import find_program
from clawsweep.providers.agents import calling, config_home, option, user_settings
from clawsweep.providers.base import Access, Adapter, Reply, Request, Settings
from clawsweep.providers.environment import MODEL_VARIABLES, agent_environment, cloud_variables, settings_among
from clawsweep.providers.events import dig, events, reported_cost, text_of, total
from clawsweep.providers.failures import unfinished
from clawsweep.providers.prompts import prompt_text
from clawsweep.providers.tokens import unless_truncated
from clawsweep.state.runs import Usage

_VARIABLES = ("PI_CODING_AGENT_DIR", "PI_PACKAGE_DIR", *MODEL_VARIABLES)
_TOOLS = {Access.NONE: "", Access.READ: "read grep find ls", Access.WRITE: "read grep find ls edit write"}
_ISOLATION = (
    "--offline",
    "--no-extensions",
    "--no-skills",
    "--no-prompt-templates",
    "--no-themes",
    "--no-context-files",
)


def complete(request: Request) -> Reply:
    effort = request.settings.reasoning_effort
    tools = ",".join([*_TOOLS[request.access].split(), *(tool.name for tool in request.tools)])
    args = [
        *("-p", "--mode", "json", "--no-session", *_ISOLATION),
        *(option("--tools", tools) or ["--no-tools"]),
        *("--system-prompt", prompt_text("system")),
        *option("--extension", str(Path(__file__).with_name("pi_confine.js")) if request.workdir else None),
        *option("--extension", str(Path(__file__).with_name("pi_tools.js")) if request.tools else None),
        *option("--model", request.settings.model),
        *option("--thinking", "off" if effort == "none" else effort),
    ]
    back_end, is_named, _ = (request.settings.model or "").partition("/")
    clouds = cloud_variables(back_end if is_named else str(_user_settings("settings.json").get("defaultProvider")))
    with calling(request) as call:
        environment = agent_environment([*_VARIABLES, *clouds]) | {
            "CLAWSWEEP_TOOL_SERVER": json.dumps(call.tool_command)
        }
        done = call.run(_program(), args, environment, call.prompt)
    ended = [event.get("message") for event in events(done.stdout) if event.get("type") == "message_end"]
    messages = [message for message in ended if isinstance(message, dict) and message.get("role") == "assistant"]
    usage = Usage(
        input_tokens=total(messages, "usage.input", "usage.cacheRead", "usage.cacheWrite"),
        cached_input_tokens=total(messages, "usage.cacheRead"),
        output_tokens=total(messages, "usage.output"),
        cost_usd=reported_cost(dig(message, "usage", "cost", "total") for message in messages),
    )
    last = messages[-1] if messages else {}
    # In JSON mode it exits 0 after a failed request too.
    if last.get("stopReason") == "length":
        raise unfinished("pi", "length", usage)
    if last.get("stopReason") != "stop":
        raise call.failure(done, last.get("errorMessage"), usage=usage)
    return unless_truncated(request, Reply(text_of(last.get("content")), usage))


def _user_settings(name: str) -> dict[str, Any]:
    return user_settings(config_home("PI_CODING_AGENT_DIR", ".pi/agent") / name)


def _identity(_: Settings) -> object:
    defaults = {key: value for key, value in _user_settings("settings.json").items() if "default" in key}
    return [defaults, _user_settings("models.json"), settings_among(_VARIABLES)]


def _program() -> str | None:
    return find_program("pi")


_SETUP = "Install it with `npm i -g @earendil-works/pi-coding-agent`, then start `pi` and use /login."
ADAPTER = Adapter(complete, _program, _SETUP, 180_000, identity=_identity, has_tools=True, takes_tools=True)
