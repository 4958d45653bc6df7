"""The Agent Skill that teaches the review loop, and installing it in a user's own folder."""

import json
import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.processes import find_program

Agent = Literal["claude", "codex", "opencode"]
AGENTS: tuple[Agent, ...] = get_args(Agent)


class Installed(NamedTuple):
    agent: Agent
    path: Path
    add_server: str  # how to add the MCP server to this agent


def skill_text() -> str:
    return Path(__file__).with_name("SKILL.md").read_text("utf-8")


def install(agents: Sequence[Agent], program: str) -> list[Installed]:
    """Write the skill for these agents, or else for those on PATH. `program` is the path of clawsweep itself."""
    chosen = list(dict.fromkeys(agents)) or list(filter(find_program, AGENTS))
    if not chosen:
        raise ClawsweepError("no coding agent was found on PATH", Exit.USAGE, f"Name one: {', '.join(AGENTS)}.")
    places = [
        Installed(agent, _skills_folder(agent) / "clawsweep" / "SKILL.md", _add_server(agent, program))
        for agent in chosen
    ]
    text = skill_text().encode()
    present = [each.path for each in places if os.path.lexists(each.path)]
    if other := next((path for path in present if not path.is_file() or path.read_bytes() != text), None):
        hint = "Nothing was written. Delete it to install this one, which `clawsweep skill show` prints."
        raise ClawsweepError(f"{other} holds another text", hint=hint)
    for path in {each.path for each in places}.difference(present):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(text)
    return places


def _skills_folder(agent: Agent) -> Path:
    if agent == "claude":
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "skills"
    if agent == "codex":
        return Path.home() / ".agents" / "skills"
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode" / "skills"


def _add_server(agent: Agent, program: str) -> str:
    if agent == "opencode":
        return f"In opencode.json: {json.dumps({'mcp': {'clawsweep': {'type': 'local', 'command': [program, 'mcp']}}})}"
    scope = ["--scope", "user"] if agent == "claude" else []
    return shlex.join([agent, "mcp", "add", *scope, "clawsweep", "--", program, "mcp"])
