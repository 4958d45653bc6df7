"""Keeps the sweep's records in folders for open and closed items, and moves them to match GitHub."""

from collections import Counter
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from clawsweep.bot.items import fetch_item
from clawsweep.bot.sweep.record import RECORD_NAME, ItemRecord, read_record, records_in
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.state.base import now

_REOPENED = {"current_state": "open", "review_status": "stale_reopened", "action_taken": "kept_open"}


class RecordStore:
    """The records of one repository, in a folder for open items and one for closed items."""

    def __init__(self, bot: Bot, items_dir: Path | None = None, closed_dir: Path | None = None) -> None:
        self.repo = bot.repo
        self.items_dir = (items_dir or bot.root / "records" / bot.slug / "items").resolve()
        self.closed_dir = (closed_dir or bot.root / "records" / bot.slug / "closed").resolve()
        if self.items_dir == self.closed_dir:
            raise ClawsweepError("--items-dir and --closed-dir name the same folder", Exit.USAGE)

    @cached_property
    def items(self) -> dict[int, ItemRecord]:
        return {record.number: record for record in records_in(self.items_dir, self.repo)}

    @cached_property
    def closed(self) -> dict[int, ItemRecord]:
        return {record.number: record for record in records_in(self.closed_dir, self.repo)}

    def save(self, record: ItemRecord) -> None:
        """Write the record into the folder for its state, then remove it from the other.

        A crash leaves two copies, never none.
        """
        places = [(self.items_dir, self.items), (self.closed_dir, self.closed)]
        (folder, records), (other_folder, others) = places[::-1] if record.is_archived else places
        record.write_into(folder)
        records[record.number] = record
        if others.pop(record.number, None):
            (other_folder / f"{record.number}.md").unlink(missing_ok=True)

    def merge(self, new: ItemRecord) -> bool:
        """Save a review unless it or a newer one is stored already, and return whether anything changed."""
        old = self.items.get(new.number) or self.closed.get(new.number)
        if old is None or new.reviewed_at > old.reviewed_at:
            self.save(new)
        elif new.reviewed_at < old.reviewed_at:
            return False
        elif (new.apply_checked_at or "") > max(old.apply_checked_at or "", old.reconciled_at or ""):
            self.save(new)
        elif new.item_updated_at > old.item_updated_at:
            self.save(old.model_copy(update={"item_updated_at": new.item_updated_at}))
        else:
            return False
        return True

    def merge_artifacts(self, folder: Path) -> Counter[str]:
        if not folder.is_dir():
            raise ClawsweepError(
                f"--artifact-dir {folder} is not a folder", Exit.USAGE, "Run `clawsweep sweep review`."
            )
        counts = Counter(filed=0, alreadyFiled=0, unreadable=0)
        for path in sorted(path for path in folder.rglob("*.md") if RECORD_NAME.fullmatch(path.name)):
            record = read_record(path, self.repo)
            counts["unreadable" if record is None else "filed" if self.merge(record) else "alreadyFiled"] += 1
        return counts


def reconcile(bot: Bot, store: RecordStore, open_numbers: Collection[int], *, dry_run: bool = False) -> Counter[str]:
    """Move the records of closed and reopened items, and count them. `open_numbers` must come from a whole scan."""
    counts = Counter(open=len(open_numbers), movedToClosed=0, reopened=0, closedCopiesRemoved=0)
    misplaced = {number for number in store.items if number not in open_numbers}
    for number in sorted(misplaced | {number for number in store.closed if number in open_numbers}):
        if move := _move(bot, store.items.get(number), store.closed.get(number), number):
            count, record, changes = move
            counts[count] += 1
            if not dry_run:
                store.save(record.model_copy(update=changes | {"reconciled_at": now()}))
    return counts


def _move(
    bot: Bot, filed: ItemRecord | None, archived: ItemRecord | None, number: int
) -> tuple[str, ItemRecord, dict[str, str]] | None:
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
