"""Closing proposed items, one at a time. Every step can be repeated, so a stopped run is resumed by starting it."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from clawsweep.bot.items import days_since
from clawsweep.bot.rules import Block
from clawsweep.bot.sweep.guards import ARCHIVING, CLOSE_MARKER, first_block
from clawsweep.bot.sweep.record import Record
from clawsweep.bot.target import Bot
from clawsweep.forge.github.comments import post_or_edit
from clawsweep.state.base import now
from clawsweep.state.files import write_atomically
from clawsweep.text import json_text

_KINDS = {
    "issue": ("issue",),
    "pr": ("pull_request",),
    "pull_request": ("pull_request",),
    "all": ("issue", "pull_request"),
}


@dataclass(frozen=True)
class ApplyOptions:
    limit: int
    apply_kind: str
    apply_min_age_days: float
    min_age_days: float
    close_delay_ms: int
    processed_limit: int | None
    checkpoint_size: int

    def admits(self, record: Record) -> bool:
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
    """`show` is given a state and its details, for the dashboard."""

    bot: Bot
    options: ApplyOptions
    keep: Callable[[Record], object]
    show: Callable[[str, list[str]], None]
    report_path: Path
    dry_run: bool = False
    closes: int = 0
    report: list[dict[str, Any]] = field(default_factory=list)

    def apply(self, records: Iterable[Record]) -> None:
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

    def _process(self, record: Record) -> None:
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

    def _close(self, record: Record) -> Block:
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


def _after(record: Record, outcome: Block) -> Record:
    changes = {"action_taken": outcome.action, "apply_reason": outcome.reason, "apply_checked_at": now()}
    changes |= {"current_state": "closed" if outcome.action in ARCHIVING else "open"}
    return record.model_copy(update=changes | ({"applied_at": now()} if outcome.action == "closed" else {}))
