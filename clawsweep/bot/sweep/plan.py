"""Choosing the items to review from the list of open ones, and dealing them to shards."""

import logging
from collections.abc import Sequence
from typing import Any

from clawsweep.bot.items import Item, open_items
from clawsweep.bot.rules import is_maintainer
from clawsweep.bot.sweep.activity import Snapshot
from clawsweep.bot.sweep.cadence import Priority, changed_at_apply, is_due, may_be_active, priority_of
from clawsweep.bot.sweep.record import Record
from clawsweep.bot.sweep.store import Shelf
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError
from clawsweep.forge.github.client import PAGE_SIZE
from clawsweep.text import plural

# Beyond these, an updated item is taken to be active. Its review compares the hash before it calls the model.
_REQUESTS_FOR_HASHES = 8
log = logging.getLogger(__name__)


def due_numbers(bot: Bot, shelf: Shelf, policy: str, max_pages: int) -> list[int]:
    """Most urgent first."""
    requests_left = _REQUESTS_FOR_HASHES
    due = []
    for item in _candidates(bot, max_pages):
        record = shelf.items.get(item.number)
        active = may_be_active(item, record)
        if (
            record
            and active
            and is_due(record, Priority.ACTIVE, policy)
            and (cost := _hash_cost(item)) <= requests_left
        ):
            requests_left -= cost
            active = is_active(Snapshot(bot, item), record)
        if is_due(record, priority := priority_of(item, active), policy):
            due.append((priority, record.reviewed_at if record else "", item.number))
    return [number for *_, number in sorted(due)]


def is_active(snapshot: Snapshot, record: Record) -> bool:
    return changed_at_apply(record) or snapshot.hash != record.item_snapshot_hash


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
