"""Path patterns in the syntax of `.gitignore`. Most runs have only whole folders, and do without importing pathspec."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import product
from math import prod
from unicodedata import normalize

from clawsweep.errors import ClawsweepError, Exit

Matcher = Callable[[str], bool]
_WHOLE_FOLDER = re.compile(r"[\w.][\w.-]*/\*\*")
_CHOICE = re.compile(r"(?<!\\)\{([^{},]*,[^{}]*)\}")
_MOST_FORMS = 1000


def configured_patterns(lines: Iterable[str], setting: str) -> Matcher:
    """Also with what people carry over from a shell: a leading `./`, and `{a,b}`."""
    try:
        return _compiled([form for line in lines for form in _forms(re.sub(r"^(!?)\./", r"\1/", line))])
    except ValueError as error:
        raise ClawsweepError(f"{setting} in the config: {error}", Exit.USAGE, "Write it as in .gitignore.") from error


def git_patterns(lines: Iterable[str]) -> Matcher:
    """From a file of git's own, where a line that is no pattern matches nothing."""
    valid = []
    for line in lines:
        with suppress(ValueError):
            _compiled([line])
            valid.append(line)
    return _compiled(valid)


def _forms(line: str) -> list[str]:
    """With each choice of its braces, and with accents both composed and apart, as file systems differ."""
    pieces = _CHOICE.split(line)
    choices = [piece.split(",") if place % 2 else [piece] for place, piece in enumerate(pieces)]
    if prod(map(len, choices)) > _MOST_FORMS:
        raise ValueError(f"{line} stands for over {_MOST_FORMS:,} patterns")
    forms = [line, *map("".join, product(*choices))]
    return list(dict.fromkeys([*forms, *(normalize(way, form) for form in forms for way in ("NFC", "NFD"))]))


def _compiled(lines: list[str]) -> Matcher:
    if all(map(_WHOLE_FOLDER.fullmatch, lines)):
        folders = tuple(line.removesuffix("**") for line in lines)
        return lambda path: path.startswith(folders)
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines).match_file
