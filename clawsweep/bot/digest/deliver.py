"""Posting the digest on its tracking issue and to Discord."""

import html
import logging
import os

import httpx2

from clawsweep.bot.digest.compose import Digest
from clawsweep.bot.intake.notes import read_note, save_note
from clawsweep.bot.items import fetch_item
from clawsweep.bot.rules import DIGEST_MARKER
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError
from clawsweep.forge.github.comments import find_comment, post_or_edit

_DISCORD_CHARACTERS = 1900
log = logging.getLogger(__name__)


def check_tracking_issue(bot: Bot) -> None:
    if number := bot.config.intake.digest_issue:
        issue = fetch_item(bot.github, number)
        if issue is None or not issue.is_open:
            message = f"the digest is withheld: its tracking issue #{number} is {'closed' if issue else 'missing'}"
            raise ClawsweepError(
                message, hint="Reopen it, or name another in DIGEST_ISSUE_NUMBER or intake.digestIssue."
            )


def deliver(bot: Bot, digest: Digest) -> str | None:
    """The comment's address. A second run on a day edits that comment, and leaves Discord alone."""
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
