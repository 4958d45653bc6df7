"""What the bot's commands print: sentences on a terminal, and `key: value` lines or JSON elsewhere."""

import re
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from clawsweep.cli.session import Session
from clawsweep.cli.steps import Steps, wrapped
from clawsweep.output import escape
from clawsweep.progress import Listener, Progress

# A name such as `not_eligible`, unless it is code or part of a path.
_FIELD_NAME = re.compile(r"(?<![\w/`.-])[a-z]+(?:_[a-z]+)+(?![\w/`(]|\.\w)")


def report(
    session: Session, result: Mapping[str, Any], sentences: Iterable[str], piped: Iterable[str] | None = None
) -> None:
    """Print the result: its `sentences` on a terminal, and elsewhere the `piped` lines or else its keys."""
    if session.on_terminal:
        session.emit(result, paragraphs(sentences))
    else:
        session.emit(result, None if piped is None else plain_lines(piped))


def paragraphs(lines: Iterable[str]) -> str:
    """Return the lines, escaped and wrapped for the terminal, each with its indent."""
    return "\n".join(wrapped(line.lstrip(), _indent(line)) for line in lines)


def plain_lines(lines: Iterable[str]) -> str:
    """Return the lines, escaped, each with its indent."""
    return "\n".join(_indent(line) + escape.line(line.lstrip()) for line in lines)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" "))]


def counted(**counts: int) -> str:
    """Return the counts that are not zero as a sentence, such as `3 reviewed, 1 proposed for closing.`"""
    parts = [f"{count} {name.replace('_', ' ')}" for name, count in counts.items() if count]
    return f"{', '.join(parts)}." if parts else "There was nothing to do."


def in_words(text: str) -> str:
    """Return the text with the records' field names and values written as words."""
    return _FIELD_NAME.sub(lambda name: name[0].replace("_", " "), text)


def listener(session: Session) -> Listener:
    """Return the listener that shows the bot's progress."""
    return partial(_show, Steps(session)) if session.on_terminal else session.listen


def _show(view: Steps, event: Progress) -> None:
    facts = event.details
    match event.stage:
        case "fetch":
            view.say(f"Fetching {facts['remote']}", dim=True)
        case "plan":
            view.say("Planning the change", dim=True)
        case "reviewed" if facts["status"] == "complete":
            outcome = "proposed for closing" if facts["outcome"] == "proposed_close" else "stays open"
            view.end(True, f"#{facts['item']} {outcome}")
        case "closed":
            view.end(True, f"#{facts['item']} closed")
        case stage if stage.endswith(" tokens"):
            view.say(f"Asked the model about {stage.removesuffix(' tokens').replace('digest', 'the digest')}", dim=True)
        case stage if stage.startswith("Throttle"):
            view.say(f"GitHub is limiting requests; {stage.rpartition(', ')[2]}")
