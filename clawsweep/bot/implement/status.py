"""Writes the one status comment of an issue on which someone gave a command."""

import logging
from collections.abc import Sequence

from clawsweep.bot.implement.job import Job, JobState, Outcome
from clawsweep.bot.prompts import prose
from clawsweep.bot.target import Bot
from clawsweep.forge.github.client import GitHubError
from clawsweep.forge.github.comments import post_or_edit
from clawsweep.state.base import now

_MARKER = "implement-status"
_HEADLINES: dict[Outcome, str] = {
    "queued": "Queued. This status will show the pull request, or what stands in its way.",
    "planned": "Only planned, since publishing is switched off.",
    "deferred": "Put off until the next run.",
    "failed": "The last attempt failed, and another will follow.",
    "blocked": "Blocked.",
    "opened_pr": "Opened a pull request.",
    "updated_branch": "Updated the pull request.",
    "waiting_for_checks": "The pull request's review is clean, and it waits for its checks.",
    "ready": "The pull request is ready for a person to review and merge.",
    "merged": "The pull request was merged.",
}
log = logging.getLogger(__name__)


def headline(state: JobState) -> str:
    """Return a sentence that says where the job stands."""
    has_failed = state.is_spent and state.outcome != "blocked"
    return "Stopped, since every attempt failed." if has_failed else _HEADLINES[state.outcome]


def show_state(bot: Bot, job: Job, state: JobState, as_of: str = "") -> None:
    """Post or edit the status comment, if a person asked for the job."""
    if job.requested_by and job.allows("comment"):
        pull = f"Pull request: #{state.pull_request}" if state.pull_request else None
        again = "A maintainer's new command starts it again." if state.has_stopped else None
        parts = [f"**{headline(state)}**", state.reason and f"Details: {prose(state.reason)}", pull, again]
        comment(bot, job.number, _MARKER, parts, as_of or state.updated_at)


def show_refusal(bot: Bot, number: int, reason: str) -> None:
    """Say in the status comment why a command was refused. A token for issues may be denied that on a pull request."""
    comment(bot, number, _MARKER, [f"**Not started:** {prose(reason)}."], now(), may_be_denied=True)


def comment(
    bot: Bot, number: int, name: str, parts: Sequence[str | None], as_of: str, *, may_be_denied: bool = False
) -> None:
    """Post or edit the bot's comment of this name. An item that takes no comment only causes a warning."""
    try:
        post_or_edit(bot.github, number, name, "\n\n".join(filter(None, parts)), as_of)
    except GitHubError as error:
        is_denied = error.is_refusal(403) and (may_be_denied or "locked" in error.message)
        if not (is_denied or error.is_refusal(301, 404, 410)):
            raise
        log.warning("#%d takes no comment: %s", number, error.message)
