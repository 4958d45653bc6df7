"""One CI job: it reviews the event's change or merges shards, writes the report, and comments on the request."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from clawsweep.api.reports import report_run
from clawsweep.api.reviews import FeatureChoice, ReviewRequest, ReviewResult, merge, review
from clawsweep.ci.events import Event, PullRequest
from clawsweep.ci.summary import summarise
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.mapping.project import ensure_project
from clawsweep.mapping.tree import Tree
from clawsweep.mapping.update import feature_count
from clawsweep.output.github_markdown import ReviewSummary
from clawsweep.output.report import Format
from clawsweep.progress import Listener, Progress, ignore
from clawsweep.state.enums import Severity
from clawsweep.state.features import Project
from clawsweep.workspace import Workspace

if TYPE_CHECKING:
    from clawsweep.forge.github.client import GitHub

_NO_KEY = "A job for a fork gets no secrets, so only the built-in checks ran."


@dataclass
class JobResult:
    review: ReviewResult
    summary: ReviewSummary
    in_report: int  # the number of findings in the report
    error: ClawsweepError | None  # what the job must end with, after printing
    warnings: list[str] = field(default_factory=list)
    initialised: bool = False  # whether this job made the project record
    mapped: int = 0  # the number of features


def run_job(
    workspace: Workspace,
    request: ReviewRequest,
    event: Event,
    *,
    output: Path | None = None,
    form: Format | None = None,
    comment: bool = False,
    progress: Listener = ignore,
) -> JobResult:
    """Maps the repository and reviews it. A request that selects nothing gets the event's change."""
    github = _client(event, progress) if comment else None
    if not (request.change or request.features):
        change = event.change(workspace.require_git("`ci` without --all or --limit"))
        request = request._replace(change=change, features=None if change else FeatureChoice(everything=True))
    initialised = not workspace.store.has(Project, "project")
    mapped = _map(workspace)
    result = review(workspace, request, progress=progress)
    no_key = event.keyless and result.error and result.error.status == Exit.PROVIDER_UNAVAILABLE
    if no_key and result.error:
        result.error.hint = _NO_KEY
    committed = not (request.change and (request.change.include_dirty or request.change.staged))
    job = _report(workspace, result, summarise(workspace, result, event, committed=committed), output, form)
    job.initialised, job.mapped = initialised, mapped
    if no_key and not request.fail_on:
        job.warnings.append(f"No model reviewed this change. {_NO_KEY}")
        job.error = None
    if github and isinstance(event, PullRequest):
        _comment(job, github, event)
    return job


def merge_job(
    workspace: Workspace,
    folders: Sequence[Path],
    *,
    project: str | None = None,
    fail_on: Severity | None = None,
    output: Path | None = None,
    form: Format | None = None,
) -> JobResult:
    """Merges the shards whose state is in or below the folders."""
    ensure_project(workspace)
    result = merge(workspace, folders, project, fail_on)
    return _report(workspace, result, summarise(workspace, result, Event()), output, form)


def _map(workspace: Workspace) -> int:
    """Brings the map up to date, and returns the number of features."""
    tree = Tree(workspace)
    ensure_project(workspace, tree)
    return feature_count(workspace, tree)


def _report(
    workspace: Workspace, result: ReviewResult, summary: ReviewSummary, output: Path | None, form: Format | None
) -> JobResult:
    report = report_run(workspace, result.run, result.findings, form=form, output=output)
    return JobResult(result, summary, len(report.findings), result.error)


def _client(event: Event, progress: Listener) -> "GitHub | None":
    """Returns the client that posts. It is made before the review, so that a missing token costs no call."""
    if not isinstance(event, PullRequest):
        progress(Progress("comment-skipped", {"reason": "not-a-github-pull-request"}))
        return None
    if not (token := os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN")):
        hint = "Give the step `GITHUB_TOKEN: ${{ github.token }}` and the job `pull-requests: write`."
        raise ClawsweepError("--comment needs GITHUB_TOKEN", Exit.USAGE, hint)
    from clawsweep.forge.github.client import GitHub

    return GitHub(os.environ.get("GITHUB_REPOSITORY", ""), token, writable=True, attempts=4)


def _comment(job: JobResult, github: "GitHub", event: PullRequest) -> None:
    """Posts the review. A failure to post does not hide a failure of the review."""
    from clawsweep.forge.github.client import GitHubError
    from clawsweep.forge.github.reviews import post_review

    try:
        if not post_review(github, event.number, event.head, job.summary):
            job.warnings.append("No comment was posted: the pull request has a newer commit.")
    except GitHubError as error:
        if event.keyless and error.http_status == 403:
            job.warnings.append("No comment was posted: a job for a fork has a read-only token.")
        elif job.error:
            job.warnings.append(error.message)
        else:
            job.error = error
