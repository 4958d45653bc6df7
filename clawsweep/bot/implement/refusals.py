"""What about the live issue keeps it from being admitted without a person."""

import re
from collections.abc import Iterator

from clawsweep.bot.implement.issue import Issue, fetch_issue, named, visible
from clawsweep.bot.implement.routes import holding
from clawsweep.bot.sweep.activity import Snapshot
from clawsweep.bot.sweep.record import Record
from clawsweep.bot.target import Bot
from clawsweep.forge.github.client import GitHubError, Json, Unavailable
from clawsweep.secrets import find_secrets

_MOST_REFERENCES = 20
_SECURITY = re.compile(
    r"\b(?:security|vulnerab\w*|exploit\w*|CVE-\d+|GHSA-\w+|XSS|CSRF|SSRF|RCE|remote code execution"
    r"|(?:SQL|command|shell|code|prompt) injection|(?:path|directory) traversal|privilege escalation|sandbox escape"
    r"|auth\w* bypass|leak\w* (?:\w+ ){0,2}(?:secret|token|password|credential)s?)\b",
    re.IGNORECASE,
)
_DUPLICATE = re.compile(r"\b(?:duplicate|dupe?) of:? +(?:[\w./-]*#\d|https?://)", re.IGNORECASE)
_PULL = re.compile(
    r"(?:https?://[^\s/]+/([A-Za-z0-9][\w-]{0,99}/\.?[\w-][\w.-]{0,99})/pull/|\b(?:PR|pull request) #)(\d{1,9})\b",
    re.IGNORECASE | re.ASCII,
)


def live_blockers(issue: Issue, record: Record) -> list[str]:
    bot, item, labels = issue.bot, issue.item, issue.bot.config.labels
    text = "\n".join([item.title, visible(item.body), *(visible(comment.get("body")) for comment in issue.comments)])
    pausing = item.label_among([*labels.protected, labels.pause])
    has_credential = any(secret.certain for secret in find_secrets(text))
    reasons = {
        "the issue is locked": item.locked,
        f"the issue has the label {pausing}": pausing,
        "its labels, text or review mention security": has_credential
        or _SECURITY.search("\n".join([*item.labels, text, record.summary, record.work_prompt])),
        "its labels or text call it a duplicate": item.label_among(["duplicate", labels.duplicate])
        or _DUPLICATE.search(text),
        "an open pull request uses its branch": issue.own_pull and issue.own_pull["state"] == "open",
        "the issue changed after the review": Snapshot(bot, item).hash != record.item_snapshot_hash,
    }
    return [*issue.stops(), *holding(reasons), *issue.rivals(), *_cluster(bot, record), *_referenced(bot, text)]


def _cluster(bot: Bot, record: Record) -> Iterator[str]:
    for number in sorted(set(record.work_cluster_refs) - {record.number})[:_MOST_REFERENCES]:
        if not (other := fetch_issue(bot, number)):
            yield f"item {number} of its work cluster cannot be verified"
            continue
        is_open_pull = other.item.kind == "pull_request" and other.item.is_open
        for pull in [other.item] if is_open_pull else other.open_pulls()[:1]:
            yield f"{named(bot, pull)} is open and covers its work cluster"


def _referenced(bot: Bot, text: str) -> Iterator[str]:
    references = list(dict.fromkeys(((repo or bot.repo).lower(), number) for repo, number in _PULL.findall(text)))
    for place, (repo, number) in enumerate(references[: _MOST_REFERENCES + 1]):
        pull = _find_pull(bot, repo, number) if place < _MOST_REFERENCES else None
        if pull is None or pull["state"] == "open":
            state = "is open" if pull else "cannot be verified"
            yield f"the issue refers to pull request {repo}#{number}, which {state}"


def _find_pull(bot: Bot, repo: str, number: str) -> Json | None:
    try:
        pull: Json | None = bot.github.find(f"/repos/{repo}/pulls/{number}")
    except Unavailable:
        raise
    except GitHubError:
        return None
    return pull
