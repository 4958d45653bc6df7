"""Closes proposed items that still pass every guard. A stopped run goes on when it is started again."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from clawsweep.bot.activity import ItemActivity
from clawsweep.bot.items import days_since, fetch_item
from clawsweep.bot.rules import CLOSE_MARKER, Block
from clawsweep.bot.sweep.policy import close_block
from clawsweep.bot.sweep.record import ItemRecord
from clawsweep.bot.target import Bot
from clawsweep.forge.github.client import Json
from clawsweep.forge.github.comments import is_from_app, is_own, post_or_edit
from clawsweep.forge.markers import marker_name
from clawsweep.state.base import now
from clawsweep.state.files import write_atomically
from clawsweep.text import digest, json_text

_KINDS = {
    "issue": ("issue",),
    "pr": ("pull_request",),
    "pull_request": ("pull_request",),
    "all": ("issue", "pull_request"),
}
ARCHIVING = ("closed", "skipped_already_closed")


@dataclass(frozen=True)
class ApplyOptions:
    """The flags that choose and limit the proposals to close."""

    limit: int
    apply_kind: str
    apply_min_age_days: float
    min_age_days: float
    close_delay_ms: int
    processed_limit: int | None
    checkpoint_size: int

    def admits(self, record: ItemRecord) -> bool:
        return (
            record.is_proposal
            and record.local_checkout_access == "verified"
            and record.type in _KINDS[self.apply_kind]
            and max(days_since(record.reviewed_at), 0) >= self.apply_min_age_days
            and max(days_since(record.item_created_at), 0) >= self.min_age_days
        )


class _Blocked(Exception):
    def __init__(self, block: Block) -> None:
        self.block = block


@dataclass
class Applier:
    """Closes the proposals that pass every guard. It gives each changed record to `keep`, and its state to `show`."""

    bot: Bot
    options: ApplyOptions
    keep: Callable[[ItemRecord], object]
    show: Callable[[str, list[str]], None]
    report_path: Path
    dry_run: bool = False
    closes: int = 0
    report: list[dict[str, Any]] = field(default_factory=list)

    def apply(self, records: Iterable[ItemRecord]) -> None:
        options = self.options
        proposals = sorted(filter(options.admits, records), key=lambda record: record.number)
        if not self.dry_run:
            self.bot.allow_writes()
        self.bot.github.heartbeat = self._heartbeat
        state = "Apply stopped"
        try:
            self._save_progress("Apply in progress")
            for record in proposals[: options.processed_limit or max(2 * options.limit, 50)]:
                if self.closes >= options.limit:
                    break
                self._process(record)
                if len(self.report) % options.checkpoint_size == 0:
                    self._save_progress("Apply in progress")
            state = "Apply finished"
        finally:
            self.bot.github.heartbeat = None
            self._save_progress(state)

    def _process(self, record: ItemRecord) -> None:
        blocked = first_block(self.bot, record)
        outcome = blocked or (Block("would_close", record.close_reason) if self.dry_run else self._close(record))
        fresh = not blocked and outcome.action in ("closed", "would_close")
        self.closes += fresh
        self.report.append({"number": record.number, "action": outcome.action, "reason": outcome.reason})
        self.bot.progress(outcome.action, item=record.number, reason=outcome.reason)
        if not self.dry_run:
            if outcome.action not in ARCHIVING:
                _withdraw_comment(self.bot, record.number)
            self.keep(_after(record, outcome))
            if fresh and self.closes < self.options.limit:
                time.sleep(self.options.close_delay_ms / 1000)

    def _close(self, record: ItemRecord) -> Block:
        def recheck() -> None:
            if block := first_block(self.bot, record):
                raise _Blocked(block)

        github, number = self.bot.github, record.number
        reason = "completed" if record.close_reason == "implemented_on_main" else "not_planned"
        try:
            post_or_edit(github, number, CLOSE_MARKER, record.close_comment or "", record.reviewed_at, recheck=recheck)
            recheck()
            if record.type == "issue":
                github.patch(f"issues/{number}", {"state": "closed", "state_reason": reason}, recheck=recheck)
            else:
                github.patch(f"pulls/{number}", {"state": "closed"}, recheck=recheck)
        except _Blocked as stop:
            return stop.block
        return Block("closed", record.close_reason)

    @property
    def _checkpoints(self) -> int:
        return len(self.report) // self.options.checkpoint_size

    def _heartbeat(self, seconds: float) -> None:
        place = f"checkpoint {self._checkpoints + 1}, processed {len(self.report)}"
        self.bot.progress(beat := f"Throttle heartbeat: {place}, retry in {seconds:.0f}s")
        self._save_progress("Apply in progress", beat)

    def _save_progress(self, state: str, *more: str) -> None:
        if not self.dry_run:
            write_atomically(self.report_path, json_text(self.report))
            details = [f"Checkpoint {self._checkpoints} finished"] if self._checkpoints else []
            self.show(state, [*details, f"Total fresh closes in this run: {self.closes}/{self.options.limit}", *more])


def _after(record: ItemRecord, outcome: Block) -> ItemRecord:
    changes = {"action_taken": outcome.action, "apply_reason": outcome.reason, "apply_checked_at": now()}
    changes |= {"current_state": "closed" if outcome.action in ARCHIVING else "open"}
    return record.model_copy(update=changes | ({"applied_at": now()} if outcome.action == "closed" else {}))


def first_block(bot: Bot, record: ItemRecord) -> Block | None:
    """Fetch the item again, and return the first guard that stops its close, if any."""
    item = fetch_item(bot.github, record.number)
    if item is None:
        return Block("skipped_already_closed", "it was deleted or transferred")
    activity = ItemActivity(bot, item)
    if not item.is_open:
        if _our_comment(activity):
            return Block("closed", "it is closed, with our comment")
        return Block("skipped_already_closed", "someone else closed it")
    return close_block(record, activity, _change_since_review(record, activity))


def _our_comment(activity: ItemActivity) -> Json | None:
    marked = (each for each in activity.all_comments if marker_name(each) == CLOSE_MARKER)
    return next((each for each in marked if is_own(activity.bot.github, each)), None)


def _withdraw_comment(bot: Bot, number: int) -> None:
    """Delete our comment that announces a close, if the item was never closed after it."""
    item = fetch_item(bot.github, number)
    if item and item.is_open and (comment := _our_comment(activity := ItemActivity(bot, item))):
        closes = (event["created_at"] for event in activity.timeline if event.get("event") == "closed")
        if not any(time >= comment["created_at"] for time in closes):
            bot.github.delete(f"issues/comments/{comment['id']}")


def _change_since_review(record: ItemRecord, activity: ItemActivity) -> Block | None:
    """Return a block if the stored comment or the item is no longer what the review left."""
    comment, reviewed = record.close_comment, _second(record.reviewed_at)
    if not comment or digest(comment) != record.close_comment_sha256 or comment not in record.body:
        return Block("skipped_invalid_decision", "the stored comment is not the one that the review wrote")
    if activity.hash != record.item_snapshot_hash:
        return Block("skipped_changed_since_review", "it changed after the review")
    events = (
        each
        for each in activity.timeline
        if each.get("event") == "reopened" or _is_labelling_by_person(activity.bot, each)
    )
    if any(_second(event["created_at"]) >= reviewed for event in events):
        return Block("skipped_changed_since_review", "it was reopened or labelled after the review")
    return None


def _is_labelling_by_person(bot: Bot, event: Json) -> bool:
    """Return whether a person added a label. The hash misses labels such as `bug`, which the bot also sets."""
    actor = {"user": event.get("actor")}
    return event.get("event") == "labeled" and not is_from_app(actor) and not is_own(bot.github, actor)


def _second(time: str) -> datetime:
    return datetime.fromisoformat(time).replace(microsecond=0)
