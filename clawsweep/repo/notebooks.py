"""Turns a Jupyter notebook into the text of its code cells, with each line of code at its line of the file.

Outputs, metadata and prose become blank lines. Line numbers therefore mean the same for a model, a finding and an
editor. Where one line of the file holds several lines of code, as in a minified notebook, `BREAK` separates them.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice

from clawsweep.secrets import mask
from clawsweep.text import split_lines

BREAK = "\u2028"
_CELL_MARK = re.compile(rf"(?:^|{BREAK})# %% \[cell (\d+)\](?={BREAK}|$)")
_LINE = re.compile(r".*\n|.+")
_PUNCTUATION = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder(strict=False)


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def code_of(notebook: str) -> str | None:
    """Returns the code cells, each after a comment with its number, or None for text that is no notebook."""
    lines: dict[int, str] = defaultdict(str)
    line, counted = 1, 0
    try:
        for number, start in _sources(notebook):
            source = _DECODER.raw_decode(notebook, start)[0]
            pieces = (
                [(start, source)] if isinstance(source, str) else zip(_offsets(notebook, start), source, strict=True)
            )
            target = 0  # the line that an unfinished line of code began on
            for place, (offset, code) in enumerate(pieces):
                line, counted = line + notebook.count("\n", counted, offset), offset
                if not place:
                    above = line - 1 if line > 1 and line - 1 not in lines and line not in lines else line
                    lines[above] = "\n".join(filter(None, [lines[above].rstrip("\n"), f"# %% [cell {number}]\n"]))
                lines[target := target or line] += code.replace("\r\n", "\n")
                target = 0 if code.endswith("\n") else target
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    shown = (lines.get(at, "").removesuffix("\n") for at in range(1, max(lines, default=0) + 1))
    return "".join(each.replace("\n", BREAK) + "\n" for each in shown).encode(errors="replace").decode()


def cells_of(code: str) -> list[tuple[int, int, int]]:
    """Returns the number, first line and last line of each cell in the text that `code_of` made."""
    cells: list[tuple[int, int, int]] = []
    for at, line in enumerate(split_lines(code), 1):
        if mark := _CELL_MARK.search(line):
            cells.append((int(mark[1]), at + (mark[0] == line), at))
        elif cells and line.strip():
            cells[-1] = (*cells[-1][:2], at)
    return [(number, first, last) for number, first, last in cells if first <= last]


def with_code(notebook: str, before: str, after: str) -> str:
    """Returns the notebook with the cells rewritten that differ between two versions of its code.

    Everything else stays as it is. Raises ValueError if cells were added, removed or reordered.
    """
    old, new = (_CELL_MARK.split(f"\n{code}".replace("\n", BREAK)) for code in (before, after))
    if old[1::2] != new[1::2] or new[0].strip():
        raise ValueError("keep each `# %% [cell N]` line, add none, and put all code below one")
    cells = zip(new[1::2], old[2::2], new[2::2], strict=True)
    edited = {int(number): code[1:].rstrip() for number, was, code in cells if was.rstrip() != code.rstrip()}
    for number, at in reversed(list(_sources(notebook))):
        if number in edited:
            stored = notebook[at : (end := _DECODER.raw_decode(notebook, at)[1])]
            notebook = notebook[:at] + _stored_like(stored, edited[number].replace(BREAK, "\n")) + notebook[end:]
    return notebook


def _stored_like(stored: str, code: str) -> str:
    """Returns code as the JSON of a cell's source, in the layout of the source that it replaces."""
    quote = partial(json.dumps, ensure_ascii=stored.isascii() and "\\u" in stored)
    if stored.startswith('"'):
        return quote(code)
    inner = stored[1:-1]
    lead, tail = inner[: len(inner) - len(inner.lstrip())], inner[len(inner.rstrip()) :]
    return f"[{lead}{f',{lead}'.join(map(quote, re.findall(_LINE, code)))}{tail}]"


def masked_lines(text: str) -> list[str]:
    """Returns the lines of any text with secrets masked. Masking sees each `BREAK` as the line break that it is."""
    if BREAK not in text:
        return split_lines(mask(text))
    parts = iter(mask(text.replace(BREAK, "\n")).split("\n"))
    return [BREAK.join(islice(parts, line.count(BREAK) + 1)) for line in split_lines(text)]


def _sources(notebook: str) -> Iterator[tuple[int, int]]:
    """Yields the number of each code cell that is not empty, and the offset of its source."""
    cells = _DECODER.decode(notebook)["cells"]
    offsets = _offsets(notebook, _member(notebook, notebook.index("{"), "cells"))
    for number, (cell, offset) in enumerate(zip(cells, offsets, strict=True), 1):
        if cell["cell_type"] == "code" and cell["source"]:
            yield number, _member(notebook, offset, "source")


def _member(text: str, start: int, key: str) -> int:
    """Returns the offset of a key's value in the object at `start`. Of repeated keys the last counts."""
    offsets = list(_offsets(text, start))
    return {_DECODER.raw_decode(text, at)[0]: value for at, value in zip(offsets[::2], offsets[1::2], strict=True)}[key]


def _offsets(text: str, start: int) -> Iterator[int]:
    """Yields where each element starts in the array at `start`, or each key and value in an object."""
    at = start + 1
    while (gap := _PUNCTUATION.match(text, at)) and text[gap.end()] not in "]}":
        yield gap.end()
        at = _DECODER.raw_decode(text, gap.end())[1]
