"""The checks between a proposal and a close, on the item as it is now."""

from datetime import datetime

from clawsweep.bot.items import fetch_item, is_in, numbers_closed_by, referring_items
from clawsweep.bot.rules import DIGEST_MARKER, HOLDS_DIGEST, Block, close_block, is_maintainer
from clawsweep.bot.sweep.activity import Snapshot
from clawsweep.bot.sweep.policy import objection
from clawsweep.bot.sweep.record import Record
from clawsweep.bot.target import Bot
from clawsweep.forge.github.client import Json
from clawsweep.forge.github.comments import is_from_app, is_own
from clawsweep.forge.markers import marker_name
from clawsweep.text import digest

CLOSE_MARKER = "sweep-close"
ARCHIVING = ("closed", "skipped_already_closed")


def first_block(bot: Bot, record: Record) -> Block | None:
    item = fetch_item(bot.github, record.number)
    if item is None:
        return Block("skipped_already_closed", "it was deleted or transferred")
    now = Snapshot(bot, item)
    if not item.is_open:
        if _our_comment(now):
            return Block("closed", "it is closed, with our comment")
        return Block("skipped_already_closed", "someone else closed it")
    if is_maintainer(bot.config, record.author, record.author_association):
        return Block("skipped_maintainer_authored", "a maintainer opened it")
    kept = close_block(bot.github, bot.config, item) or _holding_digest(now)
    return kept or _invalid(record, now) or _paired(now) or _changed(record, now)


def _our_comment(now: Snapshot) -> Json | None:
    marked = (each for each in now.all_comments if marker_name(each) == CLOSE_MARKER)
    return next((each for each in marked if is_own(now.bot.github, each)), None)


def _holding_digest(now: Snapshot) -> Block | None:
    """Told by its comments, since the tracking issue may be named only to the digest, by a flag or variable."""
    names = (marker_name(each) or "" for each in now.all_comments if not now.is_foreign(each))
    return HOLDS_DIGEST if any(name.startswith(DIGEST_MARKER) for name in names) else None


def _invalid(record: Record, now: Snapshot) -> Block | None:
    comment = record.close_comment
    if not comment or digest(comment) != record.close_comment_sha256 or comment not in record.body:
        return Block("skipped_invalid_decision", "the stored comment is not the one that the review wrote")
    reason = objection(record, now)
    return Block("skipped_invalid_decision", reason) if reason else None


def _paired(now: Snapshot) -> Block | None:
    repo, item = now.bot.repo, now.item
    linked = [other for other in referring_items(now.timeline) if other.is_open and other.kind != item.kind]
    if item.kind == "issue":
        if closing := next((pull for pull in linked if item.number in numbers_closed_by(repo, pull)), None):
            return Block("skipped_open_closing_pr", f"{closing.url} is open and would close it")
    else:
        named = (fetch_item(now.bot.github, number) for number in numbers_closed_by(repo, item)[:20])
        linked += [other for other in named if other and other.is_open and other.kind == "issue"]
    pair = next((other for other in linked if other.author == item.author and is_in(repo, other)), None)
    return Block("skipped_same_author_pair", f"its author also has {pair.url} open") if pair else None


def _changed(record: Record, now: Snapshot) -> Block | None:
    review, comment = _second(record.reviewed_at), _our_comment(now)
    reopened = [_second(event["created_at"]) for event in now.timeline if event.get("event") == "reopened"]
    labelled = [_second(event["created_at"]) for event in now.timeline if _is_labelling_by_person(now.bot, event)]
    if now.hash != record.item_snapshot_hash:
        reason = "it changed after the review"
    elif comment and any(time >= _second(comment["created_at"]) for time in reopened):
        reason = "someone reopened it after we closed it"
    elif any(time >= review for time in reopened + labelled):
        reason = "it was reopened or labelled after the review"
    else:
        return None
    return Block("skipped_changed_since_review", reason)


def _is_labelling_by_person(bot: Bot, event: Json) -> bool:
    """The hash leaves out labels such as `bug`, which the bot also sets. From a person they are news."""
    deed = {"user": event.get("actor")}
    return event.get("event") == "labeled" and not is_from_app(deed) and not is_own(bot.github, deed)


def _second(time: str) -> datetime:
    return datetime.fromisoformat(time).replace(microsecond=0)
