"""The adapter for Cursor's agent. It is experimental, since nothing documented takes its tools away."""

import os
import re
from functools import cache

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.processes import find_program
from clawsweep.providers.agents import calling, option, program_version
from clawsweep.providers.base import Access, Adapter, Reply, Request
from clawsweep.providers.environment import agent_environment
from clawsweep.providers.events import events
from clawsweep.providers.failures import unavailable
from clawsweep.state.runs import Usage

# CVE-2026-26268 was mended in Cursor 2.5, of February 2026. The CLI's builds are named by date instead.
_OLDEST_SAFE = (2, 5)
_OLDEST_SAFE_BUILD = (2026, 3)


def prepare(request: Request) -> None:
    _require("CLAWPATCH_CURSOR_EXPERIMENTAL", "the cursor provider is experimental")
    if request.access is Access.WRITE:
        _require("CLAWPATCH_CURSOR_ALLOW_WRITE", "a fix lets cursor run commands without a sandbox")
    if program := _program():
        _require_safe_version(program)


def complete(request: Request) -> Reply:
    environment = agent_environment(["CURSOR_API_KEY", "CURSOR_CONFIG_DIR"]) | {"NO_OPEN_BROWSER": "1"}
    with calling(request) as call:
        args = [
            *("-p", "--output-format", "json", "--trust", "--workspace", str(call.folder)),
            *option("--mode", None if request.access is Access.WRITE else "ask"),
            *option("--model", request.settings.model),
        ]
        done = call.run(_program(), args, environment, call.prompt)
    result = next((event for event in events(done.stdout) if event.get("type") == "result"), {})
    if result.get("subtype") != "success" or result.get("is_error"):
        raise call.failure(done, result.get("result"))
    return Reply(str(result.get("result")), Usage())


def _require(variable: str, reason: str) -> None:
    if os.environ.get(variable) != "1":
        raise ClawsweepError(reason, Exit.USAGE, f"Set {variable}=1 to allow it.", "unsupported-provider")


@cache
def _require_safe_version(program: str) -> None:
    said = program_version(program) or ""
    version = tuple(map(int, found.groups())) if (found := re.search(r"(\d+)\.(\d+)", said)) else (0, 0)
    if version < (_OLDEST_SAFE_BUILD if version[0] >= 2000 else _OLDEST_SAFE):
        message = f"cursor's version, {said}, may let a prompt escape its sandbox (CVE-2026-26268)"
        raise unavailable(message, "Run `cursor-agent update`: it needs 2.5, or a build of March 2026 or later.")


def _program() -> str | None:
    return find_program("cursor-agent")


ADAPTER = Adapter(
    complete,
    _program,
    "Install Cursor's CLI, then run `cursor-agent login` or set CURSOR_API_KEY.",
    has_tools=True,
    prepare=prepare,
)
