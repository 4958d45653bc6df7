"""`clawsweep status`."""

import click

from clawsweep.api import results
from clawsweep.cli.parsing import Command
from clawsweep.cli.session import Session
from clawsweep.output import escape


@click.command("status", cls=Command)
def command() -> None:
    """Say what has been reviewed, what is open, and what to do next."""
    session = Session()
    if session.on_terminal:
        print_state(session, heading=True)
        return
    state = results.status(session.workspace)
    session.emit(
        {
            "project": state.name,
            "branch": state.branch,
            "dirty": state.dirty,
            "features": len(state.scope.features),
            "findings": len(state.findings) + state.scope.elsewhere,
            "openFindings": sum(finding.status == "open" for finding in state.findings),
            "elsewhere": state.scope.elsewhere,
            "activeLocks": state.locked_features,
            "lockFiles": state.lock_files,
            "lastRun": state.last_run and state.last_run.id,
            "scope": state.scope.as_json(),
            "next": state.next_command,
        }
    )


def print_state(session: Session, *, heading: bool = False) -> None:
    """Prints the status on a terminal. Other commands call it when they have no finding to show."""
    from clawsweep.output.terminal import make_console, print_status

    console, state = make_console(session.color), results.status(session.workspace)
    if heading:
        where = [state.name, state.branch and f"on {state.branch}", state.dirty and "with uncommitted changes"]
        console.print(escape.line(", ".join(part for part in where if part)), style="bold")
    print_status(console, state.findings, state.scope, state.next_command)
