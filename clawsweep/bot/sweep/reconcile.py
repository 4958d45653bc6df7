"""Moving records to match GitHub."""

from collections import Counter
from collections.abc import Collection

from clawsweep.bot.items import fetch_item
from clawsweep.bot.sweep.record import Record
from clawsweep.bot.sweep.store import Shelf
from clawsweep.bot.target import Bot
from clawsweep.state.base import now

_REOPENED = {"current_state": "open", "review_status": "stale_reopened", "action_taken": "kept_open"}


def reconcile(bot: Bot, shelf: Shelf, open_numbers: Collection[int], *, dry_run: bool = False) -> Counter[str]:
    """`open_numbers` must come from a whole scan."""
    counts = Counter(open=len(open_numbers), movedToClosed=0, reopened=0, closedCopiesRemoved=0)
    misplaced = {number for number in shelf.items if number not in open_numbers}
    for number in sorted(misplaced | {number for number in shelf.closed if number in open_numbers}):
        if move := _move(bot, shelf.items.get(number), shelf.closed.get(number), number):
            count, record, changes = move
            counts[count] += 1
            if not dry_run:
                shelf.save(record.model_copy(update=changes | {"reconciled_at": now()}))
    return counts


def _move(
    bot: Bot, filed: Record | None, archived: Record | None, number: int
) -> tuple[str, Record, dict[str, str]] | None:
    # Pages shift when items close during a scan, so each move is confirmed on its own.
    item = fetch_item(bot.github, number)
    if item and item.is_open:
        if filed and archived:
            return "closedCopiesRemoved", filed, {"current_state": "open"}
        return ("reopened", archived, _REOPENED) if archived else None
    if filed is None:
        return None
    latest = archived if archived and archived.reviewed_at >= filed.reviewed_at else filed
    return "movedToClosed", latest, {"current_state": "closed" if item else "gone"}
