"""The guards that a close must pass. They are checked when it is proposed, and again when it is carried out."""

from typing import get_args

from clawsweep.bot.activity import ItemActivity, own_marker
from clawsweep.bot.config import CloseReason
from clawsweep.bot.items import days_since, fetch_item, is_in, numbers_closed_by, referring_items
from clawsweep.bot.rules import (
    DIGEST_MARKER,
    HOLDS_DIGEST,
    STALE_DAYS,
    Block,
    discussion_block,
    is_maintainer,
    state_block,
)
from clawsweep.bot.sweep.record import ItemRecord
from clawsweep.bot.target import Bot
from clawsweep.forge.github.client import GitHubError, Json
from clawsweep.forge.github.comments import is_from_app


def close_block(record: ItemRecord, activity: ItemActivity, changed: Block | None = None) -> Block | None:
    """Return the first guard that stops the close of an open item. `changed` says how it differs from its review."""
    if is_maintainer(activity.bot.config, record.author, record.author_association):
        return Block("skipped_maintainer_authored", "a maintainer opened it")
    if kept := state_block(activity.bot, activity.item) or _digest_block(activity):
        return kept
    if reason := _objection(record, activity):
        return Block("skipped_invalid_decision", reason)
    as_stale = record.close_reason == "stale_insufficient_info"
    return _pair_block(activity) or changed or discussion_block(activity, as_stale=as_stale)


def allowed_reasons(activity: ItemActivity) -> list[CloseReason]:
    """Return the close reasons that the config and the item's kind and age allow."""
    config, item = activity.bot.config.sweep, activity.item
    listed = config.close_reasons.issue if item.kind == "issue" else config.close_reasons.pull_request
    possible = {"clawhub": config.hub is not None, "stale_insufficient_info": _is_stale(activity)}
    return [reason for reason in get_args(CloseReason) if reason in listed and possible.get(reason, True)]


def _objection(record: ItemRecord, activity: ItemActivity) -> str | None:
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
    if not record.fixed_after_report:
        return "the cited commit is not shown to be newer than the item, which may report a regression"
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


def _digest_block(activity: ItemActivity) -> Block | None:
    """Return a block if the item has a digest among its comments. The config need not name the tracking issue."""
    names = (own_marker(activity.bot, comment) or "" for comment in activity.all_comments)
    return HOLDS_DIGEST if any(name.startswith(DIGEST_MARKER) for name in names) else None


def _pair_block(activity: ItemActivity) -> Block | None:
    """Return a block if an open pull request would close the issue, or its author has the counterpart open."""
    repo, item = activity.bot.repo, activity.item
    linked = [other for other in referring_items(activity.timeline) if other.is_open and other.kind != item.kind]
    if item.kind == "issue":
        if closing := next((pull for pull in linked if item.number in numbers_closed_by(repo, pull)), None):
            return Block("skipped_open_closing_pr", f"{closing.url} is open and would close it")
    else:
        named = (fetch_item(activity.bot.github, number) for number in numbers_closed_by(repo, item)[:20])
        linked += [other for other in named if other and other.is_open and other.kind == "issue"]
    pair = next((other for other in linked if other.author == item.author and is_in(repo, other)), None)
    return Block("skipped_same_author_pair", f"its author also has {pair.url} open") if pair else None
