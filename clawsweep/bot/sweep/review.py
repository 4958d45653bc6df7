"""Reviewing a batch of items against the checkout."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from clawsweep.bot.items import fetch_item
from clawsweep.bot.models import is_no_fault_of_item
from clawsweep.bot.prompts import joined
from clawsweep.bot.sweep.activity import Snapshot
from clawsweep.bot.sweep.answer import SweepAnswer
from clawsweep.bot.sweep.cadence import is_due, priority_of
from clawsweep.bot.sweep.checkout import Checkout
from clawsweep.bot.sweep.plan import is_active
from clawsweep.bot.sweep.prompt import code_part, item_part, project_part
from clawsweep.bot.sweep.record import Record
from clawsweep.bot.sweep.settings import SweepModel
from clawsweep.bot.sweep.verdict import blank_record, failed, judged
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError
from clawsweep.forge.github.client import GitHubError
from clawsweep.providers.base import Access
from clawsweep.repo.private_copy import private_copy

log = logging.getLogger(__name__)


@dataclass
class Batch:
    reviewed: list[Record] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)  # closed, gone, or not due after all
    deferred: list[int] = field(default_factory=list)
    stopped_by: ClawsweepError | None = None

    @property
    def github_failed(self) -> bool:
        return isinstance(self.stopped_by, GitHubError)


@dataclass
class Reviewer:
    """An item with a record in `earlier` is reviewed only if it is due."""

    bot: Bot
    checkout: Checkout
    model: SweepModel
    earlier: dict[int, Record] = field(default_factory=dict)
    timeout: float = 600
    tools: bool = False

    def __post_init__(self) -> None:
        # GitHub asks for one request at a time, and the index is not made for threads. Only model calls overlap.
        self._turn = threading.Lock()
        self._github_failure: GitHubError | None = None

    def review(self, numbers: Sequence[int], keep: Callable[[Record], object]) -> Batch:
        """Each record goes to `keep` as soon as it is made, so a stopped run loses nothing."""
        batch, index = Batch(), self.checkout.index
        copying = self.tools and self.model.runner.has_tools and numbers
        with private_copy(index.snapshot, index.policy) if copying else nullcontext() as copy:
            for number, result in self.model.runner.each(numbers, lambda number: self._unless_stopped(number, copy)):
                if isinstance(result, ClawsweepError):
                    batch.deferred.append(number)
                    batch.stopped_by = batch.stopped_by or result
                    continue
                if result:
                    keep(result)
                if result and result is not self.earlier.get(number):
                    batch.reviewed.append(result)
                    self.bot.progress("reviewed", item=number, status=result.review_status, outcome=result.action_taken)
                else:
                    batch.skipped.append(number)
        return batch

    def _unless_stopped(self, number: int, copy: Path | None) -> Record | None:
        with self._turn:
            try:
                if self._github_failure:
                    raise self._github_failure
                return self._review(number, copy)
            except GitHubError as error:
                self._github_failure = error
                raise

    def _review(self, number: int, copy: Path | None) -> Record | None:
        item = fetch_item(self.bot.github, number)
        if item is None or not item.is_open:
            log.warning("#%d is not an open item of %s", number, self.bot.repo)
            return None
        snapshot, old = Snapshot(self.bot, item), self.earlier.get(number)
        if old and not is_due(old, priority_of(item, active := is_active(snapshot, old)), self.model.policy):
            old.item_updated_at = old.item_updated_at if active else item.updated_at
            return old
        blank = blank_record(snapshot, self.checkout.sha, self._release, self.model.policy)
        blank.review_mode = "apply" if self.bot.github.writable else "propose"
        try:
            self.checkout.require_clean()
            answer = self._answer(snapshot, copy)
            self.checkout.require_clean()
            return judged(blank, answer, snapshot, self.checkout)
        except ClawsweepError as error:
            if is_no_fault_of_item(error):
                raise
            log.warning("the review of #%d failed: %s", number, error.message)
            return failed(blank, error.message)

    def _answer(self, snapshot: Snapshot, copy: Path | None) -> SweepAnswer:
        start, limit = joined(self._project, item_part(snapshot)), self.model.runner.prompt_limit
        room = limit and limit - len(start)
        code = code_part(snapshot, self.checkout, room)
        deadline = time.monotonic() + self.timeout
        answer = self._ask(joined(start, code), copy, self.timeout)
        if answer.needs and (more := code_part(snapshot, self.checkout, room, answer.needs)) != code:
            prompt = joined(start, more, "The code that you asked for is shown above. Decide now.")
            return self._ask(prompt, copy, max(round(deadline - time.monotonic(), 1), 0.1))
        return answer

    def _ask(self, prompt: str, copy: Path | None, seconds: float) -> SweepAnswer:
        access = Access.READ if copy else Access.NONE
        self._turn.release()
        try:
            return self.model.runner.ask("sweep", prompt, SweepAnswer, access=access, workdir=copy, timeout=seconds)
        finally:
            self._turn.acquire()

    @cached_property
    def _release(self) -> str | None:
        release = self.bot.github.find("releases/latest")
        return str(release["tag_name"]) if release else None

    @cached_property
    def _project(self) -> str:
        return project_part(self.bot, self.checkout, self._release)
