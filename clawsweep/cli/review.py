from pathlib import Path
from typing import Any

import click

from clawsweep.cli.parsing import Command
from clawsweep.cli.review_options import ReviewFlags, review_options
from clawsweep.cli.review_output import next_step, outcome_details, print_outcome, reviewed_count, run_review
from clawsweep.cli.session import Session, scalar_lines
from clawsweep.output import escape
from clawsweep.output.tribunal import ledger_lines
from clawsweep.repo.change import ChangeChoice
from clawsweep.review.plan import Plan, make_plan
from clawsweep.text import plural

_NO_CHANGE = {"next": "no features touched by diff"}


@click.command("review", cls=Command)
@review_options
@click.option("--dry-run", is_flag=True, help="List the packets and their estimated tokens, and call no model.")
@click.option("--show-prompts", is_flag=True, help="Print what would be sent, and call no model.")
@click.option("--show-dropped", is_flag=True, help="List the findings that were unproven or refuted.")
@click.option(
    "--export-tribunal-ledger", "ledger", type=click.Path(dir_okay=False, path_type=Path), help="Write JSON lines."
)
def command(flags: ReviewFlags, dry_run: bool, show_prompts: bool, show_dropped: bool, ledger: Path | None) -> None:
    """Review the current branch's change, uncommitted work included.

    With no change, review the next feature that is due.
    """
    session = Session()
    request = flags.request("review", ChangeChoice(include_dirty=True), or_next_feature=True)
    if dry_run or show_prompts:
        _print_plan(session, make_plan(session.workspace, request, dry_run=True), show_prompts)
        return
    outcome = run_review(session, request)
    result: dict[str, Any] = {
        "run": outcome.run.id,
        "reviewed": reviewed_count(outcome),
        "findings": len(outcome.open_findings),
        "jobs": outcome.jobs,
        "report": str(outcome.report),
    }
    if ledger:
        ledger.parent.mkdir(parents=True, exist_ok=True)
        ledger.write_text(ledger_lines(outcome.run, outcome.findings), "utf-8")
        result["exportTribunalLedger"] = str(ledger.absolute())
    result |= outcome_details(session, outcome) | {
        "featuresLeft": outcome.features_left,
        "next": next_step(session, outcome),
    }
    print_outcome(
        session,
        outcome,
        _NO_CHANGE if outcome.nothing_to_review and flags.change else result,
        show_dropped=show_dropped,
    )
    if outcome.error:
        raise outcome.error


def _print_plan(session: Session, plan: Plan, show_prompts: bool) -> None:
    if plan.target.is_empty and plan.target.change:
        session.emit(_NO_CHANGE)
        return
    packets = [
        {"files": packet.paths, "units": len(packet.units), "estimatedTokens": packet.estimated_tokens}
        | ({"prompt": packet.prompt} if show_prompts else {})
        for packet in plan.packets
    ]
    result = {
        "dryRun": True,
        "wouldReview": len(plan.target.files if plan.target.change else plan.target.features),
        "mode": plan.request.mode,
        "jobs": plan.runner.jobs,
        "featureIds": _feature_ids(plan) if session.json else [],
        "calls": len(packets),
        "estimatedTokens": sum(packet.estimated_tokens for packet in plan.packets),
        "cachedUnits": len(plan.results.by_unit),
        "packets": packets,
        "skipped": [account.as_json() for account in plan.target.skipped],
    }
    lines = []
    for number, packet in enumerate(plan.packets, 1):
        size = f"{plural(len(packet.units), 'unit')}, about {packet.estimated_tokens:,} tokens"
        lines.append(f"packet {number} of {len(packets)}: {size}")
        lines += [escape.block(packet.prompt)] if show_prompts else [f"  {escape.line(path)}" for path in packet.paths]
    lines += [escape.line(f"skipped ({account.reason}): {account.path}") for account in plan.target.skipped]
    session.emit(result, "\n".join([*lines, scalar_lines(result)]))


def _feature_ids(plan: Plan) -> list[str]:
    from clawsweep.review.selection import touched_features

    return [feature.id for feature in plan.target.features or touched_features(plan.target)]
