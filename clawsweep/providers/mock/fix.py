"""The mock's answers when fixing and revalidating."""

import re
from typing import Any

from clawsweep.providers.base import Request
from clawsweep.providers.mock import MARKER

_CITED = re.compile(r"^Cited code, now at (.*):(\d+)\n((?:>.*\n)+)", re.MULTILINE)
_MARK = re.compile(rf"[ \t]*(?:#|//|--)[ \t]*{MARKER}[ \t]*$|[ \t]*/\* *{MARKER} *\*/")


def answer_fix(request: Request) -> dict[str, Any]:
    """Removes the marker from the line that the finding cites."""
    edits = []
    if cited := _CITED.search(request.prompt):
        for number, row in enumerate(cited[3].splitlines(), int(cited[2])):
            if MARKER in (line := row[1:].strip()):
                # A marker in a name, or on a line of its own, leaves a word behind so that the code still parses.
                mended = _MARK.sub("", line) or line
                edits.append(
                    {"path": cited[1], "line": number, "find": line, "replace": mended.replace(MARKER, "DONE")}
                )
    return {"plan": "Remove the marker.", "edits": edits}


def answer_revalidate(request: Request) -> dict[str, Any]:
    """Answer `open` for each finding whose cited code still holds the marker, and else `fixed`."""
    verdicts = []
    for name, about in re.findall(r"^## Finding (\S+)\n((?:.+\n)*)", request.prompt, re.MULTILINE):
        still_cited = "\nCited code, now at " in about
        marked = MARKER in (about.partition("\nCited code, ")[2] if still_cited else _code_near(about, request.prompt))
        reasoning = f"The marker is {'still there' if marked else 'gone'}."
        verdicts.append({"finding": name, "reasoning": reasoning, "outcome": "open" if marked else "fixed"})
    return {"verdicts": verdicts}


def _code_near(about: str, prompt: str) -> str:
    """Return the line that now stands where the cited code was."""
    place = re.search(r"^Cited code, no longer there as written; see (.*):(\d+)$", about, re.MULTILINE)
    if not place:
        return ""
    line = re.search(rf"^## {re.escape(place[1])}\n(?:.+\n)*?{place[2]}  (.*)", prompt, re.MULTILINE)
    return line[1] if line else ""
