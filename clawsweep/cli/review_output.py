"""Running a review with its progress shown, and printing what it found."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from clawsweep.api.reviews import review
from clawsweep.api.worktree import fix_command
from clawsweep.cli.session import Session, scalar_lines
from clawsweep.findings.query import features_of
from clawsweep.output import escape
from clawsweep.output.plain import account_lines, plain_finding, verdict_line
from clawsweep.output.summaries import finding_summary
from clawsweep.progress import Listener, Progress
from clawsweep.review.request import ReviewRequest, ReviewResult
from clawsweep.state.runs import FILE_STATUSES
from clawsweep.text import plural


def run_review(session: Session, request: ReviewRequest) -> ReviewResult:
    with review_progress(session) as progress:
        return review(session.workspace, request, progress=progress)


@contextmanager
def review_progress(session: Session) -> Iterator[Listener]:
    """A listener that draws a progress bar on a terminal, and prints lines elsewhere."""
    if session.quiet or session.plain or not sys.stderr.isatty():
        yield session.listen
        return
    from clawsweep.output.terminal import progress_bar

    def show(event: Progress) -> None:
        match event.details:
            case {"done": int(done), "total": int(total)}:
                advance(event.stage, done, total)

    with progress_bar(session.color) as advance:
        yield show


def reviewed_count(outcome: ReviewResult) -> int:
    """Features for a review of features, files for a change."""
    run = outcome.run
    files = run.coverage["reviewed"] + run.coverage["cached"]
    return files if run.base_sha or not files else len(run.claimed_feature_ids)


def outcome_details(session: Session, outcome: ReviewResult) -> dict[str, Any]:
    """The JSON keys that `review` and `ci` have beyond clawpatch's."""
    run, features = outcome.run, features_of(session.workspace, outcome.open_findings)
    return {
        "complete": run.status == "completed" and not run.gaps and not run.coverage["unreviewed"],
        "items": [finding_summary(each, features.get(each.feature_id)) for each in outcome.open_findings],
        "coverage": {status: run.coverage[status] for status in FILE_STATUSES},
        "files": [account.as_json() for account in run.files],
        "dropped": [error.as_json() for error in run.dropped],
        "newDismissals": outcome.new_dismissals,
        "usage": run.usage.as_json(),
    }


def next_step(session: Session, outcome: ReviewResult) -> str:
    if outcome.open_findings:
        return fix_command(session.workspace, outcome.open_findings[0].id)
    if outcome.run.coverage["unreviewed"]:
        return "clawsweep review --provider codex"
    return "clawsweep review --all" if outcome.features_left else "clawsweep status"


def print_outcome(
    session: Session, outcome: ReviewResult, result: dict[str, Any], *, show_dropped: bool = False
) -> None:
    """`result` is the command's JSON object; when piped, its scalar keys follow the findings."""
    if session.json:
        session.emit(result)
        return
    findings = outcome.open_findings
    notes = account_lines(outcome.run, len(outcome.findings) - len(findings), show_dropped=show_dropped)
    notes += [f"Dismissed by this change: {escape.line(each)}" for each in outcome.new_dismissals]
    if outcome.features_left:
        notes.append(f"{plural(outcome.features_left, 'more feature')} due.")
    commands = {each.id: result["next"].replace(findings[0].id, each.id) for each in findings}
    heading = verdict_line(outcome.run, len(findings), escape.line(outcome.subject))
    if session.on_terminal:
        from clawsweep.output.terminal import print_review

        print_review(session.workspace.root, findings, commands, heading, notes, session.color)
    else:
        blocks = [plain_finding(each, commands[each.id]) for each in findings]
        click.echo("\n\n".join([*blocks, "\n".join([heading, *notes]), scalar_lines(result)]))
