import os
import shlex
import subprocess
from importlib import import_module
from typing import get_args

import click

from clawsweep.api import results
from clawsweep.cli.parsing import Command
from clawsweep.cli.session import Session
from clawsweep.errors import ClawsweepError
from clawsweep.output import escape
from clawsweep.repo.snapshots import read_plain_file
from clawsweep.secrets import mask
from clawsweep.state.enums import FindingStatus
from clawsweep.state.findings import Finding, work_order

_KEYS = "[d]ismiss as wrong  [w]on't fix  [k]eep  [e]dit  [f]ix  [q]uit"
_DISMISSING: dict[str, FindingStatus] = {"d": "false-positive", "w": "wont-fix"}


@click.command("triage", cls=Command)
@click.option("--finding", "finding_id", metavar="ID", help="Any unique start of the id will do.")
@click.option("--status", type=click.Choice(get_args(FindingStatus)))
@click.option("--note", metavar="TEXT", help="Why. Later reviews of this code see it.")
def command(finding_id: str | None, status: FindingStatus | None, note: str | None) -> None:
    """Set a finding's status. With no flags, on a terminal, step through the open findings.

    Dismissals (false-positive, wont-fix) also go into dismissals.json, for the team to commit.
    """
    session = Session()
    if session.interactive and not (finding_id or status or note):
        _step_through(session)
    elif finding_id and status:
        finding = _triage(session, finding_id, status, note)
        session.emit(
            {"finding": finding.id, "status": status, "note": finding.history[-1].note, "next": "clawsweep next"}
        )
    else:
        raise click.UsageError("Give both --finding and --status, or neither on a terminal.")


def _triage(session: Session, finding_id: str, status: FindingStatus, note: str | None) -> Finding:
    return results.triage(session.workspace, [finding_id], status, note=note)[0]


def _step_through(session: Session) -> None:
    from clawsweep.output.terminal import make_console, print_finding

    findings = sorted(results.findings(session.workspace, results.Filters(status="open")).findings, key=work_order)
    for number, finding in enumerate(findings, 1):
        print_finding(make_console(session.color), session.workspace.root, finding)
        if not _decide(session, finding, f"{number}/{len(findings)}  {_KEYS}"):
            return
    click.echo("That was the last open finding." if findings else "No open findings.")


def _decide(session: Session, finding: Finding, keys: str) -> bool:
    """False when the user quits."""
    while True:
        click.echo(keys)
        key = click.getchar().lower()
        try:
            if key in _DISMISSING:
                _triage(session, finding.id, _DISMISSING[key], click.prompt("Why", default="", show_default=False))
            elif key == "e":
                _edit(session, finding)
            elif key == "f":
                fix = import_module("clawsweep.cli.fix").command
                with fix.make_context(
                    "fix", ["--finding", finding.id], click.get_current_context().find_root()
                ) as context:
                    fix.invoke(context)
        except ClawsweepError as error:
            click.echo(escape.block(mask(f"error: {error.message}\n{error.hint}")), err=True)
            continue
        if key in (*_DISMISSING, "k", "f", "q", "\r", " "):
            click.echo()
            return key != "q"


def _edit(session: Session, finding: Finding) -> None:
    place, root = finding.place, session.workspace.root
    if not place or read_plain_file(root, place.path) is None:
        raise ClawsweepError("this finding's file is not here")
    editor = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi", posix=os.name == "posix")
    path, line = root / place.path, place.start_line or 1
    goes_to = os.path.basename(editor[0]).startswith(("code", "cursor"))
    try:
        subprocess.run([*editor, *(["--goto", f"{path}:{line}"] if goes_to else [f"+{line}", str(path)])], check=False)
    except FileNotFoundError as error:
        raise ClawsweepError(f"cannot start {editor[0]}", hint="Set EDITOR.") from error
