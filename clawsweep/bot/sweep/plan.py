"""Decides which open items are due for review, and deals them to shards."""

import logging
from collections.abc import Sequence
from enum import IntEnum
from typing import Any

from clawsweep.bot.items import Item, days_since, open_items
from clawsweep.bot.rules import is_maintainer
from clawsweep.bot.sweep.activity import ItemActivity
from clawsweep.bot.sweep.record import ItemRecord
from clawsweep.bot.sweep.store import RecordStore
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError
from clawsweep.forge.github.client import PAGE_SIZE
from clawsweep.text import plural

NEW_ISSUE_DAYS = 30
# Beyond these, an updated item is taken to be active. Its review compares the hash before it calls the model.
_REQUESTS_FOR_HASHES = 8
log = logging.getLogger(__name__)


class Priority(IntEnum):
    ACTIVE = 1
    PULL_REQUEST = 2
    NEW_ISSUE = 3
    QUIET_ISSUE = 4

    @property
    def interval_days(self) -> int:
        return 7 if self is Priority.QUIET_ISSUE else 1


def may_be_active(item: Item, record: ItemRecord | None) -> bool:
    """Return whether the item was updated since its review.

    Only its hash tells whether that was a person or the bot.
    """
    return record is not None and (item.updated_at != record.item_updated_at or changed_at_apply(record))


def changed_at_apply(record: ItemRecord) -> bool:
    return record.action_taken == "skipped_changed_since_review"


def priority_of(item: Item, active: bool) -> Priority:
    if active:
        return Priority.ACTIVE
    if item.kind == "pull_request":
        return Priority.PULL_REQUEST
    return Priority.NEW_ISSUE if days_since(item.created_at) < NEW_ISSUE_DAYS else Priority.QUIET_ISSUE


def is_due(record: ItemRecord | None, priority: Priority, policy: str) -> bool:
    if record is None or record.review_status != "complete" or record.review_policy != policy:
        return True
    return days_since(record.reviewed_at) >= priority.interval_days


def due_numbers(bot: Bot, store: RecordStore, policy: str, max_pages: int) -> list[int]:
    """Return the numbers of the items that are due for review, most urgent first."""
    requests_left = _REQUESTS_FOR_HASHES
    due = []
    for item in _candidates(bot, max_pages):
        record = store.items.get(item.number)
        active = may_be_active(item, record)
        if (
            record
            and active
            and is_due(record, Priority.ACTIVE, policy)
            and (cost := _hash_cost(item)) <= requests_left
        ):
            requests_left -= cost
            active = is_active(ItemActivity(bot, item), record)
        if is_due(record, priority := priority_of(item, active), policy):
            due.append((priority, record.reviewed_at if record else "", item.number))
    return [number for *_, number in sorted(due)]


def is_active(activity: ItemActivity, record: ItemRecord) -> bool:
    return changed_at_apply(record) or activity.hash != record.item_snapshot_hash


def is_swept(bot: Bot, item: Item) -> bool:
    return item.association is not None and not is_maintainer(bot.config, item.author, item.association)


def deal(numbers: Sequence[int], batch_size: int, shard_count: int) -> list[list[int]]:
    return [list(numbers[index : batch_size * shard_count : shard_count]) for index in range(shard_count)]


def describe_plan(bot: Bot, policy: str, due: int, shards: list[list[int]]) -> dict[str, Any]:
    used = [(index, numbers) for index, numbers in enumerate(shards) if numbers]
    return {
        "repository": bot.repo,
        "review_policy": policy,
        "due": due,
        "shards": [{"shard": index, "item_numbers": numbers} for index, numbers in used],
        "matrix": [{"shard": index, "item_numbers": ",".join(map(str, numbers))} for index, numbers in used],
    }


def _candidates(bot: Bot, max_pages: int) -> list[Item]:
    items = []
    try:
        for item in open_items(bot.github, max_pages):
            items.append(item)
    except ClawsweepError as error:
        if error.code != "too-many-pages":
            raise
        log.warning("only the oldest %s fit into --max-pages %d", plural(len(items), "open item"), max_pages)
    if unseen := sum(item.association is None for item in items):
        log.warning("left out %s whose author association the token cannot see", plural(unseen, "item"))
    return [item for item in items if is_swept(bot, item)]


def _hash_cost(item: Item) -> int:
    return -(-item.comment_count // PAGE_SIZE) + (3 if item.kind == "pull_request" else 0)
