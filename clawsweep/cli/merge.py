"""`clawsweep merge`."""

from pathlib import Path
from typing import Any

import click

from clawsweep.cli.ci_output import problem_of, require_output, save_report, show_on_github
from clawsweep.cli.parsing import Command
from clawsweep.cli.reporting import report_options, site_of
from clawsweep.cli.review_output import next_step, outcome_details, print_outcome, reviewed_count
from clawsweep.cli.session import Session
from clawsweep.mapping.project import ensure_project
from clawsweep.output.github_markdown import ReviewSummary
from clawsweep.output.report import Format
from clawsweep.review.shards import merge_shards
from clawsweep.state.enums import SEVERITIES, Severity


@click.command("merge", cls=Command)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--project", metavar="NAME_OR_ROOT", help="The package that the shards were limited to.")
@click.option("--fail-on", type=click.Choice(SEVERITIES), help="Exit 9 for an open finding at or above this.")
@report_options
def command(
    folders: tuple[Path, ...], project: str | None, fail_on: Severity | None, output: Path | None, form: Format | None
) -> None:
    """Merge the shards of a whole-repository review, and fail if one is missing.

    FOLDERS are the shards' state folders, or folders that hold them.
    """
    require_output(output, form)
    session = Session()
    workspace = session.workspace
    ensure_project(workspace)
    outcome = merge_shards(workspace, folders, project, fail_on)
    run, findings = outcome.run, outcome.open_findings
    counts: dict[str, object] = {"shards": outcome.jobs, "reviewed": reviewed_count(outcome), "findings": len(findings)}
    result: dict[str, Any] = {"run": run.id, **counts, "reportFindings": save_report(session, outcome, output, form)}
    verdict = ReviewSummary(run, findings, site_of(workspace, run.head_sha), outcome.subject, problem_of(outcome))
    result |= {
        "report": output and str(output.absolute()),
        "githubStepSummary": show_on_github(session, verdict, counts),
    }
    print_outcome(session, outcome, result | outcome_details(session, outcome) | {"next": next_step(session, outcome)})
    if outcome.error:
        raise outcome.error
