"""One CI job: it reviews the event's change or merges shards, writes the report, and comments on the request."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from clawsweep.api.reports import report_run
from clawsweep.api.reviews import Approver, FeatureChoice, ReviewRequest, ReviewResult, announce, merge, review
from clawsweep.changes.find import find_pull, pull_choice, uncommitted_note
from clawsweep.ci.events import Event, PullRequest, read_event
from clawsweep.ci.suggestions import checked_replacement
from clawsweep.ci.summary import summarise
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.forge.base import Forge, ForgeError
from clawsweep.forge.hosts import Address, open_forge
from clawsweep.forge.review import Posting, post_review
from clawsweep.mapping.project import ensure_project
from clawsweep.mapping.tree import Tree
from clawsweep.mapping.update import feature_count
from clawsweep.output.github_markdown import ReviewSummary
from clawsweep.output.report import Format
from clawsweep.progress import Listener, Progress, ignore
from clawsweep.repo.git import Git
from clawsweep.repo.history import obtain
from clawsweep.repo.snapshots import Revision
from clawsweep.state.enums import Severity
from clawsweep.state.features import Project
from clawsweep.workspace import Workspace

_TOKEN_HINTS = {
    "github": "Give the step `GITHUB_TOKEN: ${{ github.token }}` and the job `pull-requests: write`.",
    "gitlab": "Set it to an access token with the `api` scope: a job's own token cannot post comments.",
}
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
    *,
    event: Event | None = None,
    output: Path | None = None,
    form: Format | None = None,
    comment: bool = False,
    progress: Listener = ignore,
    approve: Approver = announce,
) -> JobResult:
    """Maps the repository and reviews it. A request that selects nothing gets the change of the job's event."""
    by_event, remote = not (request.change or request.features), None
    whole = by_event
    if request.change and request.change.pull:
        git, base = workspace.require_git("--pr"), request.change.base
        remote, pull = find_pull(git, request.change.pull, needs_target=not base)
        event, whole = PullRequest(pull=pull), not (base or request.features)
        request = request._replace(change=pull_choice(git, pull, remote, base))
    event = event or read_event(look_up=by_event or comment)
    forge = _forge(workspace, event, remote, progress) if comment else None  # now, so that no call is paid in vain
    if by_event:
        change = event.change(workspace.require_git("`ci` without --all or --limit"), gated=bool(request.fail_on))
        request = request._replace(change=change, features=None if change else FeatureChoice(everything=True))
    elif isinstance(event, PullRequest) and request.change:
        request = request._replace(change=request.change._replace(description=event.pull.description))
    initialised = not workspace.store.has(Project, "project")
    mapped = _map(workspace)
    result = review(workspace, request, progress=progress, approve=approve)
    no_key = event.keyless and result.error and result.error.status == Exit.PROVIDER_UNAVAILABLE
    if no_key and result.error:
        result.error.hint = _NO_KEY
    head = _head_to_show(workspace, request, result, event)
    job = _report(workspace, result, summarise(workspace, result, head, request.fail_on), output, form)
    job.initialised, job.mapped = initialised, mapped
    if no_key and not request.fail_on:
        job.warnings.append(f"No model reviewed this change. {_NO_KEY}")
        job.error = None
    if by_event and type(event) is Event and workspace.git and (note := uncommitted_note(workspace.git)):
        job.warnings.append(note)
    if comment and not forge and event.keyless:
        job.warnings.append("No comment was posted: a job for a fork has no token.")
    if forge and isinstance(event, PullRequest):
        _comment(
            job,
            forge,
            event,
            workspace.require_git("--comment"),
            Posting(job.summary, is_whole=whole and not request.paths, mode=request.mode),
        )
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
    return _report(workspace, result, summarise(workspace, result, result.run.head_sha, fail_on), output, form)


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


def _head_to_show(workspace: Workspace, request: ReviewRequest, result: ReviewResult, event: Event) -> str | None:
    """Returns the commit on whose lines people will see the findings; None for uncommitted work."""
    if request.change and (request.change.include_dirty or request.change.staged):
        return None
    if isinstance(event, PullRequest) and workspace.git:
        return workspace.git.commit(event.pull.head) or event.pull.head
    return result.run.head_sha


def _forge(workspace: Workspace, event: Event, remote: str | None, progress: Listener) -> Forge | None:
    """Returns the client that posts on the event's pull request; None for any other event."""
    if not isinstance(event, PullRequest):
        progress(Progress("comment-skipped", {"reason": "not-a-pull-request"}))
        return None
    kind, url = event.pull.kind, workspace.git.remote_url(remote) if workspace.git and remote else None
    forge = open_forge(kind, Address.of(url or ""), writable=True)
    if not (forge or event.keyless):
        raise ClawsweepError(f"--comment needs {kind.upper()}_TOKEN", Exit.USAGE, _TOKEN_HINTS[kind])
    return forge


def _comment(job: JobResult, forge: Forge, event: PullRequest, git: Git, posting: Posting) -> None:
    """Posts the review. A failure to post does not hide a failure of the review."""
    head = git.commit(event.pull.head)
    with suppress(ClawsweepError):  # without the head's files, nothing is suggested or resolved
        head = head or obtain(git, event.pull.head)
    files = Revision(git, head) if head else None
    checked = {each.id: checked_replacement(each, files) for each in job.summary.findings} if files else {}
    posting = posting._replace(
        replacements={name: text for name, text in checked.items() if text is not None},
        blobs=files.blobs if files else {},
        dismissed=[each for each in job.review.findings if each.status in ("false-positive", "wont-fix")],
        is_whole=posting.is_whole and bool(files),
    )
    try:
        job.warnings += post_review(forge, event.pull.number, head or event.pull.head, posting)
    except ForgeError as error:
        if event.keyless and error.is_refusal(403):
            job.warnings.append("No comment was posted: a job for a fork has a read-only token.")
        elif job.error:
            job.warnings.append(error.message)
        else:
            job.error = error
