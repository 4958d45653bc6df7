"""`clawsweep triage`."""

import os
import shlex
import subprocess
from collections import Counter
from collections.abc import Sequence
from importlib import import_module
from typing import get_args

import click

from clawsweep.api import results
from clawsweep.cli.parsing import Command
from clawsweep.cli.reporting import id_arguments
from clawsweep.cli.session import Session, scalar_lines
from clawsweep.cli.status import print_state
from clawsweep.errors import ClawsweepError
from clawsweep.output import escape
from clawsweep.secrets import mask
from clawsweep.state.enums import DISMISSED, UNRESOLVED, FindingStatus
from clawsweep.state.findings import Finding, work_order
from clawsweep.text import plural

_KEYS = "[d]ismiss as wrong  [w]on't fix  [k]eep  [e]dit  [f]ix  [q]uit"
_DISMISSING: dict[str, FindingStatus] = {"d": "false-positive", "w": "wont-fix"}


@click.command("triage", cls=Command)
@id_arguments
@click.option("--status", type=click.Choice(get_args(FindingStatus)), help="The status to give them.")
@click.option("--note", metavar="TEXT", help="Why. Later reviews of this code see it.")
def command(ids: tuple[str, ...], flagged_ids: tuple[str, ...], status: FindingStatus | None, note: str | None) -> None:
    """Set the status of findings. Without --status, on a terminal, step through them, or through all open ones.

    Any unique start of an ID will do. Dismissals (false-positive, wont-fix) also go into dismissals.json, for the
    team to commit.
    """
    session, ids = Session(), ids + flagged_ids
    if ids and status:
        _print_decided(session, results.triage(session.workspace, ids, status, note=note))
    elif session.interactive and not (status or note):
        _step_through(session, ids)
    else:
        raise click.UsageError("Give the ids of findings and --status. On a terminal, give neither to be asked.")


def _print_decided(session: Session, findings: Sequence[Finding]) -> None:
    first, ids = findings[0], [each.id for each in findings]
    if session.on_terminal:
        for finding in findings:
            click.echo(escape.line(f"{finding.short_id} is now {finding.status}: {finding.title}"))
        _remind_to_commit(session, findings)
        return
    decision = {"status": first.status, "note": first.history[-1].note, "next": "clawsweep next"}
    text = "\n".join([*(f"finding: {name}" for name in ids), scalar_lines(decision)])
    session.emit({"finding": first.id, **decision, "findings": ids}, text)


def _remind_to_commit(session: Session, findings: Sequence[Finding]) -> None:
    if session.workspace.git and any(each.status in DISMISSED for each in findings):
        click.echo(escape.line(f"Commit {session.workspace.state_folder}/dismissals.json to share the decision."))


def _step_through(session: Session, ids: Sequence[str]) -> None:
    from clawsweep.output.terminal import make_console, print_finding

    workspace = session.workspace
    findings = [results.finding(workspace, name).finding for name in ids] or sorted(
        (each for each in results.findings(workspace).findings if each.status in UNRESOLVED),
        key=lambda each: (not each.dispute, work_order(each)),
    )
    if not findings:
        print_state(session)
        return
    for number, finding in enumerate(findings, 1):
        print_finding(make_console(session.color), workspace.root, finding)
        if not _decide(session, finding, f"{number}/{len(findings)}  {_KEYS}"):
            break
    now, asked = results.findings(workspace).findings, {each.id for each in findings}
    decided = [each for each in now if each.id in asked and each.status not in UNRESOLVED]
    counts = Counter("fixed" if each.status == "fixed" else "dismissed" for each in decided)
    left = sum(each.status in UNRESOLVED for each in now)
    done = "".join(f"{count:,} {what}. " for what, count in counts.items())
    click.echo(done + (f"{plural(left, 'finding')} still open." if left else "No finding is open."))
    _remind_to_commit(session, decided)


def _decide(session: Session, finding: Finding, keys: str) -> bool:
    """Asks what to do with a finding, and does it. Returns False when the user quits."""
    while True:
        click.echo(keys)
        key = click.getchar().lower()
        try:
            if key in _DISMISSING:
                question = "Why (Enter takes the agent's reason)" if finding.dispute else "Why"
                note = click.prompt(question, default=finding.dispute or "", show_default=False)
                results.triage(session.workspace, [finding.id], _DISMISSING[key], note=note)
            elif key == "k" and finding.dispute:
                results.triage(session.workspace, [finding.id], finding.status, note="Kept despite the dispute.")
            elif key == "e":
                _edit(session, finding)
            elif key == "f":
                fix = import_module("clawsweep.cli.fix").command
                with fix.make_context("fix", ["--finding", finding.id], click.get_current_context().find_root()) as c:
                    fix.invoke(c)
        except ClawsweepError as error:
            click.echo(escape.block(mask(f"error: {error.message}\n{error.hint}")), err=True)
            continue
        if key in (*_DISMISSING, "k", "f", "q", "\r", " "):
            click.echo()
            return key != "q"


def _edit(session: Session, finding: Finding) -> None:
    """Opens the finding's line in the user's editor."""
    place, root = finding.place, session.workspace.root
    if not place or not (path := root / place.path).is_file() or path.resolve() != path or root not in path.parents:
        raise ClawsweepError("this finding's file is not here")
    editor = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi", posix=os.name == "posix")
    line = place.start_line or 1
    goes_to = os.path.basename(editor[0]).startswith(("code", "cursor"))
    try:
        subprocess.run([*editor, *(["--goto", f"{path}:{line}"] if goes_to else [f"+{line}", str(path)])], check=False)
    except FileNotFoundError as error:
        raise ClawsweepError(f"cannot start {editor[0]}", hint="Set EDITOR.") from error
