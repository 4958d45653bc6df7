"""Running a review with its progress shown, and printing what it found."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import click

from clawsweep.api.results import next_commands, summaries
from clawsweep.api.reviews import Approver, Estimate, ReviewRequest, ReviewResult, announce, review
from clawsweep.cli.session import Session, scalar_lines
from clawsweep.output import escape
from clawsweep.output.plain import account_lines, plain_review
from clawsweep.progress import Listener, Progress
from clawsweep.state.enums import Severity
from clawsweep.state.findings import Finding
from clawsweep.state.runs import FILE_STATUSES
from clawsweep.text import plural

_WITHOUT_A_CHANGE = (
    "`clawsweep review --commit HEAD` reviews the last commit.",
    "`clawsweep review --all PATH` audits existing code.",
)


def run_review(session: Session, request: ReviewRequest) -> ReviewResult:
    with review_progress(session) as progress:
        return review(session.workspace, request, progress=progress, approve=approver(session))


def approver(session: Session) -> Approver:
    """What decides on a costly review or an audit that was not asked for: on a terminal the user, else nobody."""

    def ask(estimate: Estimate) -> bool:
        cost = f"about {plural(estimate.tokens, 'token')} in {plural(estimate.calls, 'call')}"
        subject = escape.line(estimate.subject)
        if estimate.instead_of_change:
            return click.confirm(
                f"This branch has no change to review.\nAudit the {subject} instead ({cost})?", err=True
            )
        return click.confirm(f"A review of the {subject} sends {cost}. Go on?", err=True)

    return ask if session.interactive else announce


@contextmanager
def review_progress(session: Session) -> Iterator[Listener]:
    """A listener that draws a progress bar on a terminal, and prints lines elsewhere."""
    if session.quiet or session.plain or not sys.stderr.isatty():
        yield session.listen
        return
    from clawsweep.output.terminal import progress_bar

    with ExitStack() as stack:
        bar = cache(lambda: stack.enter_context(progress_bar(session.color)))  # not before a question is answered

        def show(event: Progress) -> None:
            match event.details:
                case {"done": int(done), "total": int(total)}:
                    bar()(event.stage, done, total)

        yield show


def reviewed_count(outcome: ReviewResult) -> int:
    """The number of files that were reviewed, or in an audit of features."""
    run = outcome.run
    files = run.coverage["reviewed"] + run.coverage["cached"]
    return files if run.base_sha or not files else len(run.claimed_feature_ids)


def outcome_details(session: Session, outcome: ReviewResult, min_severity: Severity | None = None) -> dict[str, Any]:
    """The JSON keys that `review` and `ci` have beyond clawpatch's."""
    run = outcome.run
    return {
        "complete": outcome.complete,
        "subject": outcome.subject,
        **({"summary": run.summary} if session.json else {}),
        "items": summaries(session.workspace, _shown(outcome, min_severity)),
        "waiting": [each.as_json() for each in outcome.waiting],
        "coverage": {status: run.coverage[status] for status in FILE_STATUSES},
        "files": [account.as_json() for account in run.files],
        "dropped": [error.as_json() for error in run.dropped],
        "newDismissals": outcome.new_dismissals,
        "usage": run.usage.as_json(),
    }


def _next_step(outcome: ReviewResult, commands: dict[str, str]) -> str:
    """The command to suggest after a review, given those for its findings."""
    if outcome.waiting:
        return shlex.join(["clawsweep", *outcome.run.args])
    if outcome.open_findings:
        first = outcome.open_findings[0]
        return commands.get(first.id, f"clawsweep show {first.id}")
    if outcome.run.coverage["unreviewed"]:
        return "clawsweep doctor"
    return "clawsweep review --all" if outcome.features_left else "clawsweep status"


def print_outcome(
    session: Session,
    outcome: ReviewResult,
    result: dict[str, Any],
    *,
    show_dropped: bool = False,
    min_severity: Severity | None = None,
) -> None:
    """Print a review. `result` is the command's JSON object, with `next` added; when piped, its scalars come last."""
    findings = _shown(outcome, min_severity)
    in_full = [] if session.json else [each for each in findings if each.is_serious]
    commands = next_commands(session.workspace, [*outcome.open_findings[:1], *in_full])
    result = result | {"next": result.get("next") or _next_step(outcome, commands)}
    if session.json:
        session.emit(result)
        return
    notes = account_lines(outcome.run, len(outcome.findings) - len(outcome.open_findings), show_dropped=show_dropped)
    notes += [f"Dismissed by this change: {escape.line(each)}" for each in outcome.new_dismissals]
    if hidden := len(outcome.open_findings) - len(findings):
        notes.append(f"{plural(hidden, 'more finding')} below {min_severity}, not shown.")
    if outcome.nothing_to_review and session.command == "review" and not findings:
        notes += _WITHOUT_A_CHANGE
    if outcome.features_left:
        notes.append(f"{plural(outcome.features_left, 'more feature')} due.")
    if session.on_terminal:
        from clawsweep.output.terminal import make_console, print_whole_review

        if "--provider" in outcome.run.args and outcome.run.usage.calls + outcome.run.coverage["cached"]:
            flag = f" --provider {outcome.run.provider}"  # or the next command would go to another one
            commands = {name: each + flag * each.startswith("clawsweep") for name, each in commands.items()}
        print_whole_review(make_console(session.color), session.workspace.root, outcome.run, findings, commands, notes)
    else:
        click.echo(f"{plain_review(outcome.run, findings, commands, notes)}\n\n{scalar_lines(result)}")


def _shown(outcome: ReviewResult, min_severity: Severity | None) -> list[Finding]:
    return [each for each in outcome.open_findings if each.reaches(min_severity or "low")]
