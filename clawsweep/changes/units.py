"""Divides a file's change into units for review, so that each changed line is in exactly one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from clawsweep.changes.cells import cell_lines
from clawsweep.changes.diff import FileDiff
from clawsweep.source.excerpts import Span, merge_spans
from clawsweep.source.index import SourceFile
from clawsweep.source.outline import Symbol

WHOLE_FUNCTION = 150  # lines; a longer one is shown as windows around its changes
WHOLE_DECLARATION = 40
WINDOW = 25
AROUND_REGION = 3
WHOLE_DELETED_FILE = 120


class Row(NamedTuple):
    """One line as the model sees it. Rows sort into reading order."""

    position: int  # the line of the new file that it is, or that it stood before
    current: bool  # False for a removed line
    number: int  # in its own version of the file
    changed: bool


@dataclass(eq=False)
class Unit:
    """A changed symbol or region of one file, as the lines that the model sees."""

    file: FileDiff
    rows: list[Row]
    notes: list[str] = field(default_factory=list)

    def text_of(self, row: Row) -> str:
        side = self.file.new if row.current else self.file.old
        assert side
        return side.lines[row.number - 1]

    @cached_property
    def size(self) -> int:
        return sum(len(self.text_of(row)) + 7 for row in self.rows) + 40

    @cached_property
    def added(self) -> list[int]:
        return [row.number for row in self.rows if row.current and row.changed]

    @cached_property
    def removed(self) -> list[int]:
        return [row.number for row in self.rows if not row.current]

    @cached_property
    def shown(self) -> frozenset[int]:
        return frozenset(row.number for row in self.rows if row.current)

    @property
    def start(self) -> int:
        return self.rows[0].position if self.rows else 1


def units_of(file: FileDiff, most_characters: int) -> list[Unit]:
    """Returns the units of a file's change, none longer than `most_characters` unless one line is."""
    if any(file.samples):
        return _table_units(file, most_characters)
    if file.new is None:
        groups = [_deleted_file_rows(file)]
    elif not file.hunks:  # a plain rename
        groups = [[]]
    else:
        groups = sorted(_grouped_rows(file, file.new))
    if code := set(cell_lines(file.new) or ()):
        groups = [[row for row in rows if row.changed or row.number in code] for rows in groups]
    return [part for rows in groups for part in _split(Unit(file, rows), most_characters)]


def _table_units(file: FileDiff, most_characters: int) -> list[Unit]:
    """Returns a table's first line and a sample of its changed rows, with a note on its shape."""
    old, new = file.samples
    removed, added = set(old.lines if old else file.removed), set(new.lines if new else file.added)
    rows = [Row(hunk.new.start, False, line, True) for hunk in file.hunks for line in hunk.old if line in removed]
    rows += [
        Row(line, True, line, line in file.added) for line in added | ({1} if file.new and file.new.text else set())
    ]
    shapes = [f"{tense} {sample.shape}" for tense, sample in (("had", old), ("has", new)) if sample]
    note = (
        f"This table of data {' and '.join(shapes)}. Only a sample is shown: {len(added)} of {len(file.added):,} added"
        f" lines and {len(removed)} of {len(file.removed):,} removed ones."
    )
    return [Unit(file, part.rows, [note]) for part in _split(Unit(file, sorted(rows)), most_characters)]


def _grouped_rows(file: FileDiff, new: SourceFile) -> Iterator[list[Row]]:
    owners = _owners(new)
    changes: dict[Symbol | None, list[Row]] = defaultdict(list)
    for line in sorted(file.added):
        if line not in owners and line - 1 in owners and line - 1 in file.added and not new.lines[line - 1].strip():
            owners[line] = owners[line - 1]  # the blank lines after a new function are no unit of their own
        changes[owners.get(line)].append(Row(line, True, line, True))
    for owner, row in _removed_rows(file, owners):
        changes[owner].append(row)
    for owner, rows in changes.items():
        if owner and owner.end - owner.start < WHOLE_FUNCTION:
            yield _with_surroundings(rows, [(owner.start, owner.end)], file)
            continue
        reach = WINDOW if owner else AROUND_REGION
        first, last = (owner.start, owner.end) if owner else (1, len(new.lines))
        for cluster in _clusters(sorted(rows), 2 * reach):
            spans = [(max(cluster[0].position - reach, first), min(cluster[-1].position + reach, last))]
            if owner:
                spans += [(owner.line, min(owner.header_end, owner.line + 15)), *_inner_functions(new, owner, cluster)]
            yield _with_surroundings(cluster, spans, file)


def _owners(file: SourceFile) -> dict[int, Symbol]:
    """Returns for each line the symbol shown when it changes: the outermost function, test or small declaration."""
    symbols, owners = file.outline.symbols, {}
    covered = 0
    for place, symbol in enumerate(symbols):
        if symbol.end > covered and _stands_alone(symbol, symbols, place):
            owners.update(dict.fromkeys(range(max(symbol.start, covered + 1), symbol.end + 1), symbol))
            covered = symbol.end
    return owners


def _stands_alone(symbol: Symbol, symbols: list[Symbol], place: int) -> bool:
    if symbol.kind == "function":
        return True
    length = symbol.end - symbol.start + 1
    if length < 3 or length > (WHOLE_FUNCTION if symbol.kind == "block" else WHOLE_DECLARATION):
        return False
    for later in range(place + 1, len(symbols)):
        inner = symbols[later]
        if inner.start > symbol.end:
            break
        if inner.kind == "block" or (inner.kind == "function" and not inner.local and inner.end > inner.header_end):
            return False
    return True


def _removed_rows(file: FileDiff, owners: dict[int, Symbol]) -> Iterator[tuple[Symbol | None, Row]]:
    """Yields each removed line with the symbol that it was in, if that remains, else with what took its place."""
    old_owners = _owners(file.old) if file.old and file.removed else {}
    for hunk in file.hunks:
        at = hunk.new.start
        nearby = {owners[line].qualified: owners[line] for line in range(at - 1, hunk.new.stop + 1) if line in owners}
        successor = owners.get(at) if hunk.new or owners.get(at - 1) == owners.get(at) else None
        position = at
        for line in hunk.old:
            twin = nearby.get(old_owners[line].qualified) if line in old_owners else None
            if twin:
                position = max(position, min(twin.start, hunk.new.stop))
            yield twin or successor, Row(position, False, line, True)


def _clusters(rows: list[Row], gap: int) -> Iterator[list[Row]]:
    start = 0
    for end in range(1, len(rows) + 1):
        if end == len(rows) or rows[end].position - rows[end - 1].position > gap:
            yield rows[start:end]
            start = end


def _inner_functions(file: SourceFile, outer: Symbol, rows: list[Row]) -> Iterator[Span]:
    positions = {row.position for row in rows}
    for symbol in file.outline.symbols:
        inside = symbol.kind == "function" and outer.start <= symbol.start <= outer.end
        if (
            inside
            and symbol.end - symbol.start < WHOLE_FUNCTION
            and not positions.isdisjoint(range(symbol.start, symbol.end + 1))
        ):
            yield symbol.start, symbol.end


def _with_surroundings(rows: list[Row], spans: Iterable[Span], file: FileDiff) -> list[Row]:
    lines = (line for start, end in merge_spans(spans, 0) for line in range(start, end + 1))
    return sorted([*rows, *(Row(line, True, line, False) for line in lines if line not in file.added)])


def _deleted_file_rows(file: FileDiff) -> list[Row]:
    """Returns the lines of a deleted file, or only the declarations of a long one, which others may still need."""
    assert file.old
    lines: Iterable[int] = sorted(file.removed)
    declared = [symbol.line for symbol in file.old.outline.symbols if not symbol.local]
    if len(file.removed) > WHOLE_DELETED_FILE and declared:
        lines = sorted(set(declared))
    return [Row(1, False, line, True) for line in lines]


def _split(unit: Unit, most_characters: int) -> Iterator[Unit]:
    """Splits a unit that is too large for one call, at a blank line where there is one."""
    if unit.size <= most_characters:
        yield unit
        return
    rows: list[Row] = []
    size = 0
    for row in unit.rows:
        text = unit.text_of(row)
        if rows and (size + len(text) > most_characters or (size > most_characters * 0.8 and not text.strip())):
            yield Unit(unit.file, rows)
            rows, size = [], 0
        rows.append(row)
        size += len(text) + 7
    yield Unit(unit.file, rows)
