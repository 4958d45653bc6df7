"""Runs `clawsweep intake`: sorts the new issues, then writes the digest."""

from dataclasses import dataclass

from clawsweep.bot.digest.run import DigestResult, write_digest
from clawsweep.bot.intake.classify import system_prompt
from clawsweep.bot.intake.decision import refuse_placeholders
from clawsweep.bot.intake.triage import TriageOptions, TriagePass
from clawsweep.bot.items import open_items
from clawsweep.bot.models import ModelCalls, require_ready
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.text import plural

__all__ = ["IntakeResult", "TriageOptions", "run_intake", "system_prompt"]


@dataclass
class IntakeResult:
    triage: TriagePass
    digest: DigestResult | None = None
    error: ClawsweepError | None = None  # what the command must end with, after it has printed what was done


def run_intake(
    bot: Bot, calls: ModelCalls, options: TriageOptions, *, live: bool, only: int | None, digest_hours: int | None
) -> IntakeResult:
    """Sort the new issues, or `only` one. Then write the digest of the last `digest_hours`, if they are given."""
    require_ready(calls.runner)
    if live:
        refuse_placeholders(bot.config.intake)
        bot.allow_writes()
    calls.kept = 1 if digest_hours else 0
    with bot.lock("intake"):
        issues = [item for item in open_items(bot.github) if item.kind == "issue"]
        result = IntakeResult(triage := TriagePass(bot, calls, issues, options))
        named = [issue for issue in issues if issue.number == only]
        if only and not named:
            raise ClawsweepError(f"#{only} is not an open issue of {bot.repo}", Exit.USAGE)
        try:
            triage.run(named or [issue for issue in issues if triage.is_new(issue)])
            if digest_hours:
                current = list(map(triage.with_decision, issues))
                result.digest = write_digest(bot, calls, current, digest_hours, triage.decisions)
            result.error = calls.error
            if triage.failed and (not result.error or result.error.status is Exit.WAITING):
                message = f"{plural(len(triage.failed), 'issue')} could not be sorted"
                raise ClawsweepError(message, hint="The next run tries again.")
        except ClawsweepError as error:
            result.error = error
    return result
