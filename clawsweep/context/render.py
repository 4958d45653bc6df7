"""Writes units and their context as prompt text."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from clawsweep.changes.diff import FileDiff
from clawsweep.changes.units import Row, Unit
from clawsweep.context.snippets import ESSENTIAL, Snippet
from clawsweep.context.sources import UnitWithContext
from clawsweep.repo.notebooks import BREAK, is_notebook
from clawsweep.source.excerpts import MAX_CONTEXT_LINE, excerpt, merge_spans, show_path
from clawsweep.source.index import SourceFile


def render_units(units: Sequence[Unit]) -> str:
    by_file: dict[FileDiff, list[Unit]] = defaultdict(list)
    for unit in units:
        by_file[unit.file].append(unit)
    return "\n\n".join("\n".join(_file_lines(file, own)) for file, own in by_file.items())


def render_context(units: Sequence[UnitWithContext], usual: int, most: int, extra: Iterable[Snippet] = ()) -> str:
    """Returns the best snippets that fit, each line once: `usual` characters, or up to `most` for essential ones."""
    shown: dict[SourceFile | None, set[int]] = defaultdict(set)
    for unit in units:
        shown[unit.file.new] |= unit.shown
    chosen: dict[SourceFile, set[int]] = defaultdict(set)
    reasons: dict[SourceFile, dict[tuple[str, bool], None]] = defaultdict(dict)
    spent = 0
    for snippet in sorted([*extra, *(each for unit in units for each in unit.context)], key=lambda each: -each.rank):
        file, room = snippet.file, (most if snippet.rank >= ESSENTIAL else usual) - spent
        if room < 100 or snippet.line in shown[file]:
            continue
        lines = [line for line in _lines_of(snippet) if line not in shown[file] and line not in chosen[file]]
        cost = sum(min(len(file.lines[line - 1]), MAX_CONTEXT_LINE) + 7 for line in lines) + len(snippet.why) + 30
        cost += 0 if chosen[file] else len(file.path)
        if lines and cost <= room:
            spent += cost
            chosen[file].update(lines)
            reasons[file][snippet.why, snippet.exact] = None
    return "\n\n".join(
        excerpt(file, merge_spans((line, line) for line in chosen[file]), _summary(reasons[file])) for file in reasons
    )


def _lines_of(snippet: Snippet) -> range:
    file, start, end = snippet.file, snippet.start, min(snippet.end, len(snippet.file.lines))
    if snippet.line and (symbol := file.symbol_at(snippet.line)) and symbol.kind == "function":
        start, end = max(start, min(symbol.line, snippet.line)), min(end, symbol.end)
    while start < end and not file.lines[start - 1].strip():
        start += 1
    while start < end and not file.lines[end - 1].strip():
        end -= 1
    return range(start, end + 1)


def _summary(reasons: Collection[tuple[str, bool]]) -> str:
    """Returns why a file is shown, where its lines do not say so themselves. Every guess is named as one."""
    sure = [why for why, exact in reasons if exact and why][:4]
    return show_path("; ".join([*sure, *(f"{why}, a guess" for why, exact in reasons if not exact)]))


def _file_lines(file: FileDiff, units: list[Unit]) -> Iterator[str]:
    yield f"## {show_path(file.path)}{_state(file, units)}"
    yield from (f"Note: {note}" for note in dict.fromkeys(note for unit in units for note in unit.notes))
    for run in _runs(sorted({row for unit in units for row in unit.rows})):
        if file.new:
            symbol = file.new.symbol_at(next((row for row in run if row.changed), run[0]).position)
            if is_notebook(file.path):  # its cell is the outermost symbol
                symbol = next(iter(file.new.enclosing(run[0].position)), symbol)
            yield f"@@ {symbol.qualified}" if symbol and symbol.start <= run[0].position else "@@"
        yield from (
            f"{_margin(row, file)} {part}".rstrip() for row in run for part in units[0].text_of(row).split(BREAK)
        )


def _runs(rows: list[Row]) -> list[list[Row]]:
    runs: list[list[Row]] = []
    for row in rows:
        if not runs or row.position != runs[-1][-1].position + runs[-1][-1].current:
            runs.append([])
        runs[-1].append(row)
    return runs


def _margin(row: Row, file: FileDiff) -> str:
    return f"{row.number}{'+' if row.changed and not file.audited else ' '}" if row.current else "-"


def _state(file: FileDiff, units: list[Unit]) -> str:
    if file.new is None:
        whole = sum(len(unit.rows) for unit in units) == len(file.removed)
        return " (deleted)" if whole else f" (deleted; part of its {len(file.removed)} lines)"
    if file.renamed_from:
        return f" (renamed from {show_path(file.renamed_from)})"
    return "" if file.old or file.audited else " (new file)"
