"""Turns the model's class for an issue into labels, a comment and perhaps a close, and carries that out."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import cast, get_args

from clawsweep.bot.activity import ItemActivity
from clawsweep.bot.config import ClosingClass, IntakeConfig
from clawsweep.bot.intake.classify import Triage
from clawsweep.bot.items import Item, days_since, fetch_item
from clawsweep.bot.labels import Labeller
from clawsweep.bot.prompts import prose
from clawsweep.bot.rules import INTAKE_MARKER, discussion_block, is_security_report, state_block
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.forge.github.comments import post_or_edit

_MOST_DAYS = 14  # the age up to which an issue gets a comment or is closed, without --backlog
_SIGNATURE = "_This is an automated message. If it is wrong, please say so here._"
_TEXTS: dict[ClosingClass, str] = {
    "feature": "Thank you for the idea. Large features are discussed at {address} before they become issues.",
    "question": "Thank you for asking. Questions are answered at {address}, not in the issue tracker.",
    "support": "Sorry for the trouble. Help with your account or set-up is given at {address}.",
    "billing": "Please take questions about payments to {address}, and post no payment details here.",
    "translation": "Thank you for helping. Translations are made at {address}.",
}
_PLACEHOLDER = re.compile(
    r"(?i:\bexample\.(com|org|net)\b|placeholder|(change|replace)[_ -]?me\b|\byour[_-]|\bx{3,}\b)"
    r"|\b(TODO|TBD|REPLACE)(\b|_)|<[^>@:]*>"
)


@dataclass(frozen=True)
class Decision:
    """What intake does with an issue, and why."""

    classification: str
    confidence: str
    reasoning: str
    labels: tuple[str, ...]  # without the one that marks an issue as done
    comment: str | None = None
    closes: bool = False


@dataclass(frozen=True)
class IntakeRules:
    """Turns the model's class for an issue into a decision, or into `uncertain` where a guard holds."""

    bot: Bot
    areas: Sequence[str]
    backlog: bool
    close_translations: bool

    def decide(self, issue: Item, triage: Triage, shown: Collection[int]) -> Decision:
        """Return the decision on the model's answer. `shown` are the issues that it may name as the original."""
        labels, kind = self.bot.config.labels, triage.classification
        decision = Decision(kind, triage.confidence, triage.reasoning, (labels.uncertain,))
        if kind == "security" or is_security_report(activity := ItemActivity(self.bot, issue)):
            return replace(decision, classification="security")
        if kind == "uncertain":
            return decision
        if kind in ("bug", "qol-improvement"):
            own = labels.bug if kind == "bug" else labels.qol_improvement
            return replace(decision, labels=(own, *self._area_labels(triage.suggested_area), labels.approved))
        if doubt := self._doubt(activity, triage, shown):
            return replace(
                decision, classification="uncertain", reasoning=f"Taken for {kind}, but {doubt}. {triage.reasoning}"
            )
        if kind == "duplicate":
            label, text = labels.duplicate, f"This may be the same as #{triage.duplicate_of}. Please have a look."
        elif kind == "needs-info":
            label, text = (
                labels.needs_info,
                "\n".join(["Thank you. To act on this, we need to know:\n", *_questions(triage)]),
            )
        else:
            label, text = labels.auto_closed_prefix + kind, redirect_text(self.bot.config.intake, kind) or ""
        return replace(
            decision, labels=(label,), comment=f"{text}\n\n{_SIGNATURE}", closes=kind in get_args(ClosingClass)
        )

    def _doubt(self, activity: ItemActivity, triage: Triage, shown: Collection[int]) -> str | None:
        """Return why the model's class must not lead to a comment or a close, if there is a reason."""
        issue, labels, kind = activity.item, self.bot.config.labels, triage.classification
        if not self.backlog and days_since(issue.created_at) > _MOST_DAYS:
            return f"it is over {_MOST_DAYS} days old"
        if label := issue.label_among([*labels.protected, *labels.stop]):
            return f"it has the label {label}"
        if issue.locked:
            return "its conversation is locked"
        if kind == "duplicate":
            return None if triage.duplicate_of in shown else "it names no open original from the list"
        if kind == "needs-info":
            return None if _questions(triage) else "no question was given"
        if triage.confidence != "high":
            return f"the confidence is {triage.confidence}"
        if kind == "translation" and not self.close_translations:
            return "translations are not closed"
        if not redirect_text(self.bot.config.intake, cast(ClosingClass, kind)):
            return "no redirect is configured"
        return _reason_to_keep_open(activity)

    def _area_labels(self, suggested: str | None) -> list[str]:
        """Return the label of the suggested area if it is a known one. The model cannot make up a label."""
        prefix = self.bot.config.labels.area_prefix
        wanted = (suggested or "").lower().removeprefix(prefix.lower()).strip()
        return [prefix + area for area in self.areas if area.lower().strip() == wanted][:1]


def _reason_to_keep_open(activity: ItemActivity) -> str | None:
    block = state_block(activity.bot, activity.item) or discussion_block(activity)
    return block.reason if block else None


def _questions(triage: Triage) -> list[str]:
    return [f"- {prose(question, 300)}" for question in triage.clarifying_questions if question.strip()][:5]


def redirect_text(config: IntakeConfig, kind: ClosingClass) -> str | None:
    if not (address := config.redirects.get(kind, "").strip()):
        return None
    return (config.redirect_texts.get(kind) or _TEXTS[kind]).replace("{address}", address)


def refuse_placeholders(config: IntakeConfig) -> None:
    """Raise an error if a redirect address is only a placeholder."""
    for kind, address in config.redirects.items():
        if _PLACEHOLDER.search(address):
            hint = "Put the real address there, or remove the key to leave such issues open."
            raise ClawsweepError(f"intake.redirects.{kind} is a placeholder: {address}", Exit.USAGE, hint)


def carry_out(issue: Item, decision: Decision, labeller: Labeller) -> None:
    """Comment on, close and label the issue. The order lets the next run finish after a failure at any step."""
    bot, github, number = labeller.bot, labeller.bot.github, issue.number

    def recheck(*, may_be_closed: bool = False) -> None:
        now = fetch_item(github, number)
        if now and not now.is_open and may_be_closed:
            return  # a close that GitHub answered with an error took effect
        if (
            now is None
            or not is_unchanged(issue, now)
            or (decision.closes and _reason_to_keep_open(ItemActivity(bot, now)))
        ):
            raise ClawsweepError("it changed while it was being sorted")

    if decision.comment:
        post_or_edit(github, number, INTAKE_MARKER, decision.comment, recheck=recheck)
    if decision.closes:
        recheck()
        closed = {"state": "closed", "state_reason": "not_planned"}
        github.patch(f"issues/{number}", closed, recheck=lambda: recheck(may_be_closed=True))
    labeller.add(number, decision.labels)
    labeller.add(number, [bot.config.labels.triaged])


def is_unchanged(before: Item, now: Item) -> bool:
    return now.is_open and (before.title, before.body) == (now.title, now.body)
