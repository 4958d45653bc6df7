"""Decides which open items are due for review, and deals them to shards."""

import heapq
import logging
from collections.abc import Sequence
from enum import IntEnum
from typing import Any

from clawsweep.bot.activity import ItemActivity
from clawsweep.bot.items import Item, days_since
from clawsweep.bot.rules import is_maintainer
from clawsweep.bot.sweep.record import ItemRecord
from clawsweep.bot.sweep.store import RecordStore
from clawsweep.bot.target import Bot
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


def due_numbers(bot: Bot, store: RecordStore, items: Sequence[Item], policy: str, room: int) -> list[int]:
    """Return the numbers of the items that are due for review. The first `room` are the ones to review now.

    Those are the most urgent, except that a quarter have waited longest. Otherwise a backlog with more daily work than
    `room` would never get to its old issues.
    """
    if unseen := sum(item.association is None for item in items):
        log.warning("left out %s whose author association the token cannot see", plural(unseen, "item"))
    requests_left = _REQUESTS_FOR_HASHES
    due, waiting_since = [], {}
    for item in (item for item in items if is_swept(bot, item)):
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
            waiting_since[item.number] = record.reviewed_at if record else item.created_at
    numbers, urgent = [number for *_, number in sorted(due)], room - room // 4
    longest = set(heapq.nsmallest(room // 4, numbers[urgent:], key=waiting_since.__getitem__))
    return numbers[:urgent] + sorted(numbers[urgent:], key=lambda number: number not in longest)


def is_active(activity: ItemActivity, record: ItemRecord) -> bool:
    """Return whether a person has changed the item since its review."""
    return changed_at_apply(record) or activity.hash != record.item_snapshot_hash


def is_swept(bot: Bot, item: Item) -> bool:
    """Return whether the sweep plans the item: it leaves out those that are, or may be, a maintainer's."""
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


def _hash_cost(item: Item) -> int:
    return -(-item.comment_count // PAGE_SIZE) + (3 if item.kind == "pull_request" else 0)
