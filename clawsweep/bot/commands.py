"""Recognises the bot's commands, such as `@clawsweeper implement`, in a comment."""

import re
from typing import Literal

Intent = Literal["implement", "review"]
# Code, hidden text and quotations only show a command.
_SHOWN_ONLY = re.compile(
    r"^ {0,3}(`{3,}|~{3,}).*?(?:^ {0,3}\1[`~]*[ \t]*$|\Z)|<!--.*?(?:-->|\Z)"
    r"|<(pre|code|blockquote)\b.*?(?:</\2>|\Z)",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_WORDS = r"(?:(?P<review>(?:re-?)?review)|implement|build|create +pr|fix(?: +issue)?)"


def intent_of(body: str, mention: str) -> Intent | None:
    """Return what the comment commands, if anything.

    A command needs a line of its own, so that "@bot build failed again" is none.
    """
    found = re.search(f"{_command(mention)}(?::.*)?$", _SHOWN_ONLY.sub("> \n", body.replace("\r\n", "\n")))
    return ("review" if found["review"] else "implement") if found else None


def is_bare_command(body: str, mention: str) -> bool:
    """Return whether the comment is a command and nothing else."""
    return bool(re.fullmatch(_command(mention), body.strip()))


def _command(mention: str) -> str:
    name = re.escape(mention.lstrip("@/").removesuffix("[bot]"))
    return (
        rf"(?im)^ {{0,3}}[@/]{name}(?:\[bot\])?[,:]? +(?:please +)?{_WORDS}(?: +(?:this|it))?(?:,? +please)?[.!]?[ \t]*"
    )
