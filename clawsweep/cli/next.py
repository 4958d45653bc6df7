from typing import get_args

import click

from clawsweep.api import results
from clawsweep.cli.parsing import Command
from clawsweep.cli.session import Session
from clawsweep.output.plain import plain_finding
from clawsweep.output.summaries import finding_summary
from clawsweep.state.enums import FindingStatus
from clawsweep.state.features import Feature
from clawsweep.state.findings import work_order


@click.command("next", cls=Command)
@click.option("--status", type=click.Choice(get_args(FindingStatus)), default="open", show_default=True)
@click.option("--project", metavar="NAME_OR_ROOT", help="Only findings of this package.")
def command(status: str, project: str | None) -> None:
    """Show the finding to work on next: confirmed bugs first, then security, data loss and concurrency."""
    session = Session()
    findings = results.findings(session.workspace, results.Filters(status=status, project=project)).findings
    if not findings:
        session.emit({"finding": None, "status": status, "next": "clawsweep review"})
        return
    finding = min(findings, key=work_order)
    summary = finding_summary(finding, session.workspace.store.get(Feature, finding.feature_id))
    result = {"finding": summary, "next": summary["next"]}
    if session.on_terminal:
        from clawsweep.output.terminal import make_console, print_finding

        print_finding(make_console(session.color), session.workspace.root, finding, summary["next"])
    else:
        session.emit(result, f"{plain_finding(finding)}\n\nfinding: {finding.id}\nnext: {summary['next']}")
