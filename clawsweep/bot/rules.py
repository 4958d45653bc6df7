"""Decides who is a maintainer, and which items no lane may close."""

from collections.abc import Mapping
from typing import NamedTuple

from clawsweep.bot.config import BotConfig
from clawsweep.bot.items import Item
from clawsweep.forge.github.client import GitHub, GitHubError, Json
from clawsweep.forge.github.comments import author_of

_MAINTAINER_ASSOCIATIONS = ("OWNER", "MEMBER", "COLLABORATOR")


class Block(NamedTuple):
    """What was done with a proposal instead of, or by, closing it, with the reason in words."""

    action: str
    reason: str


DIGEST_MARKER = "digest-"  # and the day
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


def close_block(github: GitHub, config: BotConfig, item: Item) -> Block | None:
    """Return the first reason, of those that hold in every lane, why the item must stay open."""
    labels = config.labels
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


def holding(reasons: Mapping[str, object]) -> list[str]:
    """Return the reasons whose conditions are true."""
    return [reason for reason, holds in reasons.items() if holds]
