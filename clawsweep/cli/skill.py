"""`clawsweep skill`."""

import shutil
import sysconfig

import click

from clawsweep.agent.skill import AGENTS, Agent, install, skill_text
from clawsweep.cli.parsing import Group
from clawsweep.cli.session import Session
from clawsweep.output import escape


@click.group("skill", cls=Group)
def command() -> None:
    """Teach a coding agent to review with clawsweep."""


@command.command("install")
@click.argument("agents", nargs=-1, type=click.Choice(AGENTS))
def install_command(agents: tuple[Agent, ...]) -> None:
    """Install the skill for these agents, by default those on PATH, and say how to add the MCP server."""
    program = shutil.which("clawsweep", path=sysconfig.get_path("scripts")) or shutil.which("clawsweep") or "clawsweep"
    done = install(agents, program)
    lines = (f"The skill for {each.agent} is in {each.path}. Add the server:\n  {each.add_server}" for each in done)
    items = [{"agent": each.agent, "path": str(each.path), "addServer": each.add_server} for each in done]
    Session().emit({"installed": items}, escape.block("\n".join(lines)))


@command.command("show")
def show_command() -> None:
    """Print the skill."""
    Session().emit({"skill": skill_text()}, skill_text())
