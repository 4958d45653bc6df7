"""`clawsweep list`."""

import logging
from typing import Any

import click

from clawsweep.api import results
from clawsweep.cli.parsing import Command
from clawsweep.cli.reporting import filter_options
from clawsweep.cli.session import Session
from clawsweep.cli.status import print_state
from clawsweep.output.plain import finding_line
from clawsweep.state.enums import UNRESOLVED
from clawsweep.state.findings import Finding
from clawsweep.text import plural

log = logging.getLogger(__name__)


@click.command("list", cls=Command)
@filter_options
def command(**options: Any) -> None:
    """List the open findings, one on each line, most severe first."""
    session, filters = Session(), results.Filters(**options)
    listing = results.findings(session.workspace, filters)
    findings = [each for each in listing.findings if filters.status or each.status in UNRESOLVED]
    if session.on_terminal and not (findings or filters.as_flags()):
        print_state(session)
        return
    warnings = results.warnings(session.workspace)
    if session.json:
        items = results.summaries(session.workspace, findings)
        session.emit({"findings": len(items), "elsewhere": listing.elsewhere, "warnings": warnings, "items": items})
        return
    if session.on_terminal:
        _print_table(session, findings, filters.as_flags())
    else:
        click.echo("".join(f"{finding_line(each)}\n" for each in findings), nl=False)
    for warning in warnings:
        log.warning("%s", warning)


def _print_table(session: Session, findings: list[Finding], flags: str) -> None:
    from clawsweep.output.terminal import make_console, print_lines

    console = make_console(session.color)
    if findings:
        print_lines(console, findings)
        count = plural(len(findings), "finding") + (f" with {flags}" if flags else "")
        console.print(f"\n{count}. Read one with `clawsweep show {findings[0].short_id}`.")
    else:
        console.print(f"No finding matches {flags}.")
