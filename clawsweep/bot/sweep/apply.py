"""Closes proposed items that still pass every guard. A stopped run goes on when it is started again."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from clawsweep.bot.items import days_since, fetch_item, is_in, numbers_closed_by, referring_items
from clawsweep.bot.rules import DIGEST_MARKER, HOLDS_DIGEST, Block, close_block, is_maintainer
from clawsweep.bot.sweep.activity import ItemActivity
from clawsweep.bot.sweep.policy import objection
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
CLOSE_MARKER = "sweep-close"
ARCHIVING = ("closed", "skipped_already_closed")


@dataclass(frozen=True)
class ApplyOptions:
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
        outcome = first_block(self.bot, record)
        if outcome is None:
            outcome = Block("would_close", record.close_reason) if self.dry_run else self._close(record)
            fresh = outcome.action in ("closed", "would_close")
        else:
            fresh = False
        self.closes += fresh
        self.report.append({"number": record.number, "action": outcome.action, "reason": outcome.reason})
        self.bot.progress(outcome.action, item=record.number, reason=outcome.reason)
        if not self.dry_run:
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
    now = ItemActivity(bot, item)
    if not item.is_open:
        if _our_comment(now):
            return Block("closed", "it is closed, with our comment")
        return Block("skipped_already_closed", "someone else closed it")
    if is_maintainer(bot.config, record.author, record.author_association):
        return Block("skipped_maintainer_authored", "a maintainer opened it")
    kept = close_block(bot.github, bot.config, item) or _holding_digest(now)
    return kept or _invalid(record, now) or _paired(now) or _changed(record, now)


def _our_comment(now: ItemActivity) -> Json | None:
    marked = (each for each in now.all_comments if marker_name(each) == CLOSE_MARKER)
    return next((each for each in marked if is_own(now.bot.github, each)), None)


def _holding_digest(now: ItemActivity) -> Block | None:
    """Return a block if the item has a digest among its comments. The config need not name the tracking issue."""
    names = (marker_name(each) or "" for each in now.all_comments if not now.is_foreign(each))
    return HOLDS_DIGEST if any(name.startswith(DIGEST_MARKER) for name in names) else None


def _invalid(record: ItemRecord, now: ItemActivity) -> Block | None:
    comment = record.close_comment
    if not comment or digest(comment) != record.close_comment_sha256 or comment not in record.body:
        return Block("skipped_invalid_decision", "the stored comment is not the one that the review wrote")
    reason = objection(record, now)
    return Block("skipped_invalid_decision", reason) if reason else None


def _paired(now: ItemActivity) -> Block | None:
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


def _changed(record: ItemRecord, now: ItemActivity) -> Block | None:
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
    """Return whether a person added a label. The hash misses labels such as `bug`, which the bot also sets."""
    deed = {"user": event.get("actor")}
    return event.get("event") == "labeled" and not is_from_app(deed) and not is_own(bot.github, deed)


def _second(time: str) -> datetime:
    return datetime.fromisoformat(time).replace(microsecond=0)
