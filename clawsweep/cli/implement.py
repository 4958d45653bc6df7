"""`clawsweep implement`: turn a vetted issue into one pull request."""

import json
from pathlib import Path

import click

from clawsweep.bot.implement import run
from clawsweep.bot.sweep.store import RecordStore
from clawsweep.bot.target import Bot
from clawsweep.cli.bot_options import COUNT, PATH, bot_options, option, remote_option, store_options
from clawsweep.cli.bot_output import counted, in_words, report
from clawsweep.cli.fix_output import steps
from clawsweep.cli.parsing import Group
from clawsweep.cli.provider_options import provider_options
from clawsweep.cli.session import Session
from clawsweep.providers.settings import ProviderChoice
from clawsweep.text import plural

_number = click.argument("number", type=COUNT)
_artifact_dir = option("--artifact-dir", type=PATH, default="artifacts/implement", help="Holds the worker's result.")
_RESULTS = {
    "patched": "The patch passed its checks and the review",
    "clean": "The review of the pull request is clean",
    "planned": "Only planned",
    "deferred": "Put off",
    "blocked": "Blocked",
}


@click.group("implement", cls=Group)
def command() -> None:
    """Turn a vetted issue into one pull request: route or admit, then work, then publish. It never merges."""


@command.command()
@_number
@bot_options
@_artifact_dir
@remote_option
@provider_options
def work(
    session: Session, bot: Bot, number: int, artifact_dir: Path, remote: str | None, provider: ProviderChoice
) -> None:
    """Plan, edit, validate and review in a clone of its own. Give it a token that can only read."""
    own = bot.listener
    with steps(session) as fixing:
        bot.listener = lambda event: (own if event.stage in ("fetch", "plan") else fixing)(event)
        handover, output = run.work(bot, number, artifact_dir, remote, provider)
    result = {"issue": number, "result": handover.result, "reason": handover.reason, "artifact": str(output)}
    sentences = [
        ": ".join(filter(None, [_RESULTS[handover.result], handover.reason or ", ".join(handover.files)])),
        f"Next: clawsweep implement publish {number}",
    ]
    report(
        session, result | {"proof": handover.patch and handover.patch.proof, "files": list(handover.files)}, sentences
    )


@command.command()
@_number
@bot_options
@_artifact_dir
@remote_option
@option("--skip-status", is_flag=True, help="Leave the status comment to `implement status`.")
def publish(session: Session, bot: Bot, number: int, artifact_dir: Path, remote: str | None, skip_status: bool) -> None:
    """Check the worker's result again, push it, and open or update the pull request. Calls no model."""
    _emit(session, number, run.publish(bot, number, artifact_dir, remote, with_status=not skip_status))


@command.command()
@_number
@bot_options
def status(session: Session, bot: Bot, number: int) -> None:
    """Bring the status comment of a job that someone asked for up to date."""
    _emit(session, number, run.update_status(bot, number))


def _emit(session: Session, number: int, state: run.JobState) -> None:
    result = {"issue": number, "outcome": state.outcome, "reason": state.reason}
    sentences = [run.headline(state), state.reason, f"Pull request: #{state.pull_request}" * bool(state.pull_request)]
    report(session, result | {"pullRequest": state.pull_request}, filter(None, sentences))


@command.command()
@bot_options
@option("--execute", is_flag=True, help="Make jobs and reply, as CLAWSWEEPER_COMMENT_ROUTER_EXECUTE=1 does.")
@option("--lookback-hours", type=click.IntRange(1, 24 * 365), default=24, help="How far back the first run reads.")
def route(session: Session, bot: Bot, execute: bool, lookback_hours: int) -> None:
    """Handle the commands in new comments. A dry run unless told to execute."""
    handled = run.route(bot, lookback_hours, execute=execute)
    is_live = bot.github.writable
    lines = [] if is_live else ["Dry run: nothing was changed. --execute carries these commands out."]
    lines += [f"#{each.number} {each.command} by {each.author}: {each.action} ({each.reason})" for each in handled]
    result = {"dryRun": not is_live, "commands": [each.model_dump() for each in handled]}
    sentences = [*map(in_words, lines), f"{plural(len(handled), 'new command')}."]
    report(session, result, sentences, [*lines, f"commands: {len(handled)}"])


@command.command()
@store_options
@option("--item-number", type=COUNT, help="This issue, even if its review has an audit.")
def admit(session: Session, bot: Bot, store: RecordStore, item_number: int | None) -> None:
    """Make jobs of the reviews that meet an automatic route. Writes nothing to GitHub."""
    admission = run.admit(bot, store, item_number)
    lines = [f"#{audit.number} {audit.decision}: {audit.reason}" for audit in admission.audits]
    result = {"audits": [audit.model_dump() for audit in admission.audits], "waiting": admission.waiting}
    decided, waiting = len(admission.audits), len(admission.waiting)
    sentences = [*map(in_words, lines), counted(decided=decided, waiting_for_room=waiting)]
    report(session, result, sentences, [*lines, f"audits: {decided}, waiting for room: {waiting}"])


@command.command("dispatch")
@bot_options
def hand_out(session: Session, bot: Bot) -> None:
    """Print the jobs and requested reviews to start now, and mark them as started. Piped, it prints JSON."""
    result = run.hand_out(bot)
    started = {kind: " ".join(f"#{number}" for number in numbers) or "none" for kind, numbers in result.items()}
    report(
        session,
        result,
        ["Jobs to start: {jobs}. Reviews to start: {reviews}.".format_map(started)],
        [json.dumps(result)],
    )


@command.command("post-reviews")
@bot_options
@option("--artifact-dir", type=PATH, default="artifacts/reviews", help="Where `sweep review` put its records.")
def post_reviews(session: Session, bot: Bot, artifact_dir: Path) -> None:
    """Post the reviews that were asked for, each in its item's one review comment."""
    if not artifact_dir.is_dir():
        raise click.UsageError(f"--artifact-dir {artifact_dir} is not a folder.")
    posted = run.post_reviews(bot, artifact_dir)
    report(session, {"posted": posted}, [f"Posted {plural(len(posted), 'review')}."], [f"posted: {len(posted)}"])


@command.command("explain")
@click.argument("number", type=COUNT)
@store_options
def trace(session: Session, bot: Bot, store: RecordStore, number: int) -> None:
    """Say from the records why an issue got a pull request, or only a review. NUMBER may be the pull request's."""
    result = run.explain(bot, store, number)
    lines = [*result["answer"], "", *result["trace"]]
    report(session, result, map(in_words, lines), lines)
