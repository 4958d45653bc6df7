"""Writes the digest's text. Code makes the lists, so they are right even when the model's commentary is not."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from typing import NamedTuple

from clawsweep.bot.activity import own_marker
from clawsweep.bot.digest.pulls import PendingPull, pending_pulls
from clawsweep.bot.intake.decision import Decision
from clawsweep.bot.intake.notes import read_note
from clawsweep.bot.items import Item, days_since, number_of, parse_item, time_ago
from clawsweep.bot.models import ModelCalls
from clawsweep.bot.prompts import instructions, joined, prose, quote
from clawsweep.bot.rules import CLOSE_MARKER, INTAKE_MARKER, mentions_security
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


def compose(
    bot: Bot, calls: ModelCalls, items: Sequence[Item], hours: float, decisions: Mapping[int, Decision]
) -> Digest | None:
    """Return the digest, or None while `handoff` waits. `items` already show this run's `decisions`."""
    as_of = now()
    title = f"## Daily Triage {as_of[:10]}"
    issues = [
        item
        for item in items
        if item.is_open and item.kind == "issue" and item.number != bot.config.intake.digest_issue
    ]
    pulls = pull_list(*pending_pulls(bot, calls))
    if calls.waiting:  # those answers will change the lists, and so the next prompt
        return None
    lists = joined(*action_lists(bot, items, hours, decisions), *issue_lists(bot, issues, hours, decisions), pulls)
    unanswered = sum(bool(issue.label_among([bot.config.labels.needs_info])) for issue in issues)
    count = f"Waiting for their authors' answers: {plural(unanswered, 'issue')}."
    if not lists:
        return Digest(as_of, joined(title, "Nothing needs you today.", count if unanswered else ""), False)
    words = len(lists.split())
    length = f"Write {max(200 - words, 40)} to {max(600 - words, 80)} words in all, or fewer if there is less to say."
    said = calls.ask(
        "digest", "digest", joined(instructions("digest"), length, quote(lists, 20_000), count), Commentary
    )
    if calls.waiting:
        return None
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


def action_lists(bot: Bot, items: Sequence[Item], hours: float, decisions: Mapping[int, Decision]) -> list[str]:
    """Return the lists of what the bot has closed, and marked as a duplicate, in the last `hours`."""
    github, labels, since = bot.github, bot.config.labels, time_ago(timedelta(hours=hours))
    comments = {
        number_of(comment): comment["body"]
        for comment in github.pages("issues/comments", since=since)
        if own_marker(bot, comment) in (CLOSE_MARKER, INTAKE_MARKER)
    } | {number: decision.comment for number, decision in decisions.items() if decision.comment}
    closed = (raw for raw in github.pages("issues", state="closed", since=since) if (raw["closed_at"] or "") >= since)
    current = {item.number: item for item in (*items, *map(parse_item, closed))}
    newest_first = [current[number] for number in sorted(current, reverse=True)]

    def found(pattern: str, item: Item) -> str:
        match = re.search(pattern, comments.get(item.number, ""), re.MULTILINE)
        return match[0] if match else ""

    def close_reason(item: Item) -> str:
        label = item.label_starting(labels.auto_closed_prefix) if item.number in comments else None
        return prose(found(r"(?<=^Closing this because ).*", item) or label or "")

    def original(item: Item) -> str:
        return found(r"may be the same as #\d+", item) if item.label_among([labels.duplicate]) else ""

    return [
        _listed(
            "Closed by the bot", [it for it in newest_first if not it.is_open and close_reason(it)], close_reason, 50
        ),
        _listed("Marked as duplicates", list(filter(original, newest_first)), original, 50),
    ]


def issue_lists(bot: Bot, issues: Sequence[Item], hours: float, decisions: Mapping[int, Decision]) -> list[str]:
    """Return the digest's lists of the open `issues`."""
    labels = bot.config.labels

    def having(label: str) -> list[Item]:
        return [issue for issue in issues if issue.label_among([label])]

    def kind(issue: Item) -> str:
        own = issue.label_among([labels.bug, labels.qol_improvement, labels.duplicate, labels.needs_info])
        area = labels.area_prefix and issue.label_starting(labels.area_prefix)
        return prose(", ".join(filter(None, [own or "unclassified", area])))

    def reasoning(issue: Item) -> str:
        decision = decisions.get(issue.number)
        text = decision.reasoning if decision else read_note(bot, issue.number)
        is_private = (decision and decision.classification == "security") or mentions_security(*issue.labels, text)
        return "" if is_private else prose(text, 240)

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
    """Return the list of pull requests that need a review, riskiest first."""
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
