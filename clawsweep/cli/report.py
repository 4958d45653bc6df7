"""`clawsweep report`."""

from pathlib import Path
from typing import Any, get_args

import click

from clawsweep.api import reports
from clawsweep.api.results import Filters
from clawsweep.cli.parsing import Command
from clawsweep.cli.reporting import report_options
from clawsweep.cli.session import Session, scalar_lines
from clawsweep.output.report import Format, format_of
from clawsweep.state.enums import SEVERITIES, Category, FindingStatus, Triage


@click.command("report", cls=Command)
@click.option("--status", type=click.Choice(get_args(FindingStatus)), help="Only findings with this status.")
@click.option("--severity", type=click.Choice(SEVERITIES), help="Only this severity.")
@click.option("--category", type=click.Choice(get_args(Category)), metavar="NAME", help="Only this category.")
@click.option("--triage", type=click.Choice(get_args(Triage)), metavar="CLASS", help="Only this triage class.")
@click.option("--feature", metavar="ID", help="Only this feature's findings.")
@click.option("--project", metavar="NAME_OR_ROOT", help="Only this package's findings.")
@report_options
def command(output: Path | None, form: Format | None, **filters: Any) -> None:
    """List findings as Markdown, JSON, SARIF, GitLab Code Quality or HTML."""
    session, output = Session(), None if output == Path("-") else output
    if session.json and not output and form not in (None, "json"):
        raise click.UsageError(f"--json and --format {form} both want standard output. Add --output FILE.")
    workspace, form = session.workspace, form or format_of(output)
    findings, content, elsewhere = reports.report(workspace, Filters(**filters), form=form, output=output)
    if elsewhere:
        session.progress("left-out", findings=elsewhere, reason="code-not-in-this-work-tree")
    counts = scalar_lines({"output": output and str(output.absolute()), "findings": len(findings)})
    if session.json:
        session.emit(reports.report_json(workspace, findings, output))
    elif form == "markdown" and session.plain:
        session.emit({}, f"markdown: {content}{counts}")
    else:
        session.emit({}, counts if output and form != "markdown" else content)
