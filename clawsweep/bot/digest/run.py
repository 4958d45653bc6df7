"""Writes the daily digest, and posts it on its tracking issue and to Discord."""

import html
import logging
import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import httpx2

from clawsweep.bot.digest.compose import Digest, compose
from clawsweep.bot.intake.decision import Decision
from clawsweep.bot.intake.notes import read_note, save_note
from clawsweep.bot.items import Item, fetch_item, open_items
from clawsweep.bot.models import ModelCalls, require_ready
from clawsweep.bot.rules import DIGEST_MARKER
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError
from clawsweep.forge.github.comments import find_comment, post_or_edit

_DISCORD_CHARACTERS = 1900
log = logging.getLogger(__name__)


class DigestResult(NamedTuple):
    digest: Digest
    comment: str | None  # its address, if it was posted


def run_digest(bot: Bot, calls: ModelCalls, hours: int, *, live: bool) -> DigestResult | None:
    """Write the digest of the last `hours`, and post it if the run is `live`."""
    require_ready(calls.runner)
    if live:
        bot.allow_writes()
    with bot.lock("intake"):
        return write_digest(bot, calls, list(open_items(bot.github)), hours, {})


def write_digest(
    bot: Bot, calls: ModelCalls, items: Sequence[Item], hours: int, decisions: Mapping[int, Decision]
) -> DigestResult | None:
    """Write the digest of these items, and post it if the bot may write. Return None while `handoff` waits."""
    _check_tracking_issue(bot)
    digest = compose(bot, calls, items, hours, decisions)
    return DigestResult(digest, _deliver(bot, digest) if bot.github.writable else None) if digest else None


def _check_tracking_issue(bot: Bot) -> None:
    if number := bot.config.intake.digest_issue:
        issue = fetch_item(bot.github, number)
        if issue is None or not issue.is_open:
            message = f"the digest is withheld: its tracking issue #{number} is {'closed' if issue else 'missing'}"
            raise ClawsweepError(
                message, hint="Reopen it, or name another in DIGEST_ISSUE_NUMBER or intake.digestIssue."
            )


def _deliver(bot: Bot, digest: Digest) -> str | None:
    """Post the digest, and return its comment's address.

    A second run on a day edits that comment, and leaves Discord alone.
    """
    number, name = bot.config.intake.digest_issue, DIGEST_MARKER + digest.as_of[:10]
    is_first = read_note(bot, "discord") != name and not (number and find_comment(bot.github, number, name))
    url = post_or_edit(bot.github, number, name, digest.text, digest.as_of)["html_url"] if number else None
    webhook = os.environ.get("DISCORD_WEBHOOK_URL", "").strip()
    if is_first and webhook and _post_to_discord(webhook, digest.text):
        save_note(bot, "discord", name)
    return url


def _post_to_discord(webhook: str, text: str) -> bool:
    # Discord shows no HTML, and would show its entities as they are.
    message = {"content": html.unescape(text)[:_DISCORD_CHARACTERS], "allowed_mentions": {"parse": []}}
    try:
        response = httpx2.post(webhook, json=message, timeout=10, headers={"User-Agent": "clawsweep"})
        cause = None if response.is_success else f"status {response.status_code}"
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        cause = type(error).__name__  # its text may hold the address, which is a secret
    if cause:
        log.warning("the digest did not reach Discord: %s", cause)
    return cause is None
