"""Compares the versions of files line by line, and those of a notebook by the lines of its code cells."""

from collections.abc import Iterator
from itertools import groupby

from clawsweep.repo.hunks import Hunk, diff_texts
from clawsweep.repo.notebooks import cells_of, is_notebook
from clawsweep.source.index import SourceFile


def hunks_of(pairs: list[tuple[SourceFile | None, SourceFile | None]]) -> list[list[Hunk]]:
    """Returns the hunks of each pair of old and new file. Of a notebook only the lines of code are compared."""
    kept = [(cell_lines(old), cell_lines(new)) for old, new in pairs]
    texts = [
        (_compared(old, lines[0]), _compared(new, lines[1])) for (old, new), lines in zip(pairs, kept, strict=True)
    ]
    return [
        hunks if lines == (None, None) else [part for hunk in hunks for part in _in_notebook(hunk, *lines)]
        for hunks, lines in zip(diff_texts(texts), kept, strict=True)
    ]


def cell_lines(file: SourceFile | None) -> list[int] | None:
    """Returns the numbers of a notebook's lines of code, or None for any other file."""
    cells = cells_of(file.text) if file and is_notebook(file.path) else []
    return [line for _, first, last in cells for line in range(first, last + 1)] or None


def _compared(file: SourceFile | None, lines: list[int] | None) -> str:
    if not (file and lines):
        return file.text if file else ""
    return "".join(f"{file.raw_lines(line, line)}\n" for line in lines)


def _in_notebook(hunk: Hunk, old_lines: list[int] | None, new_lines: list[int] | None) -> Iterator[Hunk]:
    """Yields a hunk of a notebook's code at its lines in the file, split where it crosses cells."""
    old, new = _runs(hunk.old, old_lines), _runs(hunk.new, new_lines)
    yield from (Hunk(run, range(new[0].start, new[0].start)) for run in old[:-1])
    yield Hunk(old[-1], new[0])
    yield from (Hunk(range(old[-1].stop, old[-1].stop), run) for run in new[1:])


def _runs(span: range, lines: list[int] | None) -> list[range]:
    if not lines:
        return [span]
    if not span:
        at = lines[span.start - 2] + 1 if span.start > 1 else lines[0]
        return [range(at, at)]
    runs = ([lines[place - 1] for place in run] for _, run in groupby(span, lambda place: lines[place - 1] - place))
    return [range(run[0], run[-1] + 1) for run in runs]
