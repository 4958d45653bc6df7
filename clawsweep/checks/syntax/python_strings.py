"""Finds the strings and comments in Python source, with the nested quotes that f-strings allow from Python 3.12 on."""

import re

_START = r"""(?P<prefix>(?<!\w)(?i:r?[ft]|[ft]r))?(?P<quote>\"\"\"|\'\'\'|["'])"""
_IN_CODE = re.compile(rf"#.*|{_START}")
_IN_FIELD = re.compile(rf"#.*|{_START}|[][(){{}}:]")
_IN_STRING = re.compile(r"""\\N\{[\w -]+\}|\\[^{}]|\{\{|\}\}|[{}\n"']""")
_BRACE = re.compile(r"[{}]")


def outline_strings(text: str) -> tuple[str, list[tuple[int, int]]]:
    """Returns the text with each string and comment overwritten by quotes, and the spans of f- and t-strings.

    From a string that is never closed, the text stays as it is.
    """
    parts, formatted, done = [], [], 0
    try:
        while start := _IN_CODE.search(text, done):
            end = _string_end(text, start) if start["quote"] else start.end()
            parts += [text[done : start.start()], ('"' if start["quote"] else " ") * (end - start.start())]
            formatted += [(start.start(), end)] if start["prefix"] else []
            done = end
    except (ValueError, RecursionError):
        pass
    return "".join([*parts, text[done:]]), formatted


def _string_end(text: str, start: re.Match[str]) -> int:
    quote, at = start["quote"], start.end()
    while True:
        mark = _next(_IN_STRING, text, at)
        at = mark.end()
        if text.startswith(quote, mark.start()):
            return mark.start() + len(quote)
        if (mark[0] == "\n" and len(quote) == 1) or (
            start["prefix"] and text.startswith(("}", "{}"), mark.start()) and len(mark[0]) == 1
        ):
            raise ValueError("a broken string")
        if start["prefix"] and mark[0] == "{":
            at = _field_end(text, at)


def _field_end(text: str, at: int) -> int:
    """Returns the offset after the `}` that closes a replacement field."""
    depth = 0
    while True:
        mark = _next(_IN_FIELD, text, at)
        at = _string_end(text, mark) if mark["quote"] else mark.end()
        if mark[0] == "}" and not depth:
            return at
        if mark[0] == ":" and not depth:
            while (brace := _next(_BRACE, text, at))[0] == "{":
                at = _field_end(text, brace.end())
            return brace.end()
        depth += (mark[0] in "([{") - (mark[0] in ")]}")


def _next(pattern: re.Pattern[str], text: str, at: int) -> re.Match[str]:
    if not (found := pattern.search(text, at)):
        raise ValueError("a string is never closed")
    return found
