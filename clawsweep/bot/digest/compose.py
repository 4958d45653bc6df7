"""Writes the digest's text. Code makes the lists, so they are right even when the model's commentary is not."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from clawsweep.bot.digest.pulls import PendingPull, pending_pulls
from clawsweep.bot.intake.notes import read_note
from clawsweep.bot.items import Item, days_since
from clawsweep.bot.models import ModelCalls
from clawsweep.bot.prompts import instructions, joined, prose, quote
from clawsweep.bot.target import Bot
from clawsweep.providers.base import Answer
from clawsweep.state.base import now
from clawsweep.text import plural

_IN_FULL = 8  # further entries of a list stand as bare numbers, which keeps a busy day readable
_BY_NUMBER = 100
_MILESTONE_IN_FULL, _MILESTONE_BY_NUMBER = 250, 2000  # what fits into a comment


class Remark(Answer):
    text: str
    numbers: list[int]


class Commentary(Answer):
    overview: str
    patterns: list[Remark]
    actions: list[Remark]


class Digest(NamedTuple):
    as_of: str
    text: str
    fallback: bool


def compose(bot: Bot, calls: ModelCalls, items: Sequence[Item], hours: float, reasons: Mapping[int, str]) -> Digest:
    as_of = now()
    title = f"## Daily Triage {as_of[:10]}"
    issues = [
        item
        for item in items
        if item.is_open and item.kind == "issue" and item.number != bot.config.intake.digest_issue
    ]
    lists = joined(*issue_lists(bot, issues, hours, reasons), pull_list(*pending_pulls(bot, calls)))
    unanswered = sum(bool(issue.label_among([bot.config.labels.needs_info])) for issue in issues)
    count = f"Waiting for their authors' answers: {plural(unanswered, 'issue')}."
    if not lists:
        return Digest(as_of, joined(title, "Nothing needs you today.", count if unanswered else ""), False)
    words = len(lists.split())
    length = f"Write {max(200 - words, 40)} to {max(600 - words, 80)} words in all, or fewer if there is less to say."
    said = calls.ask(
        "digest", "digest", joined(instructions("digest"), length, quote(lists, 20_000), count), Commentary
    )
    if said is None:
        return Digest(
            as_of, joined(title, "_This is a fallback digest: the model gave no answer._", lists, count), True
        )
    listed = set(map(int, re.findall(r"#(\d+)", lists)))
    patterns = [remark for remark in said.patterns if len(listed.intersection(remark.numbers)) > 1]
    advice = [_remarks("Patterns", patterns[:3], listed), _remarks("Recommended actions", said.actions[:5], listed)]
    return Digest(as_of, joined(title, prose(said.overview, 500), lists, *advice), False)


def _remarks(title: str, remarks: Sequence[Remark], listed: set[int]) -> str:
    lines = [
        " ".join(
            [
                "-",
                prose(remark.text, 300),
                *(f"#{number}" for number in sorted(listed.intersection(remark.numbers))[:10]),
            ]
        )
        for remark in remarks
    ]
    return "\n".join([f"### {title}", *lines]) if lines else ""


def issue_lists(bot: Bot, issues: Sequence[Item], hours: float, reasons: Mapping[int, str]) -> list[str]:
    """Return the digest's lists of the open `issues`. `reasons` are this run's, for those that it left to a person."""
    labels = bot.config.labels

    def having(label: str) -> list[Item]:
        return [issue for issue in issues if issue.label_among([label])]

    def kind(issue: Item) -> str:
        own = issue.label_among([labels.bug, labels.qol_improvement, labels.duplicate, labels.needs_info])
        area = labels.area_prefix and issue.label_starting(labels.area_prefix)
        return prose(", ".join(filter(None, [own or "unclassified", area])))

    def reasoning(issue: Item) -> str:
        if issue.label_among(["security", "clawsweeper:needs-security-review"]):
            return ""
        return prose(reasons.get(issue.number) or read_note(bot, issue.number), 240)

    classified = [issue for issue in having(labels.approved) if days_since(issue.updated_at) * 24 <= hours]
    return [
        _listed("Newly classified", classified[::-1], kind),
        _listed("Needs your judgment", having(labels.uncertain)[::-1], reasoning),
        _listed("Auto-closing soon", having(labels.stale), lambda issue: f"quiet for {_age(issue.updated_at)}"),
        _listed(
            "Awaiting your milestone",
            having(labels.not_approved),
            lambda issue: f"{kind(issue)}, {_age(issue.created_at)} old",
            _MILESTONE_IN_FULL,
            _MILESTONE_BY_NUMBER,
        ),
    ]


def pull_list(waiting: Sequence[PendingPull], unexamined: int) -> str:
    risks = {
        entry.pull.number: ["low", "medium", "high"].index(entry.summary.risk) for entry in waiting if entry.summary
    }
    notes = {entry.pull.number: _pull_note(entry) for entry in waiting}
    pulls = sorted((entry.pull for entry in waiting), key=lambda pull: -risks.get(pull.number, -1))
    text = _listed("PRs needing review", pulls, lambda pull: notes[pull.number], 20)
    return f"{text}\n\nNot examined: {plural(unexamined, 'older pull request')}.".strip() if unexamined else text


def _pull_note(entry: PendingPull) -> str:
    if not (said := entry.summary):
        return ""
    facts = f"risk {said.risk}, tests {said.tests_present}, scope {said.scope_match.replace('_', ' ')}"
    return prose("; ".join(filter(None, [f"{said.summary} ({facts})", said.ai_smell, *said.concerns])))


def _listed(
    title: str, items: Sequence[Item], note: Callable[[Item], str], in_full: int = _IN_FULL, by_number: int = _BY_NUMBER
) -> str:
    lines = [
        f"- #{item.number} {prose(item.title, 80)}{f': {said}' if (said := note(item)) else ''}"
        for item in items[:in_full]
    ]
    if rest := items[in_full:]:
        lines.append(f"- {len(rest)} more: {' '.join(f'#{item.number}' for item in rest[:by_number])}")
    return "\n".join([f"### {title}", *lines]) if items else ""


def _age(time: str) -> str:
    return plural(max(int(days_since(time)), 0), "day")
