"""`clawsweep ci`, and the printing of a job, which `merge` shares."""

import logging
import sys
from pathlib import Path

import click

from clawsweep.api.reviews import ChangeChoice
from clawsweep.ci.events import on_github, read_pushes
from clawsweep.ci.job import JobResult, run_job
from clawsweep.ci.summary import write_step_summary
from clawsweep.cli.parsing import Command
from clawsweep.cli.reporting import report_options
from clawsweep.cli.review_options import ReviewFlags, review_options
from clawsweep.cli.review_output import (
    approver,
    outcome_details,
    print_outcome,
    review_progress,
    reviewed_count,
)
from clawsweep.cli.session import Session
from clawsweep.output.annotations import annotations, warning
from clawsweep.output.report import Format
from clawsweep.text import decode

log = logging.getLogger(__name__)


@click.command("ci", cls=Command)
@review_options
@report_options
@click.option("--comment", is_flag=True, help="Post a review on the pull or merge request.")
@click.option("--pre-push", is_flag=True, help="Review the commits that git names to a pre-push hook.")
def command(flags: ReviewFlags, output: Path | None, form: Format | None, comment: bool, pre_push: bool) -> None:
    """Review the commits of a pull request or a push, else of the current branch.

    On GitHub Actions it also annotates lines and writes the step summary.
    """
    require_output(output, form)
    session = Session()
    request = flags.request("ci", ChangeChoice())._replace(change=flags.change)
    if pre_push and (request.change or request.features or output or sys.stdin.isatty()):
        raise click.UsageError("--pre-push is for a git hook, and excludes --output and the flags that select code.")
    errors = []
    for event in read_pushes(decode(sys.stdin.buffer.read())) if pre_push else [None]:
        with review_progress(session) as progress:
            job = run_job(
                session.workspace,
                request,
                event=event,
                output=output,
                form=form,
                comment=comment,
                progress=progress,
                approve=approver(session),
            )
        print_job(session, job, {"initialized": job.initialised, "mapped": job.mapped}, output)
        errors += [job.error] if job.error else []
    if errors:
        raise errors[0]


def require_output(output: Path | None, form: Format | None) -> None:
    if form and not output:
        raise click.UsageError("--format needs --output FILE.")
    if output == Path("-"):
        raise click.UsageError("--output needs a file: standard output holds the review.")


def print_job(session: Session, job: JobResult, opening: dict[str, object], output: Path | None) -> None:
    """Prints the review, whose JSON starts with the keys of `opening`, and shows it on GitHub."""
    review, summary = job.review, job.summary
    counts = opening | {"reviewed": reviewed_count(review), "findings": len(review.open_findings)}
    report = output and str(output.absolute())
    result = counts | {
        "reportFindings": job.in_report,
        "report": report,
        "githubStepSummary": write_step_summary(summary, counts | {"report": report}),
        "run": review.run.id,
    }
    if on_github():
        # The runner reads commands from both streams, and JSON must have standard output to itself.
        serious = [finding for finding in summary.findings if finding.is_serious]
        for line in (*annotations(serious, summary.site), *map(warning, job.warnings)):
            click.echo(line, err=session.json)
    else:
        for message in job.warnings:
            log.warning("%s", message)
    print_outcome(session, review, result | outcome_details(session, review))
