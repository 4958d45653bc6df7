"""The steps of `clawsweep sweep` that choose and review items."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from clawsweep.bot.sweep.apply import Applier
from clawsweep.bot.sweep.plan import deal, describe_plan, due_numbers
from clawsweep.bot.sweep.publish import publish, readme_of
from clawsweep.bot.sweep.readme import write_status
from clawsweep.bot.sweep.record import Record
from clawsweep.bot.sweep.store import Shelf
from clawsweep.bot.target import Bot
from clawsweep.cli import sweep_options as flags
from clawsweep.cli.bot_options import PATH, option
from clawsweep.cli.parsing import Command
from clawsweep.cli.session import Session
from clawsweep.errors import ClawsweepError
from clawsweep.state.files import write_atomically
from clawsweep.text import json_text, plural

if TYPE_CHECKING:
    from clawsweep.bot.sweep.review import Batch, Reviewer
    from clawsweep.bot.sweep.settings import SweepModel

_SHARDS = click.IntRange(1, 256)  # the most jobs that an Actions matrix may have


@click.command(cls=Command)
@flags.shelf_options
@flags.batch_size
@option("--shard-count", type=_SHARDS, default=40)
@flags.max_pages
@flags.model_options
def plan(
    session: Session,
    bot: Bot,
    shelf: Shelf,
    model: "SweepModel",
    numbers: list[int] | None,
    batch_size: int,
    shard_count: int,
    max_pages: int,
) -> None:
    """Print the items that are due, dealt to shards, as JSON."""
    due = numbers or due_numbers(bot, shelf, model.policy, max_pages)
    result = describe_plan(bot, model.policy, len(due), deal(due, len(numbers) if numbers else batch_size, shard_count))
    session.emit(result, json_text(result))


@click.command(cls=Command)
@flags.shelf_options
@flags.review_options
@option("--artifact-dir", type=PATH, default="artifacts/reviews", help="Where the new records go.")
@option("--shard-index", type=click.IntRange(min=0), default=0)
@option("--shard-count", type=_SHARDS, default=1)
@option("--only-due", is_flag=True, help="Pass over a named item that is not due, as for a plan's shard.")
@flags.model_options
def review(
    session: Session,
    bot: Bot,
    shelf: Shelf,
    model: "SweepModel",
    numbers: list[int] | None,
    artifact_dir: Path,
    shard_index: int,
    shard_count: int,
    only_due: bool,
    options: flags.ReviewOptions,
) -> None:
    """Review one shard, and write a record for each item into the artifact folder."""
    if not numbers and shard_index >= shard_count:
        raise click.UsageError("--shard-index counts from 0, and must be below --shard-count.")
    reviewer = _reviewer(bot, model, shelf.items if only_due or not numbers else {}, artifact_dir, options)
    if not numbers:
        due = due_numbers(bot, shelf, model.policy, options.max_pages)
        numbers = deal(due, options.batch_size, shard_count)[shard_index]
    selection = {"repository": bot.repo, "shard": shard_index, "shard_count": shard_count, "item_numbers": numbers}
    write_atomically(artifact_dir / "selection.json", json_text(selection))

    def keep(record: Record) -> None:
        record.write_into(artifact_dir)

    batch = reviewer.review(numbers, keep)
    applier = Applier(bot, options.applying, keep, lambda *_: None, artifact_dir / "apply-report.json")
    _finish(session, reviewer, batch, applier if options.apply_closures else None, publishing=lambda: None)


@click.command(cls=Command)
@flags.shelf_options
@flags.review_options
@flags.dashboard_file
@flags.model_options
def run(
    session: Session,
    bot: Bot,
    shelf: Shelf,
    model: "SweepModel",
    numbers: list[int] | None,
    dashboard_file: Path | None,
    options: flags.ReviewOptions,
) -> None:
    """Plan, review, file the records and redraw the dashboard, on this machine."""
    readme, applier = readme_of(bot, dashboard_file), None
    reviewer = _reviewer(bot, model, {} if numbers else shelf.items, shelf.items_dir, options)
    with bot.alone("sweep"):
        numbers = numbers or due_numbers(bot, shelf, model.policy, options.max_pages)[: options.batch_size]
        batch = reviewer.review(numbers, shelf.save)
        write_status(readme, "Review stopped" if batch.stopped_by else "Review finished")
        if options.apply_closures:
            show = partial(write_status, readme)
            applier = Applier(bot, options.applying, shelf.save, show, bot.root / "apply-report.json")
        _finish(session, reviewer, batch, applier, lambda: publish(bot, shelf, options.max_pages, readme))


def _reviewer(
    bot: Bot, model: "SweepModel", earlier: dict[int, Record], output: Path, options: flags.ReviewOptions
) -> "Reviewer":
    from clawsweep.bot.models import require_ready
    from clawsweep.bot.sweep.checkout import Checkout
    from clawsweep.bot.sweep.review import Reviewer

    require_ready(model.runner)
    if options.apply_closures:
        bot.allow_writes()
    checkout = Checkout(bot, options.target_dir or _fetched(bot, options.remote))
    checkout.refuse_output_into(output)
    return Reviewer(bot, checkout, model, dict(earlier), options.timeout_ms / 1000, options.tools)


def _fetched(bot: Bot, remote: str | None) -> Path:
    from clawsweep.bot.remote import remote_of
    from clawsweep.bot.sweep.own_clone import own_clone

    return click.get_current_context().with_resource(own_clone(bot, remote_of(bot, remote)))


def _finish(
    session: Session, reviewer: "Reviewer", batch: "Batch", applier: Applier | None, publishing: Callable[[], object]
) -> None:
    if not batch.github_failed:
        if applier:
            applier.apply(batch.reviewed)
        publishing()
    failed = sorted(record.number for record in batch.reviewed if record.review_status == "failed")
    session.emit(
        {
            "reviewed": len(batch.reviewed) - len(failed),
            "proposed": sum(record.is_proposal for record in batch.reviewed),
            "closed": applier.closes if applier else 0,
            "failed": len(failed),
            "skipped": len(batch.skipped),
            "deferred": len(batch.deferred),
            "usage": reviewer.model.runner.usage.as_json(),
        }
    )
    if batch.stopped_by:
        raise batch.stopped_by
    if failed:
        hint = "Each record gives the cause. They stay open, and are due again."
        raise ClawsweepError(f"{plural(len(failed), 'review')} failed: {', '.join(map(str, failed))}", hint=hint)
