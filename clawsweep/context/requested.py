"""Context on request: around one place in the code, or for symbols that a model has named."""

from collections.abc import Iterable

from clawsweep.changes.changed_symbols import Edit, Touched, is_common
from clawsweep.changes.diff import FileDiff
from clawsweep.changes.units import WHOLE_FUNCTION, units_of
from clawsweep.context.render import render_context, render_units
from clawsweep.context.sources import BROKEN_USE, CALLER, Snippet, UnitWithContext, declaration, use, with_context
from clawsweep.context.uses import find_uses
from clawsweep.repo.hunks import Hunk
from clawsweep.repo.policy import is_test
from clawsweep.source.index import WORD, Index, SourceFile

MOST_NAMES = 8


def units_around(
    index: Index, file: SourceFile, start: int, end: int, most_characters: int = 24_000
) -> list[UnitWithContext]:
    """The functions or regions that hold these lines, with their context, as if the lines had just been edited."""
    lines = range(max(start, 1), min(end, len(file.lines)) + 1)
    units = with_context(units_of(FileDiff(file.path, file, file, [Hunk(range(0), lines)]), most_characters), index)
    plain = FileDiff(file.path, None, file, [], audited=True)
    return [UnitWithContext(plain, unit.rows, context=unit.context) for unit in units]


def code_around(index: Index, file: SourceFile, start: int, end: int, context_characters: int = 12_000) -> str:
    """Prompt text: the code that holds these lines, then its callers, callees and nearest tests."""
    units = units_around(index, file, start, end)
    return f"{render_units(units)}\n\n{render_context(units, context_characters, context_characters)}".rstrip()


def look_up(index: Index, *requests: Iterable[str]) -> list[Snippet]:
    """The declarations of names such as `save` or `Store.save`, whole, with a few uses; or the start of a file.

    Several requests cost one search of the repository.
    """
    asked = dict.fromkeys(name for names in requests for name in list(dict.fromkeys(names))[:MOST_NAMES])
    files = [file for name in asked if name in index.snapshot.paths and (file := index.file(name))]
    snippets = [Snippet(BROKEN_USE, file, 1, WHOLE_FUNCTION, "as asked") for file in files]
    parts = [WORD.findall(name) for name in asked if name not in index.snapshot.paths]
    parts = [words for words in parts if words and (len(words) > 1 or not is_common(words[-1]))]
    index.mentions([words[-1] for words in parts])
    for *outer, name in parts:
        found = sorted(
            index.declarations(name, most_files=12),
            key=lambda each: (
                -sum(word in f"{each[0].path} {each[1].qualified}" for word in outer),
                is_test(each[0].path),
            ),
        )
        for place, (file, symbol) in enumerate(found[:2]):
            snippets += declaration(file, symbol, BROKEN_USE - place, BROKEN_USE - 2 - place, WHOLE_FUNCTION)
        hits = index.mentions([name])[name]
        if found:
            hits = find_uses(index, Touched(*found[0], Edit.BODY), found[0][0].path)
        for place, hit in enumerate(hits[:5]):
            snippets += use(index, hit, CALLER + 12 - place, f"uses {name}", 4, 6)
    return snippets
