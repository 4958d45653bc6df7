"""The pass over new issues."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

from clawsweep.bot.calls import Calls
from clawsweep.bot.intake.actions import carry_out, is_unchanged
from clawsweep.bot.intake.answer import Triage
from clawsweep.bot.intake.decision import Decision, Rules
from clawsweep.bot.intake.notes import save_note
from clawsweep.bot.intake.prompt import system_prompt, triage_prompt
from clawsweep.bot.intake.similar import SimilarIssues
from clawsweep.bot.items import Item, fetch_item
from clawsweep.bot.labels import Labeller
from clawsweep.bot.rules import is_maintainer
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError
from clawsweep.forge.github.client import Unavailable
from clawsweep.secrets import mask
from clawsweep.state.base import now

_SIMILAR_OLDER_ISSUES = 15
log = logging.getLogger(__name__)


@dataclass
class TriagePass:
    """It writes only if the bot's client may."""

    bot: Bot
    calls: Calls
    issues: Sequence[Item]  # every open one, oldest first
    recent: int
    backlog: bool
    close_translations: bool
    decisions: dict[int, Decision] = field(default_factory=dict)
    failed: list[int] = field(default_factory=list)
    deferred: list[int] = field(default_factory=list)

    def is_new(self, issue: Item) -> bool:
        labels = self.bot.config.labels
        done = issue.label_among([labels.triaged]) or issue.label_starting(labels.auto_closed_prefix)
        return not done and issue.number != self.bot.config.intake.digest_issue

    def run(self) -> None:
        """Newest first: a backlog must not use up the calls before today's issues are seen."""
        for issue in filter(self.is_new, reversed(self.issues)):
            if self.calls.may_go_on or is_maintainer(self.bot.config, issue.author, issue.association):
                self.triage(issue)
            else:
                self.deferred.append(issue.number)

    def triage(self, issue: Item) -> None:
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

    def as_it_now_is(self, item: Item) -> Item:
        """With what was done to it, or in a dry run would have been."""
        if not (decision := self.decisions.get(item.number)):
            return item
        return replace(item, labels=(*item.labels, *decision.labels), is_open=not decision.closes, updated_at=now())

    @property
    def doubts(self) -> dict[int, str]:
        """The reasoning on what was left to a person. That on security is told to nobody."""
        return {number: each.reasoning for number, each in self.decisions.items() if each.classification == "uncertain"}

    def report(self, *, private: bool) -> list[dict[str, Any]]:
        """A workflow's log may be public, so only a `private` report has the reasoning on security."""
        rows = [{"number": number, **asdict(decision)} for number, decision in self.decisions.items()]
        return [row | {"reasoning": ""} if row["classification"] == "security" and not private else row for row in rows]

    def _decide(self, issue: Item) -> Decision | None:
        if is_maintainer(self.bot.config, issue.author, issue.association):
            return Decision("maintainer", "high", "A maintainer opened it.", (self.bot.config.labels.approved,))
        others = self._others(issue)
        prompt = triage_prompt(self.bot, self._system, issue, others, self._rules.areas)
        if not (answer := self.calls.ask("intake", f"#{issue.number}", prompt, Triage)):
            self.failed.append(issue.number)
            return None
        fresh = fetch_item(self.bot.github, issue.number)
        if fresh is None or not is_unchanged(issue, fresh) or self.is_new(fresh) != self.is_new(issue):
            self.deferred.append(issue.number)
            return None
        answer.reasoning = mask(answer.reasoning)
        return self._rules.decide(fresh, answer, {other.number for other in others})

    def _settle(self, issue: Item, decision: Decision) -> None:
        self._labeller.check([*decision.labels, self.bot.config.labels.triaged])
        if self.bot.github.writable and not self.is_new(issue):
            log.warning("#%d is left as it is: it was sorted before, or holds the digest", issue.number)
        elif self.bot.github.writable:
            if decision.classification == "uncertain":
                save_note(self.bot, issue.number, decision.reasoning)
            carry_out(issue, decision, self._rules, self._labeller)
        self.decisions[issue.number] = decision

    def _others(self, issue: Item) -> list[Item]:
        """The newest open issues, and from all the rest those most like this one."""
        newest = [other for other in reversed(self.issues) if other.number != issue.number][: self.recent]
        others = dict.fromkeys([*newest, *self._similar.nearest(issue, _SIMILAR_OLDER_ISSUES)])
        # Else an issue and its copy would each be called a duplicate of the other, and neither be sorted.
        copy = [self.bot.config.labels.duplicate]
        return [other for other in map(self.as_it_now_is, others) if other.is_open and not other.label_among(copy)]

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
    def _rules(self) -> Rules:
        prefix, named = self.bot.config.labels.area_prefix, self.bot.config.intake.areas
        known = named or [
            name for key, name in self._labeller.existing.items() if prefix and key.startswith(prefix.lower())
        ]
        areas = [name[len(prefix) :] if name.lower().startswith(prefix.lower()) else name for name in known]
        return Rules(self.bot, areas, self.backlog, self.close_translations)
