"""`clawsweep init`: writes the config file."""

import os

import click

from clawsweep.api import maps
from clawsweep.cli.parsing import Command
from clawsweep.cli.provider_options import ask_for_provider
from clawsweep.cli.session import Session, scalar_lines
from clawsweep.output import escape


@click.command("init", cls=Command)
@click.option("--force", is_flag=True, help="Detect everything again. Values set by hand stay.")
def command(force: bool) -> None:
    """Write a config file with the detected commands.

    No other command needs this first.
    """
    session = Session()
    workspace = session.workspace
    ask_for_provider(session)
    created, project, *paths = maps.init(workspace, force=force, provider=os.environ.get("CLAWPATCH_PROVIDER"))
    result = {"created": created, "project": project.as_json(), "paths": list(map(str, paths))}
    result["next"] = "clawsweep map"
    config = workspace.relative(paths[1]) or str(paths[1])
    detected = project.detected
    lists = {"languages": detected.languages, "frameworks": detected.frameworks, "managers": detected.package_managers}
    found = {key: ", ".join(names) for key, names in lists.items() if names}
    commands = {name: line for name, line in detected.commands.as_json().items() if line}
    if session.on_terminal:
        rows = [f"  {key.capitalize():<11} {escape.line(value)}" for key, value in (found | commands).items()]
        name = escape.line(project.name)
        lines = [f"Detected in {name}:" if rows else f"Detected no code in {name}.", *rows, ""]
        lines.append(f"The settings are in {escape.line(config)}.")
        if "test" not in commands:
            lines.append("No test command was found. Set `commands.test`, so that `fix` can prove a patch.")
        session.emit(result, "\n".join([*lines, "Next: clawsweep review"]))
    else:
        keys = {
            "created": created,
            "project": project.name,
            **found,
            **commands,
            "config": config,
            "next": result["next"],
        }
        session.emit(result, None if session.plain else scalar_lines(keys))
