"""Source as a model sees it. Every line starts with its number, so no text can pose as a heading."""

import json
import os
from collections.abc import Iterable

from clawsweep.source.index import SourceFile

Span = tuple[int, int]  # first and last line, from 1
MAX_CONTEXT_LINE = 300


def merge_spans(spans: Iterable[Span], gap: int = 1) -> list[Span]:
    """In order, joining those that have at most `gap` lines between them."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1] + gap + 1:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def show_path(path: str) -> str:
    name = os.fsencode(path).decode(errors="backslashreplace")
    return name if name.isprintable() else json.dumps(name)


def quoted(text: str) -> str:
    """Prose from the repository or a user, marked line by line as data."""
    return "\n".join(f"> {line}".rstrip() for line in text.strip().splitlines())


def section(title: str, *parts: str) -> str:
    """Empty if the parts are."""
    body = "\n".join(filter(None, parts))
    return f"# {title}\n{body}" if body else ""


def numbered(file: SourceFile, start: int, end: int) -> list[str]:
    lines = enumerate(file.lines[start - 1 : end], start)
    return [f"{number}  {_shortened(line)}".rstrip() for number, line in lines]


def excerpt(file: SourceFile, spans: Iterable[Span], note: str = "") -> str:
    """Parts of a file under its path, each headed by the symbol that encloses it."""
    parts = [f"## {show_path(file.path)}{f' ({note})' if note else ''}"]
    for start, end in merge_spans((max(start, 1), end) for start, end in spans):
        symbol = file.symbol_at(start)
        parts += [f"@@ {symbol.qualified}" if symbol else "@@", *numbered(file, start, end)]
    return "\n".join(parts)


def _shortened(line: str) -> str:
    return line if len(line) <= MAX_CONTEXT_LINE else f"{line[:MAX_CONTEXT_LINE]} [...]"
