"""Loads the lanes' instructions, and makes other people's text safe for a prompt or a comment."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TypeVar

from clawsweep.bot.items import Item
from clawsweep.forge.github.client import Json
from clawsweep.output import escape
from clawsweep.providers.prompts import prompt_text
from clawsweep.repo.policy import is_secret_file
from clawsweep.secrets import mask
from clawsweep.source.excerpts import quoted, show_path
from clawsweep.text import squeeze

T = TypeVar("T")


def instructions(name: str) -> str:
    return prompt_text(name, "bot")


def clip(text: str, most: int) -> str:
    """Return the text masked, then shortened. Half a credential would no longer be recognised."""
    return escape.clip(mask(text.strip()), most)


@lru_cache(maxsize=1024)  # intake shows the same other issues in each prompt
def clip_line(text: str, most: int = 300) -> str:
    return clip(squeeze(mask(text[: most * 10 + 5000])), most)


def quote(text: str, most: int) -> str:
    return quoted(clip(text, most)) or "(empty)"


def prose(text: str, most: int = 1500) -> str:
    """Return the text as one line of escaped Markdown."""
    return escape.markdown_line(clip_line(text, most))


def issue_line(issue: Item) -> str:
    """Return one line that shows an issue as the possible original of a duplicate."""
    return f"#{issue.number} {clip_line(issue.title, 150)} | {clip_line(issue.body, 100)}"


def patch_text(file: Json, most: int) -> str:
    patch = "(withheld)" if is_secret_file(file["filename"]) else quote(file.get("patch") or "", most)
    return f"{show_path(file['filename'])} ({file['status']}, +{file['additions']} -{file['deletions']})\n{patch}"


def without_middle(entries: Sequence[T], most: int) -> list[T]:
    return list(entries) if len(entries) <= most else [*entries[: most // 2], *entries[-(most - most // 2) :]]


def joined(*sections: str) -> str:
    return "\n\n".join(filter(None, sections))
