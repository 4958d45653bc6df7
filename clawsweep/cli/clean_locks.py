"""`clawsweep clean-locks`."""

import click

from clawsweep.cli.parsing import Command
from clawsweep.cli.session import Session
from clawsweep.state.feature_locks import clear_locks
from clawsweep.text import plural


@click.command("clean-locks", cls=Command)
@click.option("--stale-only", is_flag=True, help="Only locks of dead processes on this machine.")
def command(stale_only: bool) -> None:
    """Clear the feature locks that clawpatch left. clawsweep's own locks need no cleaning."""
    session = Session()
    features, files = clear_locks(session.workspace.store, stale_only=stale_only)
    sentence = f"Unlocked {plural(features, 'feature')} and removed {plural(files, 'lock file')}."
    session.emit({"cleared": features, "lockFilesCleared": files}, sentence if session.on_terminal else None)
