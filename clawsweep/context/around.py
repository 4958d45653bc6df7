"""The context of one place in the code, for a fix, a revalidation or a plan."""

from clawsweep.changes.diff import FileDiff
from clawsweep.changes.units import units_of
from clawsweep.context.render import render_context, render_units
from clawsweep.context.rules import Rules
from clawsweep.context.sources import UnitWithContext, with_context
from clawsweep.repo.hunks import Hunk
from clawsweep.source.excerpts import Span, quoted
from clawsweep.source.index import Index, SourceFile
from clawsweep.workspace import Workspace

ROOM = 40_000  # characters


def units_around(
    index: Index, file: SourceFile, start: int, end: int, most_characters: int = 24_000
) -> list[UnitWithContext]:
    """Returns the functions or regions that hold these lines, with the context that an edit of them would get."""
    lines = range(max(start, 1), min(end, len(file.lines)) + 1)
    units = with_context(units_of(FileDiff(file.path, file, file, [Hunk(range(0), lines)]), most_characters), index)
    plain = FileDiff(file.path, None, file, [], audited=True)
    return [UnitWithContext(plain, unit.rows, context=unit.context) for unit in units]


def code_around(index: Index, file: SourceFile, start: int, end: int, context_characters: int = 12_000) -> str:
    """Returns as prompt text the code that holds these lines, then its callers, callees and nearest tests."""
    units = units_around(index, file, start, end)
    return f"{render_units(units)}\n\n{render_context(units, context_characters, context_characters)}".rstrip()


def import_spans(file: SourceFile) -> list[Span]:
    """Returns the lines of the file's first imports."""
    return [(entry.start, entry.end) for entry in file.outline.imports[:30]]


def rules_for(workspace: Workspace, index: Index, path: str, room: int) -> str:
    """Returns the project's rules for a file, in their share of a prompt of `room` characters."""
    rules = Rules(index.snapshot, index, workspace.config.review.rules)
    return quoted("\n".join([*rules.versions(path), *rules.for_file(path).values()])[: room // 10])
