"""`clawsweep digest`: write the daily digest. `clawsweep intake` shares its flags."""

import os
from functools import wraps
from typing import Any

import click

from clawsweep.bot.digest.run import DigestResult, run_digest
from clawsweep.bot.models import ModelCalls
from clawsweep.bot.target import Bot
from clawsweep.cli.bot_options import COUNT, Callback, bot_options, option, with_options
from clawsweep.cli.parsing import Command
from clawsweep.cli.provider_options import provider_options
from clawsweep.cli.session import Session


def daily_options(command: Callback) -> Callback:
    """Add the flags that intake and the digest share, and pass on `calls`, `dry_run` and `lookback_hours`."""

    @wraps(command)
    def gather(bot: Bot, digest_issue: int | None, **values: Any) -> Any:
        if digest_issue is not None:
            bot.config.intake.digest_issue = digest_issue
        calls = ModelCalls.open(bot, *map(values.pop, ("provider", "claude_model", "max_calls_per_run")))
        return command(bot=bot, calls=calls, **values)

    with_options(
        gather,
        option("--dry-run/--no-dry-run", default=None, help="Change nothing.  [default: dry unless DRY_RUN=false]"),
        option("--claude-model", metavar="NAME", envvar="CLAUDE_MODEL", help="[default: claude-sonnet-4-6]"),
        option("--max-calls-per-run", type=COUNT, default=100, envvar="MAX_CALLS_PER_RUN", help="One is the digest's."),
        option("--digest-issue", type=click.IntRange(min=0), envvar="DIGEST_ISSUE_NUMBER", help="The tracking issue."),
        option("--lookback-hours", type=COUNT, default=24, envvar="DIGEST_LOOKBACK_HOURS", help="What counts as new."),
    )
    return bot_options(provider_options(gather))


def is_live(dry_run: bool | None) -> bool:
    return os.environ.get("DRY_RUN", "").strip().lower() == "false" if dry_run is None else not dry_run


def digest_json(result: DigestResult | None) -> dict[str, Any]:
    if not result:
        return {}
    return {"digest": result.digest.text, "fallback": result.digest.fallback, "comment": result.comment}


def digest_text(result: DigestResult | None) -> str:
    if not result:
        return ""
    return f"The digest is at {result.comment}" if result.comment else result.digest.text


@click.command("digest", cls=Command)
@daily_options
def command(session: Session, bot: Bot, calls: ModelCalls, dry_run: bool | None, lookback_hours: int) -> None:
    """Write the daily digest of issues and pull requests that want a maintainer. A dry run only prints it."""
    result = run_digest(bot, calls, lookback_hours, live=(live := is_live(dry_run)))
    summary = {"dryRun": not live, **digest_json(result), "usage": calls.runner.usage.as_json()}
    session.emit(summary, digest_text(result))
    if calls.error:
        raise calls.error
