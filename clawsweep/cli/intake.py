"""`clawsweep intake`: sort new issues, then write the digest."""

from collections.abc import Mapping
from typing import Any

import click

from clawsweep.bot.intake.run import TriageOptions, run_intake, system_prompt
from clawsweep.bot.models import ModelCalls
from clawsweep.bot.target import Bot
from clawsweep.cli.bot_options import COUNT, option
from clawsweep.cli.bot_output import counted, paragraphs, plain_lines
from clawsweep.cli.digest import daily_options, digest_json, digest_text, is_live
from clawsweep.cli.parsing import Command
from clawsweep.cli.session import Session
from clawsweep.output import escape


@click.command("intake", cls=Command)
@daily_options
@option("--issue", type=COUNT, help="Sort only this issue and print the decision; dry without --no-dry-run.")
@option("--backlog", is_flag=True, help="Also comment on and close issues that are over 14 days old.")
@option("--skip-digest", is_flag=True)
@option(
    "--recent-issues",
    "recent",
    type=click.IntRange(min=0),
    default=50,
    envvar="RECENT_ISSUES_CONTEXT_SIZE",
    help="The newest issues shown for spotting duplicates, beside the most similar.",
)
@option("--close-translations/--no-close-translations", default=True, envvar="ENABLE_TRANSLATION_CLOSE")
@option("--print-prompt", is_flag=True, help="Print the instructions for the model, to edit a copy.")
def command(
    session: Session,
    bot: Bot,
    calls: ModelCalls,
    dry_run: bool | None,
    lookback_hours: int,
    issue: int | None,
    skip_digest: bool,
    print_prompt: bool,
    **rules: Any,
) -> None:
    """Label new issues, redirect those that belong elsewhere, and write the digest. Dry by default."""
    if print_prompt:
        return session.emit({"prompt": (prompt := system_prompt(bot))}, escape.block(prompt))
    live = dry_run is False if issue else is_live(dry_run)
    hours = None if issue or skip_digest else lookback_hours
    done = run_intake(bot, calls, TriageOptions(**rules), live=live, only=issue, digest_hours=hours)
    result = {
        "dryRun": not live,
        **digest_json(done.digest),
        "decisions": done.triage.report(private=bool(issue)),
        "failed": done.triage.failed,
        "deferred": done.triage.deferred,
        "waiting": done.triage.waiting,
        "usage": calls.runner.usage.as_json(),
    }
    session.emit(result, f"{_text(session, result)}\n\n{digest_text(done.digest)}")
    if done.error:
        raise done.error
    return None


def _text(session: Session, result: Mapping[str, Any]) -> str:
    lines = ["Dry run: nothing was changed. --no-dry-run carries these decisions out."] if result["dryRun"] else []
    for row in result["decisions"]:
        actions = [*row["labels"], *(["comment"] if row["comment"] else []), *(["close"] if row["closes"] else [])]
        lines.append(f"#{row['number']} {row['classification']} ({row['confidence']}): {', '.join(actions)}")
        lines += [f"    {text}" for text in (row["reasoning"], row["comment"]) if text]
    sorted_, failed, deferred, waiting = (len(result[name]) for name in ("decisions", "failed", "deferred", "waiting"))
    if session.on_terminal:
        return paragraphs([*lines, counted(sorted=sorted_, failed=failed, deferred=deferred, waiting=waiting)])
    totals = f"decisions: {sorted_}, failed: {failed}, deferred: {deferred}" + f", waiting: {waiting}" * bool(waiting)
    return plain_lines([*lines, totals])
