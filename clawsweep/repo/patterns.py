"""Matches paths against patterns in the syntax of `.gitignore`."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from unicodedata import normalize

import bracex
from pathspec import GitIgnoreSpec

from clawsweep.errors import ClawsweepError, Exit

Matcher = Callable[[str], bool]


def configured_patterns(lines: Iterable[str], setting: str) -> Matcher:
    """Return a matcher for patterns from the config, which may also use a shell's `./` and `{a,b}`."""
    try:
        return GitIgnoreSpec.from_lines([form for line in lines for form in _spellings(line)]).match_file
    except (ValueError, bracex.ExpansionLimitException) as error:
        raise ClawsweepError(f"{setting} in the config: {error}", Exit.USAGE, "Write it as in .gitignore.") from error


def git_patterns(lines: Iterable[str]) -> Matcher:
    """Return a matcher for the lines of one of git's own files. As in git, an invalid line matches nothing."""
    valid = []
    for line in lines:
        with suppress(ValueError):
            GitIgnoreSpec.from_lines([line])
            valid.append(line)
    return GitIgnoreSpec.from_lines(valid).match_file


def _spellings(line: str) -> list[str]:
    """Expand the braces of a pattern, and write its accents in both Unicode forms, since file systems differ."""
    line = re.sub(r"^(!?)\./", r"\1/", line)
    forms = [line, *bracex.expand(line, keep_escapes=True)]
    return list(dict.fromkeys([*forms, *(normalize(way, form) for form in forms for way in ("NFC", "NFD"))]))
