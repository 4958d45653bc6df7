"""`clawsweep list`."""

from typing import Any

import click

from clawsweep.api import results
from clawsweep.cli.parsing import Command
from clawsweep.cli.reporting import filter_options
from clawsweep.cli.session import Session
from clawsweep.output.plain import finding_line
from clawsweep.state.enums import UNRESOLVED
from clawsweep.state.findings import Finding
from clawsweep.text import plural


@click.command("list", cls=Command)
@filter_options
def command(**options: Any) -> None:
    """List the open findings, one on each line, most severe first."""
    session, filters = Session(), results.Filters(**options)
    listing = results.findings(session.workspace, filters)
    findings = [each for each in listing.findings if filters.status or each.status in UNRESOLVED]
    if session.json:
        items = results.summaries(session.workspace, findings)
        session.emit({"findings": len(items), "elsewhere": listing.elsewhere, "items": items})
    elif session.on_terminal:
        _print_table(session, findings, filters)
    else:
        click.echo("".join(f"{finding_line(each)}\n" for each in findings), nl=False)


def _print_table(session: Session, findings: list[Finding], filters: results.Filters) -> None:
    from clawsweep.output.terminal import make_console, print_lines, print_status

    console, flags = make_console(session.color), filters.as_flags()
    if findings:
        print_lines(console, findings)
        count = plural(len(findings), "finding") + (f" with {flags}" if flags else "")
        console.print(f"\n{count}. Read one with `clawsweep show {findings[0].short_id}`.")
    elif flags:
        console.print(f"No finding matches {flags}.")
    else:
        state = results.status(session.workspace)
        print_status(console, findings, state.scope, state.next_command)
