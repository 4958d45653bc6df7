"""Chooses the rows that stand for a large change to a table of data, and describes the rest."""

import csv
import json
import re
from collections import Counter
from typing import NamedTuple

from clawsweep.source.index import SourceFile
from clawsweep.source.languages import suffix_of
from clawsweep.text import plural

_DELIMITED = (".csv", ".tsv", ".psv")
_JSON_LINES = (".jsonl", ".ndjson")
# A table with such a path decides what a program does, so each row is reviewed.
_CONFIG = re.compile(
    r"config|setting|polic(y|ies)|permission|access|rules?\b|\b(acl|rbac|roles|routes|redirects|flags)\b", re.I
)
_FEWEST_LINES = 200
_FEWEST_CHARACTERS = 20_000
_FIRST, _SPREAD, _IRREGULAR = 8, 8, 10  # how many lines of each kind the sample has
_SAMPLE_CHARACTERS = 6_000


class TableSample(NamedTuple):
    """What is shown of one side of a table's change."""

    lines: list[int]  # some of the changed ones
    shape: str


def is_table(path: str) -> bool:
    """Tells whether a file's name allows it to be shown as a sample."""
    return suffix_of(path) in (*_DELIMITED, *_JSON_LINES) and not _CONFIG.search(path.replace("_", " "))


def sample_of(file: SourceFile, changed: frozenset[int]) -> TableSample | None:
    """Returns the first, the irregular and some evenly spread rows of many changed ones, or None to show them all."""
    if len(changed) < _FEWEST_LINES or not is_table(file.path):
        return None
    lines, ordered = file.text.split("\n"), sorted(changed)
    if sum(len(lines[line - 1]) for line in ordered) < _FEWEST_CHARACTERS or not (forms := _forms(file.path, lines)):
        return None
    usual, count = Counter(forms.values()).most_common(1)[0]
    if usual < 1 or count < len(forms) / 2:
        return None
    irregular = [line for line in ordered if forms.get(line, usual) != usual]
    chosen, room = set(), _SAMPLE_CHARACTERS
    for line in [*ordered[:_FIRST], *irregular[:_IRREGULAR], *ordered[:: -(len(ordered) // _SPREAD)]]:
        if room > 0:
            chosen.add(line)
            room -= len(lines[line - 1])
    others = f", and {plural(len(forms) - count, 'row')} with another number of them" if count < len(forms) else ""
    return TableSample(sorted(chosen), f"{plural(count, 'row')} of {plural(usual, 'column')}{others}")


def _forms(path: str, lines: list[str]) -> dict[int, int]:
    """Returns the number of columns in each row, by the line on which the row ends."""
    if suffix_of(path) in _JSON_LINES:
        return {number: _json_columns(line) for number, line in enumerate(lines, 1) if line.strip()}
    rows = csv.reader(lines, delimiter=max(",\t;|", key=lines[0].count))
    try:
        return {line: len(row) for row in rows if row and (line := rows.line_num)}
    except csv.Error:
        return {}


def _json_columns(line: str) -> int:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return 0
    return len(row) if isinstance(row, dict | list) else 1
