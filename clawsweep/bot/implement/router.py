"""Turns the commands in comments into jobs and requests for a review, and logs them so that none runs twice."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from clawsweep.bot.commands import Intent, intent_of
from clawsweep.bot.implement.issue import Issue, fetch_issue
from clawsweep.bot.implement.job import Job, JobState, queue_job, read_job
from clawsweep.bot.implement.status import show_refusal, show_state
from clawsweep.bot.items import MAX_PAGES, number_of
from clawsweep.bot.rules import can_push, is_by_maintainer
from clawsweep.bot.sweep.record import Time
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.forge.github.client import Json
from clawsweep.forge.github.comments import author_of, is_from_app
from clawsweep.forge.markers import marker_name
from clawsweep.state.base import describe, now
from clawsweep.state.files import write_atomically
from clawsweep.text import decode

Action = Literal["queued", "already_queued", "refused", "ignored", "review_requested", "reviewed", "review_failed"]
_OVERLAP = timedelta(minutes=5)  # for comments that were edited, or not yet listed, while we read


class Handled(BaseModel):
    """A command from a comment, and what the router did with it."""

    model_config = ConfigDict(extra="allow", defer_build=True)

    repo: str
    comment_id: int
    url: str
    number: int
    author: str
    command: Intent
    action: Action = "ignored"
    reason: str = ""
    handled_at: str = Field(default_factory=now)
    dispatched_at: list[Time] = Field(default=[])  # of a review


class RouterLog(BaseModel):
    """The file that lists every handled command, and how far the comments have been read."""

    model_config = ConfigDict(extra="allow", defer_build=True)

    read_until: dict[str, Time] = Field(default={})  # by slug
    commands: list[Handled] = Field(default=[])

    @classmethod
    def read(cls, bot: Bot) -> "RouterLog":
        path = _path(bot)
        try:
            return cls.model_validate_json(decode(path.read_bytes())) if path.is_file() else cls()
        except ValidationError as error:
            raise ClawsweepError(f"{path}: {describe(error)}", Exit.USAGE, "Correct the file.") from error

    def write(self, bot: Bot) -> None:
        write_atomically(_path(bot), self.model_dump_json(indent=2) + "\n")

    def of(self, bot: Bot) -> list[Handled]:
        return [entry for entry in self.commands if entry.repo.lower() == bot.repo.lower()]


def _path(bot: Bot) -> Path:
    return bot.root / "results" / "comment-router.json"


def route(bot: Bot, first_lookback_hours: float) -> list[Handled]:
    """Handle the commands in new comments and return them. Nothing is changed unless the bot may write."""
    log, is_live = RouterLog.read(bot), bot.github.writable
    until = log.read_until.get(bot.slug)
    start = datetime.now(UTC) - timedelta(hours=first_lookback_hours)
    since = (datetime.fromisoformat(until) - _OVERLAP if until else start).strftime("%Y-%m-%dT%H:%M:%SZ")
    comments = list(
        bot.github.pages("issues/comments", max_pages=MAX_PAGES, since=since, sort="created", direction="asc")
    )
    handled = []
    for comment, entry in _new_commands(bot, log, comments):
        entry.action, entry.reason = _handle(bot, comment, entry)
        handled.append(entry)
        log.commands.append(entry)
        if is_live:
            log.write(bot)
    if is_live and comments:
        log.read_until[bot.slug] = max(comment["updated_at"] for comment in comments)
        log.write(bot)
    return handled


def _new_commands(bot: Bot, log: RouterLog, comments: list[Json]) -> Iterator[tuple[Json, Handled]]:
    known = {entry.comment_id for entry in log.of(bot)}
    for comment in comments:
        # The marker tells our own comments where the bot writes under a person's account.
        if comment["id"] in known or is_from_app(comment) or marker_name(comment):
            continue
        if intent := intent_of(comment.get("body") or "", bot.config.mention):
            known.add(comment["id"])
            yield (
                comment,
                Handled(
                    repo=bot.repo,
                    comment_id=comment["id"],
                    url=comment["html_url"],
                    number=number_of(comment),
                    author=author_of(comment),
                    command=intent,
                ),
            )


def _handle(bot: Bot, comment: Json, entry: Handled) -> tuple[Action, str]:
    if not (issue := fetch_issue(bot, entry.number)):
        return "ignored", "the issue was deleted or transferred"
    is_authors_review = entry.command == "review" and entry.author.lower() == issue.item.author.lower()
    if not (is_authors_review or _may_command(bot, comment)):
        return "ignored", f"{entry.author} may not write to the repository"
    if entry.command == "review":
        return ("review_requested", "a review starts no work") if issue.item.is_open else ("ignored", "it is closed")
    if reasons := issue.stops() or issue.rivals():
        if bot.github.writable:
            show_refusal(bot, entry.number, reasons[0])
        return "refused", reasons[0]
    return _queue(bot, issue, entry)


def _may_command(bot: Bot, comment: Json) -> bool:
    allowed = can_push(bot.github, author_of(comment))
    return is_by_maintainer(bot.config, comment) if allowed is None else allowed


def _queue(bot: Bot, issue: Issue, entry: Handled) -> tuple[Action, str]:
    job = read_job(bot, entry.number)
    is_new = job is None or job.request_comment_id == entry.comment_id or _needs_renewal(bot, job, issue)
    if bot.github.writable:
        if job is None or (is_new and job.request_comment_id != entry.comment_id):
            job = queue_job(bot, entry.number, requested_by=entry.author, **issue.request_fields(entry.comment_id))
        elif not job.requested_by:
            job.requested_by = entry.author
            job.write(bot, job.number)
        show_state(bot, job, JobState.of(bot, job), as_of=now())
    return "queued" if is_new else "already_queued", Job.shown_path(bot, entry.number)


def _needs_renewal(bot: Bot, job: Job, issue: Issue) -> bool:
    return bool(issue.change_since(job)) or JobState.of(bot, job).has_ended
