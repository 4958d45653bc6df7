"""Reviews items against the checkout in three stages: prepare the prompt, ask the model, judge its answer."""

import json
import logging
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from clawsweep.bot.activity import ItemActivity
from clawsweep.bot.items import Item, fetch_item
from clawsweep.bot.models import is_no_fault_of_item, lane_runner, waiting_for
from clawsweep.bot.prompts import instructions, joined
from clawsweep.bot.similar import SimilarIssues
from clawsweep.bot.sweep.checkout import Checkout
from clawsweep.bot.sweep.decision import blank_record, failed_record, judged_record
from clawsweep.bot.sweep.plan import is_active, is_due, priority_of
from clawsweep.bot.sweep.prompt import SweepAnswer, code_part, item_part, project_part
from clawsweep.bot.sweep.record import ItemRecord
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.forge.github.client import GitHubError
from clawsweep.providers.base import Access
from clawsweep.providers.runner import Runner
from clawsweep.providers.settings import ProviderChoice
from clawsweep.repo.private_copy import private_copy
from clawsweep.state.config import ProviderConfig
from clawsweep.state.enums import Effort
from clawsweep.text import digest, plural

_ITEMS_PER_JOB = 5  # in a group; its prompts are all built before the first is sent
_SIMILAR_ISSUES = 8
_DECIDE = "The code that you asked for is shown above. Decide now."
log = logging.getLogger(__name__)


class SweepModel(NamedTuple):
    runner: Runner
    policy: str


def sweep_model(
    bot: Bot, choice: ProviderChoice, codex_model: str | None = None, effort: Effort | None = None, tier: str = "fast"
) -> SweepModel:
    """Return the sweep's runner, and the policy hash that makes items due again when the prompt or model changes."""
    default = ProviderConfig(name="codex", model="gpt-5.5", reasoning_effort="medium")
    default.codex_config = {"service_tier": tier} if tier != "default" else {}
    choice = choice._replace(reasoning_effort=choice.reasoning_effort or effort)
    runner = lane_runner(bot, bot.config.sweep, choice, default, codex_model)
    # Not the runner's fingerprint: that holds a machine's own settings, and plan and review run on different ones.
    facts = [
        instructions("sweep"),
        SweepAnswer.model_json_schema(),
        [runner.name, runner.model, runner.reasoning_effort, runner.name == "codex" and tier],
        [bot.config.description, bot.config.vision_file],
        bot.config.sweep.model_dump(include={"close_reasons", "hub"}),
    ]
    return SweepModel(runner, digest(json.dumps(facts, sort_keys=True))[:16])


@dataclass
class Batch:
    """What became of each item that a review was given."""

    reviewed: list[ItemRecord] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)  # closed, gone, or not due after all
    deferred: list[int] = field(default_factory=list)
    waiting: dict[int, ClawsweepError] = field(default_factory=dict)  # for `handoff` answers
    stopped_by: ClawsweepError | None = None

    @property
    def github_failed(self) -> bool:
        return isinstance(self.stopped_by, GitHubError)

    @property
    def failed(self) -> list[int]:
        return sorted(record.number for record in self.reviewed if record.review_status == "failed")

    @property
    def error(self) -> ClawsweepError | None:
        """The error that the command must end with, after it has printed the result."""
        if self.stopped_by or not self.failed:
            return self.stopped_by or waiting_for(list(self.waiting.values()))
        message = f"{plural(len(self.failed), 'review')} failed: {', '.join(map(str, self.failed))}"
        return ClawsweepError(message, hint="Each record gives the cause. They stay open, and are due again.")


@dataclass(frozen=True)
class _Question:
    """An item that is ready for the model."""

    activity: ItemActivity
    blank: ItemRecord
    start: str  # the prompt up to its code
    code: str
    seconds: float  # what is left of the item's time
    is_last: bool = False  # the model has had the code that it asked for


@dataclass
class Reviewer:
    """Reviews items. One that has a record in `earlier` is reviewed only if it is due.

    Only the stage that asks runs in threads: GitHub wants one request at a time, and the index is not thread-safe.
    """

    bot: Bot
    checkout: Checkout
    model: SweepModel
    earlier: dict[int, ItemRecord]
    keep: Callable[[ItemRecord], object]  # gets each record at once, so that a stopped run loses nothing
    open_items: Callable[[], Sequence[Item]]  # among which duplicates are looked for
    timeout: float
    tools: bool
    batch: Batch = field(default_factory=Batch)

    def review(self, numbers: Sequence[int]) -> Batch:
        """Review the items, a group at a time, until all are done or GitHub or the provider cannot serve."""
        batch, index, runner = self.batch, self.checkout.index, self.model.runner
        size = runner.jobs * _ITEMS_PER_JOB
        copying = self.tools and runner.has_tools and numbers
        with private_copy(index.snapshot, index.policy) if copying else nullcontext() as copy:
            for first in range(0, len(numbers), size):
                questions = self._prepare_all(numbers[first : first + size])
                while questions:
                    questions = self._judge_all(
                        runner.each(questions, partial(self._ask, copy.folder if copy else None))
                    )
                if batch.stopped_by:
                    break
        settled = {*batch.skipped, *batch.waiting, *(record.number for record in batch.reviewed)}
        batch.deferred = [number for number in numbers if number not in settled]
        return batch

    def _prepare_all(self, numbers: Sequence[int]) -> list[_Question]:
        questions = []
        for number in numbers:
            try:
                question = self._prepare(number)
            except ClawsweepError as error:
                self.batch.stopped_by = error
                break
            if question:
                questions.append(question)
            else:
                self.batch.skipped.append(number)
        return questions

    def _prepare(self, number: int) -> _Question | None:
        """Fetch the item and build its prompt. Return None if it is closed, gone or not due."""
        item = fetch_item(self.bot.github, number)
        if item is None or not item.is_open:
            log.warning("#%d is not an open item of %s", number, self.bot.repo)
            return None
        activity, old = ItemActivity(self.bot, item), self.earlier.get(number)
        if old and not is_due(old, priority_of(item, active := is_active(activity, old)), self.model.policy):
            old.item_updated_at = old.item_updated_at if active else item.updated_at
            self.keep(old)
            return None
        blank = blank_record(activity, self.checkout.sha, self._release, self.model.policy)
        blank.review_mode = "apply" if self.bot.github.writable else "propose"
        similar = self._similar.nearest(item, _SIMILAR_ISSUES) if item.kind == "issue" else []
        start = joined(self._project, item_part(activity, similar))
        return _Question(activity, blank, start, self._code(activity, start), self.timeout)

    def _ask(self, copy: Path | None, question: _Question) -> tuple[SweepAnswer, float]:
        """Return the model's answer, and the seconds that it took."""
        prompt = joined(question.start, question.code, _DECIDE if question.is_last else "")
        self.checkout.require_clean()
        started = time.monotonic()
        answer = self.model.runner.ask(
            "sweep", prompt, SweepAnswer, access=Access.READ, workdir=copy, timeout=question.seconds
        )
        self.checkout.require_clean()
        return answer, time.monotonic() - started

    def _judge_all(
        self, replies: Iterable[tuple[_Question, tuple[SweepAnswer, float] | ClawsweepError]]
    ) -> list[_Question]:
        """Record each reply as it comes. Return the questions to ask once more, with the code that the model needs."""
        again = []
        for question, reply in replies:
            try:
                if isinstance(reply, ClawsweepError):
                    raise reply
                if follow_up := self._follow_up(question, *reply):
                    again.append(follow_up)
                else:
                    self._record(judged_record(question.blank, reply[0], question.activity, self.checkout))
            except GitHubError as error:
                self.batch.stopped_by = error
                return []
            except ClawsweepError as error:
                self._note_error(question, error)
        return again

    def _follow_up(self, question: _Question, answer: SweepAnswer, seconds: float) -> _Question | None:
        if question.is_last or not answer.needs:
            return None
        code = self._code(question.activity, question.start, answer.needs)
        left = max(round(question.seconds - seconds, 1), 0.1)
        return None if code == question.code else replace(question, code=code, seconds=left, is_last=True)

    def _note_error(self, question: _Question, error: ClawsweepError) -> None:
        if error.status is Exit.WAITING:
            self.batch.waiting[question.blank.number] = error
        elif is_no_fault_of_item(error):
            self.batch.stopped_by = self.batch.stopped_by or error
        else:
            log.warning("the review of #%d failed: %s", question.blank.number, error.message)
            self._record(failed_record(question.blank, error.message))

    def _record(self, record: ItemRecord) -> None:
        self.keep(record)
        self.batch.reviewed.append(record)
        self.bot.progress("reviewed", item=record.number, status=record.review_status, outcome=record.action_taken)

    def _code(self, activity: ItemActivity, start: str, needs: Sequence[str] = ()) -> str:
        limit = self.model.runner.prompt_limit
        return code_part(activity, self.checkout, limit and limit - len(start), needs)

    @cached_property
    def _similar(self) -> SimilarIssues:
        return SimilarIssues([item for item in self.open_items() if item.kind == "issue"])

    @cached_property
    def _release(self) -> str | None:
        release = self.bot.github.find("releases/latest")
        return str(release["tag_name"]) if release else None

    @cached_property
    def _project(self) -> str:
        return project_part(self.bot, self.checkout, self._release)
