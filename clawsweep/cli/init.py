"""`clawsweep init`: writes the config file."""

import os

import click

from clawsweep.api import maps
from clawsweep.cli.parsing import Command
from clawsweep.cli.provider_options import ask_for_provider
from clawsweep.cli.session import Session, scalar_lines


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
    detected = project.detected
    lists = {"languages": detected.languages, "frameworks": detected.frameworks, "managers": detected.package_managers}
    lines = {"created": created, "project": project.name} | {key: ", ".join(one) for key, one in lists.items() if one}
    lines |= {name: line for name, line in detected.commands.as_json().items() if line}
    lines |= {"config": workspace.relative(paths[1]) or str(paths[1]), "next": result["next"]}
    session.emit(result, None if session.plain else scalar_lines(lines))
