"""Leaves out of a look-up's answer the source lines that the model has been shown already."""

import re
from collections.abc import Iterator
from itertools import groupby

_SHORTEST_RUN = 6  # lines; a gap for fewer would save little and break up the code
_HEADING = re.compile(r"## (.*?)(?: \(.*\))?")
_SOURCE_LINE = re.compile(r"(\d{1,9})(?:[+ ] ?(.*))?")

_Line = tuple[str, int, str]  # path, number and text


def without_repeats(answer: str, shown: str) -> str:
    """The answer, with a note in place of each long run of lines that `shown` has under the same path and numbers."""
    known = {line for _, line in _rows(shown) if line}
    kept: list[str] = []
    for is_known, group in groupby(_rows(answer), lambda row: row[1] in known):
        run = list(group)
        numbers = [line[1] for _, line in run if line]
        if is_known and len(run) >= _SHORTEST_RUN and numbers[-1] - numbers[0] == len(run) - 1:
            kept.append(f"[Lines {numbers[0]}-{numbers[-1]} are shown above.]")
        else:
            kept += [text for text, _ in run]
    return "\n".join(kept)


def _rows(text: str) -> Iterator[tuple[str, _Line | None]]:
    path = ""
    for row in text.split("\n"):
        if heading := _HEADING.fullmatch(row):
            path = heading[1]
        source = _SOURCE_LINE.fullmatch(row)
        yield row, (path, int(source[1]), source[2] or "") if source else None
