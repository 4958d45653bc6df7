"""`clawsweep review`."""

from pathlib import Path
from typing import Any

import click

from clawsweep.api.reports import report_run
from clawsweep.api.reviews import ChangeChoice, Preview, ReviewResult, preview
from clawsweep.cli.parsing import Command
from clawsweep.cli.reporting import report_options
from clawsweep.cli.review_options import ReviewFlags, review_options
from clawsweep.cli.review_output import outcome_details, print_outcome, reviewed_count, run_review
from clawsweep.cli.session import Session, scalar_lines
from clawsweep.output import escape
from clawsweep.output.report import Format
from clawsweep.output.tribunal import ledger_lines
from clawsweep.state.enums import SEVERITIES, Mode, Severity
from clawsweep.text import plural
from clawsweep.workspace import Workspace

_NO_CHANGE = {"next": "no features touched by diff"}


@click.command("review", cls=Command)
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False))
@review_options
@report_options
@click.option("--min-severity", type=click.Choice(SEVERITIES), help="Show only findings at or above this.")
@click.option("--dry-run", is_flag=True, help="List the packets and their estimated tokens, and call no model.")
@click.option("--show-prompts", is_flag=True, help="Print what would be sent first, and call no model.")
@click.option("--show-dropped", is_flag=True, help="List the findings that were unproven or refuted.")
@click.option(
    "--export-tribunal-ledger", "ledger", type=click.Path(dir_okay=False, path_type=Path), help="Write JSON lines."
)
def command(
    paths: tuple[Path, ...],
    flags: ReviewFlags,
    output: Path | None,
    form: Format | None,
    min_severity: Severity | None,
    dry_run: bool,
    show_prompts: bool,
    show_dropped: bool,
    ledger: Path | None,
) -> None:
    """Review the current branch's change, uncommitted work included, or the part of it in PATHS.

    With no change, review the next feature that is due. With --all, PATHS select what to audit.
    """
    session = Session()
    prints_report = output == Path("-") or (form is not None and not output)
    if prints_report and session.json:
        raise click.UsageError("--json and the report both want standard output. Add --output FILE.")
    request = flags.request("review", ChangeChoice(include_dirty=True), or_next_feature=True)
    request = request._replace(paths=tuple(_from_root(session.workspace, path) for path in paths))
    if dry_run or show_prompts:
        planned = preview(session.workspace, request, with_features=session.json)
        _print_preview(session, planned, request.mode, show_prompts)
        return
    outcome = run_review(session, request)
    if output or form:
        file = None if prints_report else output
        report = report_run(
            session.workspace, outcome.run, outcome.findings, form=form, output=file, min_severity=min_severity
        )
        click.echo(report.text if prints_report else "", nl=False)
        outcome.report = file.absolute() if file else outcome.report
    result = _result(session, outcome, min_severity, ledger)
    if not prints_report:
        no_change = outcome.nothing_to_review and flags.change
        print_outcome(
            session,
            outcome,
            result | _NO_CHANGE if no_change else result,
            show_dropped=show_dropped,
            min_severity=min_severity,
        )
    if outcome.error:
        raise outcome.error


def _from_root(workspace: Workspace, path: Path) -> str:
    """A path as typed, made relative to the root. Outside the root, as with --root, a relative one starts there."""
    start = Path.cwd() if Path.cwd().is_relative_to(workspace.root) or path.exists() else workspace.root
    return workspace.path_from_root(start / path)


def _result(session: Session, outcome: ReviewResult, least: Severity | None, ledger: Path | None) -> dict[str, Any]:
    details = outcome_details(session, outcome, least)
    result: dict[str, Any] = {
        "run": outcome.run.id,
        "reviewed": reviewed_count(outcome),
        "findings": len(details["items"]),
        "jobs": outcome.jobs,
        "report": str(outcome.report),
    }
    if least:
        result["belowMinSeverity"] = len(outcome.open_findings) - len(details["items"])
    if ledger:
        ledger.parent.mkdir(parents=True, exist_ok=True)
        ledger.write_text(ledger_lines(outcome.run, outcome.findings), "utf-8")
        result["exportTribunalLedger"] = str(ledger.absolute())
    return result | details | {"featuresLeft": outcome.features_left}


def _print_preview(session: Session, planned: Preview, mode: Mode, show_prompts: bool) -> None:
    if planned.no_change:
        session.emit(
            _NO_CHANGE, f"Nothing to review in the {escape.line(planned.subject)}." if session.on_terminal else None
        )
        return
    tokens = sum(packet.estimated_tokens for packet in planned.packets)
    result = {
        "dryRun": True,
        "subject": planned.subject,
        "wouldReview": planned.would_review,
        "mode": mode,
        "jobs": planned.jobs,
        "featureIds": planned.feature_ids,
        "calls": len(planned.packets),
        "estimatedTokens": tokens,
        "cachedUnits": planned.cached_units,
        "packets": [
            {"files": packet.paths, "units": len(packet.units), "estimatedTokens": packet.estimated_tokens}
            | ({"prompt": packet.prompt} if show_prompts else {})
            for packet in planned.packets
        ],
        "skipped": [account.as_json() for account in planned.skipped],
    }
    lines = []
    for number, packet in enumerate(planned.packets, 1):
        size = f"{plural(len(packet.units), 'unit')}, about {packet.estimated_tokens:,} tokens"
        lines.append(f"packet {number} of {len(planned.packets)}: {size}")
        lines += [escape.block(packet.prompt)] if show_prompts else [f"  {escape.line(path)}" for path in packet.paths]
    lines += [escape.line(f"skipped ({account.reason}): {account.path}") for account in planned.skipped]
    cost = f"{plural(len(planned.packets), 'call')} of about {plural(tokens, 'token')} in all"
    total = f"A review of the {escape.line(planned.subject)} would start with {cost}."
    session.emit(result, "\n".join([*lines, total if session.on_terminal else scalar_lines(result)]))
