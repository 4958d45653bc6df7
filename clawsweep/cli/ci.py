"""`clawsweep ci`."""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from clawsweep.api.worktree import uncommitted_work
from clawsweep.ci.events import Event, PullRequest, in_hook, read_event
from clawsweep.cli.background import alongside
from clawsweep.cli.ci_output import problem_of, require_output, save_report, show_on_github, warn
from clawsweep.cli.parsing import Command
from clawsweep.cli.reporting import report_options, site_of
from clawsweep.cli.review_options import ReviewFlags, review_options
from clawsweep.cli.review_output import next_step, outcome_details, print_outcome, reviewed_count, run_review
from clawsweep.cli.session import Session
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.findings.anchors import as_on
from clawsweep.output.github_markdown import ReviewSummary
from clawsweep.output.report import Format
from clawsweep.repo.change import ChangeChoice
from clawsweep.review.request import ReviewRequest, ReviewResult
from clawsweep.state.features import Project
from clawsweep.workspace import Workspace

if TYPE_CHECKING:
    from clawsweep.forge.github.client import GitHub

_NO_KEY = "A job for a fork gets no secrets, so only the built-in checks ran."
log = logging.getLogger(__name__)


@click.command("ci", cls=Command)
@review_options
@report_options
@click.option("--comment", is_flag=True, help="Post a review on the GitHub pull request, with GITHUB_TOKEN.")
def command(flags: ReviewFlags, output: Path | None, form: Format | None, comment: bool) -> None:
    """Review the commits of a pull request or a push, else of the current branch.

    On GitHub Actions it also annotates lines and writes the step summary.
    """
    require_output(output, form)
    session = Session()
    workspace, event = session.workspace, read_event()
    github = _client(session, event) if comment else None
    request = _request(workspace, flags, event)
    initialised = not workspace.store.has(Project, "project")
    if request.change and not request.features:  # a review of a change needs no map
        with alongside(lambda: _prepare(workspace)) as prepared:
            outcome = run_review(session, request)
            mapped = prepared()
    else:
        mapped, outcome = _prepare(workspace), run_review(session, request)
    if outcome.nothing_to_review and not (flags.change or flags.features or in_hook()) and uncommitted_work(workspace):
        log.warning("`ci` reviews commits; for your uncommitted work add --include-dirty, or run `clawsweep review`")
    no_key = event.keyless and outcome.error and outcome.error.status == Exit.PROVIDER_UNAVAILABLE
    if no_key and outcome.error:
        outcome.error.hint = _NO_KEY
    result: dict[str, Any] = {
        "initialized": initialised,
        "mapped": mapped,
        "reviewed": reviewed_count(outcome),
        "findings": len(outcome.open_findings),
        "reportFindings": save_report(session, outcome, output, form),
        "report": output and str(output.absolute()),
    }
    verdict = _verdict(workspace, outcome, event, request)
    result["githubStepSummary"] = show_on_github(session, verdict, _counts(result))
    result |= {"run": outcome.run.id, **outcome_details(session, outcome), "next": next_step(session, outcome)}
    print_outcome(session, outcome, result)
    failure = _comment(session, github, event, verdict) if github and isinstance(event, PullRequest) else None
    if no_key and not flags.fail_on:
        warn(session, f"No model reviewed this change. {_NO_KEY}")
    elif outcome.error:
        if failure:
            warn(session, failure.message)
        raise outcome.error
    if failure:
        raise failure


def _prepare(workspace: Workspace) -> int:
    """Returns the number of features. Imported here, so that the review does not wait for it."""
    from clawsweep.mapping.current import stored_count
    from clawsweep.mapping.project import ensure_project, initialise
    from clawsweep.mapping.tree import Tree
    from clawsweep.mapping.update import map_repository

    tree = Tree(workspace)
    # A hook must not leave a config file in the work tree.
    (ensure_project if in_hook() else initialise)(workspace, tree)
    return stored_count(workspace.store, tree) or len(map_repository(workspace, tree=tree).features)


def _request(workspace: Workspace, flags: ReviewFlags, event: Event) -> ReviewRequest:
    change: ChangeChoice | None = ChangeChoice()
    if not (flags.change or flags.features):
        change = event.change(workspace.require_git("`ci` without --all or --limit"))
    return flags._replace(everything=flags.everything or not change).request("ci", change or ChangeChoice())


def _verdict(workspace: Workspace, outcome: ReviewResult, event: Event, request: ReviewRequest) -> ReviewSummary:
    """GitHub shows a pull request's own head, whose lines differ from the test merge's where the base has moved."""
    findings, git, commit = outcome.open_findings, workspace.git, outcome.run.head_sha
    if isinstance(event, PullRequest) and findings and git and commit and commit != event.head:
        try:
            event.fetch_head(git)
            findings, commit = as_on(git, findings, commit, event.head), event.head
        except ClawsweepError as error:
            log.warning("line numbers are the checkout's, which may not be the pull request's: %s", error.message)
    uncommitted = request.change and (request.change.include_dirty or request.change.staged)
    site = site_of(workspace, None if uncommitted else commit)
    return ReviewSummary(outcome.run, findings, site, outcome.subject, problem_of(outcome), outcome.new_dismissals)


def _counts(result: dict[str, Any]) -> dict[str, object]:
    counts = {"initialized": "yes" if result["initialized"] else "no", "mapped features": result["mapped"]}
    counts |= {"reviewed": result["reviewed"], "findings": result["findings"], "report": result["report"]}
    return {name: value for name, value in counts.items() if value is not None}


def _client(session: Session, event: Event) -> "GitHub | None":
    """Made before the review, so that a missing token costs no call."""
    if not isinstance(event, PullRequest):
        session.progress("comment-skipped", reason="not-a-github-pull-request")
        return None
    if not (token := os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN")):
        hint = "Give the step `GITHUB_TOKEN: ${{ github.token }}` and the job `pull-requests: write`."
        raise ClawsweepError("--comment needs GITHUB_TOKEN", Exit.USAGE, hint)
    from clawsweep.forge.github.client import GitHub

    return GitHub(os.environ.get("GITHUB_REPOSITORY", ""), token, writable=True, attempts=4)


def _comment(session: Session, github: "GitHub", event: PullRequest, verdict: ReviewSummary) -> ClawsweepError | None:
    """Returns its failure, which must not hide that of the review."""
    from clawsweep.forge.github.client import GitHubError
    from clawsweep.forge.github.reviews import post_review

    try:
        if not post_review(github, event.number, event.head, verdict):
            warn(session, "No comment was posted: the pull request has a newer commit.")
    except GitHubError as error:
        if not (event.keyless and error.http_status == 403):
            return error
        warn(session, "No comment was posted: a job for a fork has a read-only token.")
    return None
