"""Reviews that someone asked for in a comment. The sweep makes them; they are posted, and start nothing."""

from pathlib import Path

from clawsweep.bot.implement.router_log import Handled, RouterLog
from clawsweep.bot.implement.settings import ATTEMPTS, LEASE_DAYS
from clawsweep.bot.implement.status import comment
from clawsweep.bot.items import days_since, fetch_item
from clawsweep.bot.prompts import prose
from clawsweep.bot.sweep.record import Record, records_in
from clawsweep.bot.target import Bot
from clawsweep.forge.github.comments import find_comment
from clawsweep.forge.markers import marker_time
from clawsweep.output import escape
from clawsweep.state.base import now

_MARKER = "review"


def due_reviews(bot: Bot) -> list[int]:
    """Marks them as handed out. One that gets no answer is handed out again later."""
    log, due = RouterLog.read(bot), set()
    for entry in (waiting := _waiting(bot, log)):
        if _is_answered(bot, entry):
            entry.action = "reviewed"
        elif entry.dispatched_at and days_since(entry.dispatched_at[-1]) < LEASE_DAYS:
            continue
        elif len(entry.dispatched_at) >= ATTEMPTS:
            entry.action = "review_failed"
        else:
            entry.dispatched_at.append(now())
            due.add(entry.number)
    if waiting:
        log.write(bot)
    return sorted(due)


def post_reviews(bot: Bot, folder: Path) -> list[int]:
    asked = {entry.number for entry in _waiting(bot, RouterLog.read(bot))}
    records = [each for each in records_in(folder, bot.repo) if each.number in asked and _is_usable(each)]
    for record in records:
        comment(bot, record.number, _MARKER, _review_parts(record), record.reviewed_at)
    return sorted(record.number for record in records)


def _is_usable(record: Record) -> bool:
    """A time in the future would keep every later review out of the comment."""
    return record.review_status == "complete" and days_since(record.reviewed_at) >= 0


def _waiting(bot: Bot, log: RouterLog) -> list[Handled]:
    return [entry for entry in log.of(bot) if entry.action == "review_requested"]


def _is_answered(bot: Bot, entry: Handled) -> bool:
    posted = fetch_item(bot.github, entry.number) and find_comment(bot.github, entry.number, _MARKER)
    return bool(posted and marker_time(posted) >= entry.handled_at)


def _review_parts(record: Record) -> list[str]:
    footer = f"_Automated review of {escape.code_span(record.main_sha[:12])}. It closes nothing and starts no work._"
    if record.security_concern or record.item_category == "security":
        return ["**Review:** a maintainer should look at this.", footer]
    verdict = f"it could be closed ({record.close_reason})" if record.is_proposal else "keep it open"
    files = ", ".join(escape.code_span(path[:300]) for path in record.evidence_files[:10])
    return [
        f"**Review:** {prose(verdict)}.",
        prose(record.summary, 4000),
        files and f"Evidence: {files}",
        record.work_prompt and f"Suggested work: {prose(record.work_prompt, 4000)}",
        footer,
    ]
