"""The two folders of records, and filing a review's results into them."""

from collections import Counter
from functools import cached_property
from pathlib import Path

from clawsweep.bot.sweep.record import RECORD_NAME, Record, read_record, records_in
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError, Exit


class Shelf:
    def __init__(self, bot: Bot, items_dir: Path | None = None, closed_dir: Path | None = None) -> None:
        self.repo = bot.repo
        self.items_dir = (items_dir or bot.root / "records" / bot.slug / "items").resolve()
        self.closed_dir = (closed_dir or bot.root / "records" / bot.slug / "closed").resolve()
        if self.items_dir == self.closed_dir:
            raise ClawsweepError("--items-dir and --closed-dir name the same folder", Exit.USAGE)

    @cached_property
    def items(self) -> dict[int, Record]:
        return {record.number: record for record in records_in(self.items_dir, self.repo)}

    @cached_property
    def closed(self) -> dict[int, Record]:
        return {record.number: record for record in records_in(self.closed_dir, self.repo)}

    def save(self, record: Record) -> None:
        """Into the folder for its state, and only then out of the other: a crash leaves two copies, never none."""
        places = [(self.items_dir, self.items), (self.closed_dir, self.closed)]
        (folder, records), (other_folder, others) = places[::-1] if record.is_archived else places
        record.write_into(folder)
        records[record.number] = record
        if others.pop(record.number, None):
            (other_folder / f"{record.number}.md").unlink(missing_ok=True)

    def file(self, new: Record) -> bool:
        """Keeps a review unless it, or a newer one, is here already: what was done since must not be undone."""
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

    def file_artifacts(self, folder: Path) -> Counter[str]:
        if not folder.is_dir():
            raise ClawsweepError(
                f"--artifact-dir {folder} is not a folder", Exit.USAGE, "Run `clawsweep sweep review`."
            )
        counts = Counter(filed=0, alreadyFiled=0, unreadable=0)
        for path in sorted(path for path in folder.rglob("*.md") if RECORD_NAME.fullmatch(path.name)):
            record = read_record(path, self.repo)
            counts["unreadable" if record is None else "filed" if self.file(record) else "alreadyFiled"] += 1
        return counts
