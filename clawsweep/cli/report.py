"""`clawsweep report`."""

import logging
from pathlib import Path
from typing import Any

import click

from clawsweep.api.reports import report
from clawsweep.api.results import Filters
from clawsweep.cli.parsing import Command
from clawsweep.cli.reporting import filter_options, report_options
from clawsweep.cli.session import Session, scalar_lines
from clawsweep.output import escape
from clawsweep.output.report import Format, format_of
from clawsweep.output.summaries import report_object
from clawsweep.text import plural

log = logging.getLogger(__name__)


@click.command("report", cls=Command)
@filter_options
@report_options
def command(output: Path | None, form: Format | None, **filters: Any) -> None:
    """Show the findings, or write them as Markdown, JSON, SARIF, GitLab Code Quality or HTML."""
    session, output = Session(), None if output == Path("-") else output
    if session.json and not output and form not in (None, "json"):
        raise click.UsageError(f"--json and --format {form} both want standard output. Add --output FILE.")
    is_for_reading = session.on_terminal and not (form or output)
    form = form or ("json" if session.json and not output else format_of(output))
    content, text = report(session.workspace, Filters(**filters), form=form, output=output)
    scope, count = content.scope, len(content.findings)
    counts = scalar_lines({"output": output and str(output.absolute()), "findings": count})
    if scope.elsewhere and not session.on_terminal:
        session.progress("left-out", findings=scope.elsewhere, reason="code-not-in-this-work-tree")
    if output or form in ("sarif", "gitlab"):  # nobody is reading the report's own warnings now
        for warning in scope.warnings:
            log.warning("%s", warning)
    if session.json and output:
        session.emit(report_object(content))
    elif is_for_reading:
        from clawsweep.output.terminal import make_console, print_report

        print_report(make_console(session.color), session.workspace.root, content)
    elif output and session.on_terminal:
        click.echo(escape.line(f"Wrote {plural(count, 'finding')} to {output}."))
    elif form == "markdown" and session.plain and not session.json:
        click.echo(f"markdown: {text}{counts}")
    elif output and form != "markdown":
        click.echo(counts)
    else:
        click.echo(text, nl=not text.endswith("\n"))
