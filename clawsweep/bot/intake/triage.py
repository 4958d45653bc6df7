"""Goes through the new issues: asks the model about each, decides, and carries the decision out."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from clawsweep.bot.intake.classify import Triage, system_prompt, triage_prompt
from clawsweep.bot.intake.decision import Decision, IntakeRules, carry_out, is_unchanged
from clawsweep.bot.intake.notes import delete_note, read_note, save_note
from clawsweep.bot.items import Item, fetch_item
from clawsweep.bot.labels import Labeller
from clawsweep.bot.models import ModelCalls
from clawsweep.bot.prompts import issue_line
from clawsweep.bot.rules import is_maintainer
from clawsweep.bot.similar import SimilarIssues
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError
from clawsweep.forge.github.client import Unavailable
from clawsweep.secrets import mask
from clawsweep.state.base import now

_SIMILAR_OLDER_ISSUES = 15
log = logging.getLogger(__name__)


class TriageOptions(NamedTuple):
    recent: int  # how many of the newest issues the model sees, to spot duplicates
    backlog: bool
    close_translations: bool


@dataclass
class TriagePass:
    """One pass over the new issues. It changes GitHub only if the bot's client may write."""

    bot: Bot
    calls: ModelCalls
    issues: Sequence[Item]  # every open one, oldest first
    options: TriageOptions
    decisions: dict[int, Decision] = field(default_factory=dict)
    failed: list[int] = field(default_factory=list)
    deferred: list[int] = field(default_factory=list)
    waiting: list[int] = field(default_factory=list)  # for `handoff` answers

    def is_new(self, issue: Item) -> bool:
        labels = self.bot.config.labels
        done = issue.label_among([labels.triaged]) or issue.label_starting(labels.auto_closed_prefix)
        return not done and issue.number != self.bot.config.intake.digest_issue

    def run(self, issues: Sequence[Item]) -> None:
        """Sort the issues, newest first. A backlog must not use up the calls before today's issues are seen."""
        for issue in reversed(issues):
            if self.calls.may_go_on or is_maintainer(self.bot.config, issue.author, issue.association):
                self._triage(issue)
            else:
                self.deferred.append(issue.number)

    def _triage(self, issue: Item) -> None:
        try:
            if decision := self._decide(issue):
                self._settle(issue, decision)
        except Unavailable:
            raise
        except ClawsweepError as error:
            if error.code == "usage":
                raise
            log.warning("#%d stays unmarked: %s", issue.number, error.message)
            self.failed.append(issue.number)

    def with_decision(self, item: Item) -> Item:
        """Return the item with this pass's decision applied, also in a dry run."""
        if not (decision := self.decisions.get(item.number)):
            return item
        return replace(item, labels=(*item.labels, *decision.labels), is_open=not decision.closes, updated_at=now())

    def report(self, *, private: bool) -> list[dict[str, Any]]:
        """Return the decisions as rows.

        Only a `private` report has the reasoning on security, since a workflow's log may be public.
        """
        rows = [{"number": number, **asdict(decision)} for number, decision in self.decisions.items()]
        return [row | {"reasoning": ""} if row["classification"] == "security" and not private else row for row in rows]

    def _decide(self, issue: Item) -> Decision | None:
        if is_maintainer(self.bot.config, issue.author, issue.association):
            return Decision("maintainer", "high", "A maintainer opened it.", (self.bot.config.labels.approved,))
        # Other issues come and go between two runs, and `handoff` has an answer only for the very same prompt.
        note = f"{issue.number}-others"
        saved = read_note(self.bot, note) if self.calls.runner.name == "handoff" else ""
        others = saved or "\n".join(map(issue_line, self._others(issue))) or "None."
        prompt = triage_prompt(self.bot, self._system, issue, others, self._rules.areas)
        if not (answer := self.calls.ask("intake", f"#{issue.number}", prompt, Triage)):
            if f"#{issue.number}" in self.calls.waiting:
                save_note(self.bot, note, others)
                self.waiting.append(issue.number)
            else:
                self.failed.append(issue.number)
            return None
        fresh = fetch_item(self.bot.github, issue.number)
        if fresh is None or not is_unchanged(issue, fresh) or self.is_new(fresh) != self.is_new(issue):
            self.deferred.append(issue.number)
            return None
        answer.reasoning = mask(answer.reasoning)
        shown = set(map(int, re.findall(r"^#(\d+)", others, re.MULTILINE)))
        originals = self._possible_originals(other for other in self.issues if other.number in shown)
        return self._rules.decide(fresh, answer, {other.number for other in originals})

    def _settle(self, issue: Item, decision: Decision) -> None:
        self._labeller.check([*decision.labels, self.bot.config.labels.triaged])
        if self.bot.github.writable and not self.is_new(issue):
            log.warning("#%d is left as it is: it was sorted before, or holds the digest", issue.number)
        elif self.bot.github.writable:
            if decision.classification == "uncertain":
                save_note(self.bot, issue.number, decision.reasoning)
            carry_out(issue, decision, self._labeller)
            delete_note(self.bot, f"{issue.number}-others")
        self.decisions[issue.number] = decision

    def _others(self, issue: Item) -> list[Item]:
        """Return the issues that the model may name as the original: the newest and the most similar."""
        newest = [other for other in reversed(self.issues) if other.number != issue.number][: self.options.recent]
        return self._possible_originals(dict.fromkeys([*newest, *self._similar.nearest(issue, _SIMILAR_OLDER_ISSUES)]))

    def _possible_originals(self, others: Iterable[Item]) -> list[Item]:
        """Return the issues that are still open and no duplicates, so that two are never each other's duplicate."""
        copy = [self.bot.config.labels.duplicate]
        return [other for other in map(self.with_decision, others) if other.is_open and not other.label_among(copy)]

    @cached_property
    def _similar(self) -> SimilarIssues:
        return SimilarIssues(self.issues)

    @cached_property
    def _system(self) -> str:
        return system_prompt(self.bot)

    @cached_property
    def _labeller(self) -> Labeller:
        return Labeller(self.bot)

    @cached_property
    def _rules(self) -> IntakeRules:
        prefix, named = self.bot.config.labels.area_prefix, self.bot.config.intake.areas
        known = named or [
            name for key, name in self._labeller.existing.items() if prefix and key.startswith(prefix.lower())
        ]
        areas = [name[len(prefix) :] if name.lower().startswith(prefix.lower()) else name for name in known]
        return IntakeRules(self.bot, areas, self.options.backlog, self.options.close_translations)
