"""The prompt that asks the model to classify a new issue, and the schema of its answer."""

import os
from collections.abc import Sequence
from typing import Literal

from clawsweep.bot.config import ClosingClass
from clawsweep.bot.items import Item
from clawsweep.bot.prompts import clip_line, instructions, joined, quote
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.providers.base import Answer
from clawsweep.repo.snapshots import read_plain_file
from clawsweep.source.excerpts import section
from clawsweep.state.enums import Confidence
from clawsweep.text import decode

Classification = Literal["uncertain", "bug", "qol-improvement", "duplicate", "needs-info", "security", ClosingClass]


class Triage(Answer):
    reasoning: str
    classification: Classification
    confidence: Confidence
    suggested_area: str | None
    duplicate_of: int | None
    clarifying_questions: list[str]


def system_prompt(bot: Bot) -> str:
    """Return the instructions for sorting: the variable's, else the config's, else our own."""
    if given := os.environ.get("TRIAGE_SYSTEM_PROMPT", "").strip():
        return given
    if not (name := bot.config.intake.prompt_file):
        return instructions("intake")
    if not (text := decode(read_plain_file(bot.root, name.removeprefix("./")) or b"").strip()):
        raise ClawsweepError(f"intake.promptFile {name} is not a file with text below {bot.root}", Exit.USAGE)
    return text


def triage_prompt(bot: Bot, system: str, issue: Item, others: str, areas: Sequence[str]) -> str:
    """Return the prompt for one issue. `others` has a line for each issue that it may duplicate."""
    return joined(
        system,
        section(f"The project: {bot.repo}", bot.config.description, f"Areas: {', '.join(areas) or 'none'}"),
        section("Other open issues", others),
        section(
            f"The issue to sort, #{issue.number}: {clip_line(issue.title)}",
            f"By {issue.author}. Labels: {clip_line(', '.join(issue.labels)) or 'none'}",
            quote(issue.body, 4000),
        ),
    )
