import click

from clawsweep.api import results
from clawsweep.cli.parsing import Command
from clawsweep.cli.session import Session


@click.command("status", cls=Command)
def command() -> None:
    """Summarise the project's review state."""
    session = Session()
    state = results.status(session.workspace)
    findings, elsewhere = state.listing
    session.emit(
        {
            "project": state.name,
            "branch": state.branch,
            "dirty": state.dirty,
            "features": len(state.features),
            "findings": len(findings) + elsewhere,
            "openFindings": sum(finding.status == "open" for finding in findings),
            "elsewhere": elsewhere,
            "activeLocks": state.locked_features,
            "lockFiles": state.lock_files,
            "lastRun": state.last_run and state.last_run.id,
        }
    )
