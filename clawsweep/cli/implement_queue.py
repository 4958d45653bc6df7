"""The steps of `clawsweep implement` that make jobs, hand them out and trace them. None calls a model."""

import json
from pathlib import Path

import click

from clawsweep.bot.implement import admission, dispatch, explain, reviews, router
from clawsweep.bot.implement.settings import switched_off
from clawsweep.bot.sweep.store import Shelf
from clawsweep.bot.target import Bot
from clawsweep.cli.bot_options import COUNT, PATH, bot_options, option
from clawsweep.cli.parsing import Command
from clawsweep.cli.session import Session
from clawsweep.cli.sweep_options import shelf_options
from clawsweep.output import escape


@click.command(cls=Command)
@bot_options
@option("--execute", is_flag=True, help="Make jobs and reply, as CLAWSWEEPER_COMMENT_ROUTER_EXECUTE=1 does.")
@option("--lookback-hours", type=click.IntRange(1, 24 * 365), default=24, help="How far back the first run reads.")
def route(session: Session, bot: Bot, execute: bool, lookback_hours: int) -> None:
    """Handle the commands in new comments. A dry run unless told to execute."""
    if is_live := execute or not switched_off("CLAWSWEEPER_COMMENT_ROUTER_EXECUTE"):
        bot.allow_writes()
    with bot.alone("queue"):
        handled = router.route(bot, lookback_hours)
    lines = [] if is_live else ["Dry run: nothing was changed. --execute carries these commands out."]
    lines += [f"#{each.number} {each.command} by {each.author}: {each.action} ({each.reason})" for each in handled]
    result = {"dryRun": not is_live, "commands": [each.model_dump() for each in handled]}
    session.emit(result, _text([*lines, f"commands: {len(handled)}"]))


@click.command(cls=Command)
@shelf_options
@option("--item-number", type=COUNT, help="This issue, even if its review has an audit.")
def admit(session: Session, bot: Bot, shelf: Shelf, item_number: int | None) -> None:
    """Make jobs of the reviews that meet an automatic route. Writes nothing to GitHub."""
    with bot.alone("queue"):
        run = admission.Admission(bot, shelf)
        if item_number:
            run.admit_one(item_number)
        else:
            run.admit_all()
    lines = [f"#{audit.number} {audit.decision}: {audit.reason}" for audit in run.audits]
    result = {"audits": [audit.model_dump() for audit in run.audits], "waiting": run.waiting}
    session.emit(result, _text([*lines, f"audits: {len(run.audits)}, waiting for room: {len(run.waiting)}"]))


@click.command("dispatch", cls=Command)
@bot_options
def hand_out(session: Session, bot: Bot) -> None:
    """Print, as JSON, the jobs and the requested reviews to start now, and mark them as started."""
    with bot.alone("queue"):
        result = {"reviews": reviews.due_reviews(bot), "jobs": dispatch.dispatch(bot)}
    session.emit(result, json.dumps(result))


@click.command("post-reviews", cls=Command)
@bot_options
@option("--artifact-dir", type=PATH, default="artifacts/reviews", help="Where `sweep review` put its records.")
def post_reviews(session: Session, bot: Bot, artifact_dir: Path) -> None:
    """Post the reviews that were asked for, each in its item's one review comment."""
    if not artifact_dir.is_dir():
        raise click.UsageError(f"--artifact-dir {artifact_dir} is not a folder.")
    bot.allow_writes()
    with bot.alone("queue"):
        posted = reviews.post_reviews(bot, artifact_dir)
    session.emit({"posted": posted}, f"posted: {len(posted)}")


@click.command("explain", cls=Command)
@click.argument("number", type=COUNT)
@shelf_options
def trace(session: Session, bot: Bot, shelf: Shelf, number: int) -> None:
    """Say from the records why an issue got a pull request, or only a review. NUMBER may be the pull request's."""
    result = explain.explain(bot, shelf, number)
    session.emit(result, _text([*result["answer"], "", *result["trace"]]))


def _text(lines: list[str]) -> str:
    return "\n".join(map(escape.line, lines))


COMMANDS = [route, admit, hand_out, post_reviews, trace]
