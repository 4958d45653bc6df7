"""Tells which declarations the preprocessor keeps only for some systems, or only where no header made them."""

import re
from functools import lru_cache

_DIRECTIVE = re.compile(r"(?m)^[ \t]*#[ \t]*(ifn?def|if|elif|else|endif)\b((?:.*\\\n)*.*)")
_PLATFORM_PATH = re.compile(r"(?<![a-z])(win(32|dows)?|msvc|darwin|solaris|[a-z]*(bsd|compat))(?![a-z])")
_PLATFORM = r"\w*?(?:WIN32|WIN64|MSC_VER|MINGW|CYGWIN|APPLE|BSD|MVS|AIX|__sun|HAIKU|QNX)\w*"
_OPERATOR = re.compile(r"\bdefined\b|[\s()\\]|/\*.*|//.*")
_SURELY_OTHER = re.compile(rf"(?:[^|]*&&)?{_PLATFORM}(?:[<>&][^|]*)?(?:\|\|{_PLATFORM})*")


def stands_in(path: str, text: str, line: int, name: str, user: str) -> bool:
    """Says whether a declaration is only for systems or builds whose own headers lack the name."""
    if (platform := _PLATFORM_PATH.search(path)) and platform[0] not in user:
        return True
    above = "\n".join(text.split("\n", line)[max(line - 3, 0) : line - 1])
    if re.search(rf"#\s*if.*\n#\s*undef\W+{re.escape(name)}\b", above):
        return True
    conditions = _conditions_at(text, line)
    is_missing = re.compile(rf"!{re.escape(name)}\b")
    return any(_SURELY_OTHER.fullmatch(each) or is_missing.search(each) for each in conditions)


def _conditions_at(text: str, line: int) -> list[str]:
    """Returns the conditions of the branches around a line, without white space and `defined`."""
    around: list[str] = []
    for at, word, rest in _directives(text):
        if at >= line:
            break
        before = around.pop() if around and not word.startswith("if") else ""
        if word == "else":
            around.append(before[1:] if re.fullmatch(r"!\w+", before) else "")
        elif word != "endif":
            around.append("!" * (word == "ifndef") + _OPERATOR.sub("", rest[:500]))
    return around


@lru_cache(64)
def _directives(text: str) -> list[tuple[int, str, str]]:
    found, line, end = [], 1, 0
    for directive in _DIRECTIVE.finditer(text):
        line, end = line + text.count("\n", end, directive.start()), directive.start()
        found.append((line, directive[1], directive[2]))
    return found
