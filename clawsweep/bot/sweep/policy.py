"""The conditions that a review must meet to close an item. They are checked when proposing, and again when closing."""

from typing import get_args

from clawsweep.bot.config import CloseReason
from clawsweep.bot.items import days_since
from clawsweep.bot.sweep.activity import ItemActivity
from clawsweep.bot.sweep.record import ItemRecord
from clawsweep.bot.target import Bot
from clawsweep.forge.github.client import GitHubError, Json
from clawsweep.forge.github.comments import is_from_app

STALE_DAYS = 60


def allowed_reasons(activity: ItemActivity) -> list[CloseReason]:
    config, item = activity.bot.config.sweep, activity.item
    listed = config.close_reasons.issue if item.kind == "issue" else config.close_reasons.pull_request
    possible = {"clawhub": config.hub is not None, "stale_insufficient_info": _is_stale(activity)}
    return [reason for reason in get_args(CloseReason) if reason in listed and possible.get(reason, True)]


def objection(record: ItemRecord, activity: ItemActivity) -> str | None:
    """Return why the review does not justify a close, or None if it does."""
    if record.review_status != "complete" or record.decision != "close":
        return "the review did not decide to close"
    if record.confidence != "high":
        return f"the confidence is {record.confidence}"
    if record.security_concern or record.item_category == "security":
        return "it may concern security"
    if record.close_reason not in allowed_reasons(activity):
        return f"the reason {record.close_reason} is not allowed for this item"
    if not record.summary.strip() or not record.evidence_count:
        return "the review has no summary or no evidence"
    if record.close_reason in ("implemented_on_main", "cannot_reproduce") and not record.evidence_files:
        return "no code on main is quoted"
    return _unproven_fix(record, activity.bot) if record.close_reason == "implemented_on_main" else None


def fixing_pull(bot: Bot, sha: str, number: int) -> int | None:
    """Return the merged pull request, other than `number`, that GitHub says brought the commit to main."""
    try:
        pulls = bot.github.find(f"commits/{sha}/pulls") or []
    except GitHubError as error:
        if not error.is_refusal(422):
            raise
        return None  # GitHub has no such commit
    return next((pull["number"] for pull in pulls if pull["number"] != number and _is_merged_to_main(bot, pull)), None)


def _unproven_fix(record: ItemRecord, bot: Bot) -> str | None:
    if not record.fixed_sha:
        return "no commit on main is shown to have changed the quoted code"
    if record.type == "pull_request" and not fixing_pull(bot, record.fixed_sha, record.number):
        return "GitHub confirms no other merged pull request with the fixing commit"
    return None


def _is_stale(activity: ItemActivity) -> bool:
    times = [comment["updated_at"] for comment in activity.comments if not is_from_app(comment)]
    return activity.item.kind == "issue" and min(map(days_since, [activity.item.created_at, *times])) > STALE_DAYS


def _is_merged_to_main(bot: Bot, pull: Json) -> bool:
    base = pull["base"]
    place = (base["repo"]["full_name"].lower(), base["ref"])
    return bool(pull["merged_at"]) and place == (bot.repo.lower(), bot.default_branch)
