"""Tells which declarations the preprocessor keeps only for some systems or builds."""

import re
from functools import lru_cache
from typing import NamedTuple

_DIRECTIVE = re.compile(r"(?m)^[ \t]*#[ \t]*(ifn?def|if|elif|else|endif)\b(.*)")
_GUARD = re.compile(r"(?:def|\s*!\s*defined)\W+(\w+)\W*\n\s*#\s*define\s+\1[ \t]*(?:1?\s*$|/[*/])", re.MULTILINE)
_PLATFORM_PATH = re.compile(r"(?<![a-z])(win(32|dows)?|msvc|dos|darwin|solaris|[a-z]*(bsd|compat))(?![a-z])")


class _Conditional(NamedTuple):
    lines: range
    last_branch: int  # the line of its `#else`, or 0


def stands_in(path: str, text: str, line: int, name: str, user: str) -> bool:
    """Says whether a macro or a type is declared only for some builds, so that others get its name elsewhere."""
    if (platform := _PLATFORM_PATH.search(path)) and platform[0] not in user:
        return True
    around = [one for one in _conditionals(text) if line in one.lines]
    lines = text.split("\n") if around else []
    declares = re.compile(rf"(?:define\s+|struct |[\s*}}](?=\w+(?:;|\)\s*\())){re.escape(name)}\b")

    def is_in_both_branches(one: _Conditional) -> bool:
        halves = lines[one.lines.start : one.last_branch], lines[one.last_branch : one.lines.stop]
        return bool(one.last_branch) and all(any(map(declares.search, half)) for half in halves)

    return bool(around) and not is_in_both_branches(around[-1])


@lru_cache(64)
def _conditionals(text: str) -> list[_Conditional]:
    """Returns each `#if` that is no include guard, inner ones first."""
    found: list[_Conditional] = []
    unclosed: list[list[int]] = []
    line, end = 1, 0
    for directive in _DIRECTIVE.finditer(text):
        line, end = line + text.count("\n", end, directive.start()), directive.start()
        if directive[1].startswith("if"):
            is_guard = _GUARD.match(text, directive.start(1) + 2 + (directive[1] == "ifndef"))
            unclosed.append([0 if is_guard and directive[1] != "ifdef" else line, 0])
        elif unclosed and directive[1] == "else":
            unclosed[-1][1] = line
        elif unclosed and directive[1] == "endif" and (closed := unclosed.pop())[0]:
            found.append(_Conditional(range(closed[0], line), closed[1]))
    return found
