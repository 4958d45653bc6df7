"""Putting an outcome where people look in CI: the report file, annotations and the step summary."""

import logging
import os
from pathlib import Path

import click

from clawsweep.ci.events import on_github
from clawsweep.cli.reporting import for_format, render, write_report
from clawsweep.cli.session import Session
from clawsweep.findings.query import list_findings
from clawsweep.output.annotations import annotations, warning
from clawsweep.output.github_markdown import MAX_STEP_SUMMARY, ReviewSummary, step_summary
from clawsweep.output.report import Format, format_of
from clawsweep.review.request import ReviewResult
from clawsweep.secrets import mask
from clawsweep.state.findings import report_order

log = logging.getLogger(__name__)


def require_output(output: Path | None, form: Format | None) -> None:
    if form and not output:
        raise click.UsageError("--format needs --output FILE.")
    if output == Path("-"):
        raise click.UsageError("--output needs a file: standard output holds the review.")


def save_report(session: Session, outcome: ReviewResult, output: Path | None, form: Format | None) -> int:
    """Returns the number of findings in it. This run's count as it judged them, beside the other stored ones."""
    workspace, form = session.workspace, form or format_of(output)
    by_id = {finding.id: finding for finding in (*list_findings(workspace).findings, *outcome.findings)}
    findings = for_format(sorted(by_id.values(), key=report_order), form)
    if output:
        write_report(workspace, output, render(workspace, findings, form, output, outcome.run))
    return len(findings)


def show_on_github(session: Session, verdict: ReviewSummary, counts: dict[str, object]) -> str | None:
    """Returns the step summary's path."""
    if on_github():
        # The runner reads commands from both streams, and JSON must have standard output to itself.
        for line in annotations(verdict.findings, verdict.site):
            click.echo(line, err=session.json)
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(path, "ab") as file:
            room = MAX_STEP_SUMMARY - os.fstat(file.fileno()).st_size
            summary = f"\n{step_summary(verdict, counts, room - 1)}".encode()
            if len(summary) <= room:
                file.write(summary)
            else:
                log.warning("the step summary is full; with more in it, GitHub would show none of it")
    return path or None


def warn(session: Session, message: str) -> None:
    if on_github():
        click.echo(warning(message), err=session.json)
    else:
        log.warning("%s", message)


def problem_of(outcome: ReviewResult) -> str:
    return mask(f"{outcome.error.message}. {outcome.error.hint}").strip() if outcome.error else ""
