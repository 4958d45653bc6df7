"""Decides who is a maintainer, and which items no lane may close, whatever a model says."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from clawsweep.bot.activity import ItemActivity
from clawsweep.bot.commands import intent_of, is_bare_command
from clawsweep.bot.config import BotConfig
from clawsweep.bot.items import Item, days_since
from clawsweep.bot.target import Bot
from clawsweep.forge.github.client import GitHub, GitHubError, Json
from clawsweep.forge.github.comments import author_of, is_from_app
from clawsweep.secrets import issued_secrets

STALE_DAYS = 60
# The names in the markers of the bot's comments. The digest's is followed by its day.
DIGEST_MARKER, CLOSE_MARKER, INTAKE_MARKER = "digest-", "sweep-close", "intake"
_MAINTAINER_ASSOCIATIONS = ("OWNER", "MEMBER", "COLLABORATOR")
_CREDENTIAL = r"(?:secret|token|password|credential|(?:api|private|access) key)s?"
_SECURITY = re.compile(
    r"\b(?:security|insecure|vuln(?:s|erab\w*)?|exploit\w*|attackers?|malicious\w*|backdoor|(?:zero|0)-day"
    r"|CVE-\d+|CWE-\d+|GHSA-\w+|CVSS|XSS|CSRF|XSRF|SSRF|SSTI|RCE|XXE|IDOR|SQLi|ReDoS|MITM"
    r"|(?:remote|arbitrary) (?:\w+ )?(?:code|commands?|execution)|arbitrary files?"
    r"|(?:(?:No)?SQL|command|shell|code|prompt|script|HTML|header|template|LDAP) injection|(?:path|directory) traversal"
    r"|cross site scripting|request forgery|prototype pollution|open redirect|request smuggling|zip slip|clickjacking"
    r"|privilege escalation|escalat\w+ (?:\w+ )?privileges?|sandbox escape|account takeover|session (?:hijack|fix)\w+"
    r"|(?:buffer|heap) overflow|use after free|denial of service|timing attack|man in the middle"
    r"|(?:auth\w*|login) bypass|bypass\w* (?:\w+ ){0,2}(?:auth\w*|login|permissions?|2FA|MFA|access control)"
    r"|un(?:authenticated|authori[sz]ed) (?:access|users?)|without (?:authenticat\w+|logging in|being logged in)"
    r"|(?:read|see|view|access|download|delete|edit)\w* (?:\w+ )?(?:an)?other (?:user|customer|tenant)(?:s|['\u2019]s)"
    rf"|(?:leak|expos|steal|disclos)\w* (?:[^\s-]{{1,40}} ){{0,3}}{_CREDENTIAL}"
    rf"|{_CREDENTIAL} (?:\w+ ){{0,3}}(?:leak\w*|exposed|in (?:plain|clear) ?text))\b".replace(" ", r"[\s-]"),
    re.IGNORECASE,
)
_ASKS_FOR_DETAILS = re.compile(
    r"\b(?:(?:can|could|would) you|please) (?:please )?(?:provide|share|give|send|post|attach|tell|describe)\b"
    r"|\b(?:which|what) version\b|\bmore (?:info|detail)",
    re.IGNORECASE,
)
_WANTS_IT_OPEN = re.compile(r"\b(?:confirmed|reproduced|clos(?:e|ed|ing)|keep\w*|open)\b", re.IGNORECASE)


class Block(NamedTuple):
    """A guard that stops a close: the record's `action_taken`, and the reason in words."""

    action: str
    reason: str


HOLDS_DIGEST = Block("skipped_protected_label", "it holds the digest")


def is_maintainer(config: BotConfig, login: str, association: str | None) -> bool:
    return association in _MAINTAINER_ASSOCIATIONS or login.lower() in map(str.lower, config.maintainers)


def is_by_maintainer(config: BotConfig, entry: Json) -> bool:
    return is_maintainer(config, author_of(entry), entry.get("author_association"))


def can_push(github: GitHub, login: str) -> bool | None:
    """Return whether the user can push, or None if GitHub will not say.

    This finds the private members that author association hides.
    """
    try:
        answer = github.find(f"collaborators/{login}/permission")
    except GitHubError as error:
        if not error.is_refusal(403):
            raise
        return None
    return answer and answer["permission"] in ("admin", "maintain", "write")


def any_by_maintainer(bot: Bot, comments: Iterable[Json]) -> bool:
    """Return whether a maintainer, or a person who can push, wrote one of the comments."""
    people = [comment for comment in comments if not is_from_app(comment)]
    listed = any(is_by_maintainer(bot.config, comment) for comment in people)
    return listed or any(can_push(bot.github, login) for login in dict.fromkeys(map(author_of, people)))


def mentions_security(*texts: str) -> bool:
    """Return whether a text speaks of security, names a kind of vulnerability, or holds a credential."""
    return any(_SECURITY.search(text) or any(issued_secrets(text)) for text in texts)


def is_security_report(activity: ItemActivity) -> bool:
    return mentions_security(*activity.item.labels, activity.text)


def state_block(bot: Bot, item: Item) -> Block | None:
    """Return the first reason, in the item's author, labels and state, why it must stay open."""
    github, config, labels = bot.github, bot.config, bot.config.labels
    if item.association is None:
        return Block("skipped_maintainer_authored", "the token cannot see author association")
    if is_maintainer(config, item.author, item.association) or can_push(github, item.author):
        return Block("skipped_maintainer_authored", "a maintainer opened it")
    if label := item.label_among([*labels.protected, *labels.keep_open]):
        return Block("skipped_protected_label", f"it has the label {label}")
    if item.has_milestone or item.has_assignee:
        return Block("skipped_protected_label", f"it has {'a milestone' if item.has_milestone else 'an assignee'}")
    if item.number == config.intake.digest_issue:
        return HOLDS_DIGEST
    if label := item.label_among([*labels.stop, labels.autofix, labels.automerge]):
        return Block("skipped_close_exempt_label", f"it has the label {label}")
    return Block("skipped_locked_conversation", "its conversation is locked") if item.locked else None


def discussion_block(activity: ItemActivity, *, as_stale: bool = False) -> Block | None:
    """Return the first reason, in what people wrote and did on the item, why it must stay open.

    For a close `as_stale`, a maintainer's old request for details is no such reason.
    """
    if is_security_report(activity):
        return Block("skipped_security_report", "it may concern security")
    if activity.item.reopened or any(event.get("event") == "reopened" for event in activity.timeline):
        return Block("skipped_reopened", "it was reopened")
    comments = (
        comment
        for comment in (*activity.comments, *activity.review_comments)
        if not _only_asks_for_review(activity.bot, comment) and not (as_stale and _is_old_request_for_details(comment))
    )
    is_claimed = any_by_maintainer(activity.bot, comments)
    return Block("skipped_maintainer_commented", "a maintainer has commented") if is_claimed else None


def _only_asks_for_review(bot: Bot, comment: Json) -> bool:
    body, mention = comment.get("body") or "", bot.config.mention
    return is_bare_command(body, mention) and intent_of(body, mention) == "review"


def _is_old_request_for_details(comment: Json) -> bool:
    body = comment.get("body") or ""
    is_request = _ASKS_FOR_DETAILS.search(body) and not _WANTS_IT_OPEN.search(body)
    return bool(is_request) and "updated_at" in comment and days_since(comment["updated_at"]) > STALE_DAYS


def true_reasons(reasons: Mapping[str, object]) -> list[str]:
    """Return the reasons whose conditions are true."""
    return [reason for reason, holds in reasons.items() if holds]
