"""Checking a model's replacement for a finding's lines before it is offered as a suggested change."""

from clawsweep.checks.syntax import parses
from clawsweep.output import escape
from clawsweep.repo.snapshots import Snapshot
from clawsweep.secrets import MASK, mask
from clawsweep.state.findings import Finding
from clawsweep.text import compact, split_lines

MAX_LINES = 20
MAX_CHARACTERS = 4000


def checked_replacement(finding: Finding, head: Snapshot) -> str | None:
    """Returns the finding's replacement if it applies to the lines of `head`, parses and touches no masked text."""
    place, replacement = finding.place, finding.replacement
    if replacement is None or not (place and place.start_line and place.quote and (text := head.text(place.path))):
        return None
    start, end = place.start_line - 1, place.end_line or place.start_line
    lines, new = split_lines(text), split_lines(replacement.replace("\r\n", "\n"))
    old, replacement = lines[start:end], "\n".join(new)
    if new == old or max(len(old), len(new)) > MAX_LINES or len(replacement) > MAX_CHARACTERS:
        return None
    # The quote is masked, so it also differs where the lines hold a secret.
    if compact("".join(old)) != compact(place.quote) or split_lines(mask(text))[start:end] != old:
        return None
    result = "\n".join([*lines[:start], *new, *lines[end:], ""])
    if MASK in replacement or split_lines(mask(result))[start : start + len(new)] != new:
        return None
    # Escaping would change the code, so text that needs it cannot be suggested.
    return replacement if escape.block(replacement) == replacement and parses(place.path, result) else None
