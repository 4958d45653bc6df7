"""`clawsweep sweep`: review a GitHub backlog, and close the few items that pass every guard."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from clawsweep.bot.sweep.run import ApplyOptions, Sweep, SweepModel, SweepResult, set_status
from clawsweep.bot.target import Bot
from clawsweep.cli import sweep_options as flags
from clawsweep.cli.bot_options import PATH, bot_options, option
from clawsweep.cli.bot_output import counted, in_words, report
from clawsweep.cli.parsing import Group
from clawsweep.cli.session import Session, scalar_lines
from clawsweep.text import json_text, plural

_SHARDS = click.IntRange(1, 256)  # the most jobs that an Actions matrix may have


@click.group("sweep", cls=Group)
def command() -> None:
    """Review a GitHub backlog and propose closes. Only apply-decisions and --apply-closures write to GitHub."""


@command.command()
@flags.sweep_options
@flags.review_options
@flags.dashboard_file
@flags.model_options
def run(session: Session, sweep: Sweep, model: SweepModel, **values: Any) -> None:
    """Plan, review, file the records and redraw the dashboard, on this machine."""
    _print_review(session, model, sweep.run(model, **values), sweep.store.items_dir, "apply-decisions --dry-run")


@command.command()
@flags.sweep_options
@flags.batch_size
@option("--shard-count", type=_SHARDS, default=40)
@flags.model_options
def plan(session: Session, sweep: Sweep, **values: Any) -> None:
    """Print the items that are due, dealt to shards. Piped, it prints JSON."""
    result = sweep.plan(**values)
    shards = [f"Shard {each['shard']}: {each['item_numbers'].replace(',', ', ')}" for each in result["matrix"]]
    report(
        session, result, [f"{plural(result['due'], 'item')} due for review.", *shards], json_text(result).splitlines()
    )


@command.command()
@flags.sweep_options
@flags.review_options
@option("--artifact-dir", type=PATH, default="artifacts/reviews", help="Where the new records go.")
@option("--shard-index", type=click.IntRange(min=0), default=0)
@option("--shard-count", type=_SHARDS, default=1)
@option("--only-due", is_flag=True, help="Pass over a named item that is not due, as for a plan's shard.")
@flags.model_options
def review(session: Session, sweep: Sweep, model: SweepModel, **values: Any) -> None:
    """Review one shard, and write a record for each item into the artifact folder."""
    if not values["numbers"] and values["shard_index"] >= values["shard_count"]:
        raise click.UsageError("--shard-index counts from 0, and must be below --shard-count.")
    _print_review(session, model, sweep.review(model, **values), values["artifact_dir"], "apply-artifacts")


def _print_review(session: Session, model: SweepModel, result: SweepResult, folder: Path, next_step: str) -> None:
    batch = result.batch
    counts = {
        "reviewed": len(batch.reviewed) - len(batch.failed),
        "proposed": sum(record.is_proposal for record in batch.reviewed),
        "closed": result.closed,
        "failed": len(batch.failed),
        "skipped": len(batch.skipped),
        "deferred": len(batch.deferred),
        "waiting": len(batch.waiting),
    }
    sentences = [counted(**counts), *[f"The records are in {os.path.relpath(folder)}."] * bool(batch.reviewed)]
    sentences += [f"Read the proposals, then run `clawsweep sweep {next_step}`."] * (counts["proposed"] > result.closed)
    report(session, {**counts, "usage": model.runner.usage.as_json()}, sentences)
    if batch.error:
        raise batch.error


@command.command("apply-artifacts")
@flags.sweep_options
@option("--artifact-dir", type=PATH, default="artifacts", help="Searched at any depth for records.")
@option("--skip-reconcile", is_flag=True)
@flags.dashboard_file
def apply_artifacts(session: Session, sweep: Sweep, artifact_dir: Path, skip_reconcile: bool) -> None:
    """File the records of finished reviews. Never comments or closes."""
    counts = sweep.apply_artifacts(artifact_dir, reconciling=not skip_reconcile)
    filed = counted(filed=counts["filed"], filed_before=counts["alreadyFiled"], unreadable=counts["unreadable"])
    report(session, counts, [filed, _moves(counts)])


def _moves(counts: Mapping[str, int], verb: str = "moved") -> str:
    """Return a sentence about the records that reconciling moves."""
    closed, back = counts.get("movedToClosed", 0), counts.get("reopened", 0) + counts.get("closedCopiesRemoved", 0)
    return f"{plural(counts['open'], 'item')} open. Records {verb}: {closed} to closed, {back} back to open."


@command.command("apply-decisions")
@flags.sweep_options
@flags.apply_options
@option("--skip-dashboard", is_flag=True)
@option("--dry-run", is_flag=True, help="Run the guards and say what would be closed.")
@flags.dashboard_file
def apply_decisions(
    session: Session, sweep: Sweep, applying: ApplyOptions, skip_dashboard: bool, dry_run: bool
) -> None:
    """Close the proposals whose items have not changed. Calls no model."""
    done = sweep.apply_decisions(applying, dry_run=dry_run, dashboard=not skip_dashboard)
    totals = {"processed": len(done.report), "wouldClose" if dry_run else "closed": done.closes}
    lines = ["#{number} {action}: {reason}".format_map(entry) for entry in done.report]
    verbs = {"closed": "closed", "would_close": "would be closed", "skipped_already_closed": "is not open"}
    sentences = [
        f"#{each['number']} {verbs.get(each['action'], 'stays open')}: {in_words(each['reason'])}."
        for each in done.report
    ]
    sentences += [counted(checked=len(done.report), **{"would_be_closed" if dry_run else "closed": done.closes})]
    report(session, {**totals, "results": done.report}, sentences, [*lines, *scalar_lines(totals).split("\n")])


@command.command()
@flags.sweep_options
@option("--dry-run", is_flag=True, help="Count, and move nothing.")
def reconcile(session: Session, sweep: Sweep, dry_run: bool) -> None:
    """Move records to match what is open on GitHub."""
    counts = sweep.reconcile(dry_run=dry_run)
    report(session, {**counts, "dryRun": dry_run}, [_moves(counts, "that would move" if dry_run else "moved")])


@command.command()
@flags.sweep_options
@flags.dashboard_file
def dashboard(session: Session, sweep: Sweep) -> None:
    """Redraw the dashboard."""
    result = {**sweep.redraw(reconciling=False), "dashboard": str(sweep.readme)}
    report(session, result, [f"Redrew the dashboard in {os.path.relpath(sweep.readme)}."])


@command.command()
@bot_options
@option("--state", default="Idle", metavar="TEXT")
@option("--detail", multiple=True, metavar="TEXT", help="A further line; may be repeated.")
@option("--run-url", metavar="URL", help="[default: the current workflow run]")
@flags.dashboard_file
def status(
    session: Session, bot: Bot, state: str, detail: tuple[str, ...], run_url: str | None, dashboard_file: Path | None
) -> None:
    """Rewrite only the dashboard's status block."""
    if run_url and not re.fullmatch(r"https?://[^\s<>]+", run_url):
        raise click.UsageError("--run-url is not an http or https address.")
    readme = set_status(bot, dashboard_file, state, detail, run_url)
    report(session, {"state": state, "dashboard": str(readme)}, [f"Wrote the status into {os.path.relpath(readme)}."])
