"""`clawsweep init`."""

import click

from clawsweep.cli.parsing import Command
from clawsweep.cli.session import Session, scalar_lines
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.mapping.project import config_path, initialise
from clawsweep.mapping.tree import Tree


@click.command("init", cls=Command)
@click.option("--force", is_flag=True, help="Detect everything again. Values set by hand stay.")
def command(force: bool) -> None:
    """Write a config file with the detected commands.

    No other command needs this first.
    """
    session = Session()
    workspace = session.workspace
    paths = [workspace.store.path("project.json"), config_path(workspace)]
    existed = all(path.exists() for path in paths)
    if existed and not force:
        raise ClawsweepError("the project is already initialised", Exit.USAGE, "Pass --force to detect it again.")
    project = initialise(workspace, Tree(workspace), force)
    result = {"created": not existed, "project": project.as_json(), "paths": list(map(str, paths))}
    result["next"] = "clawsweep map"
    detected = project.detected
    lists = {"languages": detected.languages, "frameworks": detected.frameworks, "managers": detected.package_managers}
    lines = {"created": not existed, "project": project.name} | {
        key: ", ".join(one) for key, one in lists.items() if one
    }
    lines |= {name: line for name, line in detected.commands.as_json().items() if line}
    lines |= {"config": workspace.relative(paths[1]) or str(paths[1]), "next": result["next"]}
    session.emit(result, None if session.plain else scalar_lines(lines))
