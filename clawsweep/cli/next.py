"""`clawsweep next`."""

from typing import get_args

import click

from clawsweep.api import results
from clawsweep.cli.parsing import Command
from clawsweep.cli.session import Session
from clawsweep.cli.status import print_state
from clawsweep.output.plain import plain_finding
from clawsweep.state.enums import FindingStatus
from clawsweep.state.findings import Finding


@click.command("next", cls=Command)
@click.option("--status", type=click.Choice(get_args(FindingStatus)), default="open", show_default=True)
@click.option("--project", metavar="NAME_OR_ROOT", help="Only findings of this package.")
def command(status: str, project: str | None) -> None:
    """Show the finding to work on next: confirmed bugs first, then security, data loss and concurrency."""
    session = Session()
    finding = results.next_finding(session.workspace, results.Filters(status=status, project=project))
    if session.on_terminal:
        _print(session, finding, status)
    elif finding:
        [summary] = results.summaries(session.workspace, [finding])
        text = f"{plain_finding(finding)}\n\nfinding: {finding.id}\nnext: {summary['next']}"
        session.emit({"finding": summary, "next": summary["next"]}, text)
    else:
        session.emit({"finding": None, "status": status, "next": "clawsweep review"})


def _print(session: Session, finding: Finding | None, status: str) -> None:
    from clawsweep.output.terminal import make_console, print_finding

    workspace = session.workspace
    if finding:
        step = results.next_commands(workspace, [finding]).get(finding.id, f"clawsweep show {finding.short_id}")
        print_finding(make_console(session.color), workspace.root, finding, step)
    elif status == "open":
        print_state(session)
    else:
        click.echo(f"No finding is {status}.")
