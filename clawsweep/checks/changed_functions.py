"""The functions whose callers a change could break, told from outlines alone, since every review asks."""

from typing import NamedTuple

from clawsweep.changes.diff import Diff, FileDiff
from clawsweep.source.index import SourceFile
from clawsweep.source.outline import Symbol
from clawsweep.text import compact

_LONGEST_LINE = 1000  # of a header: in minified code, one line holds every function


class ChangedFunction(NamedTuple):
    """With its overloads. A removed type counts too, as some languages call one to make an instance."""

    old_file: SourceFile
    old: list[Symbol]
    home: str  # the path at which callers look for it
    new_file: SourceFile | None
    new: list[Symbol]

    @property
    def symbol(self) -> Symbol:
        return self.old[0]


def changed_functions(diff: Diff, files: list[FileDiff]) -> list[ChangedFunction]:
    changed = []
    for file in files:
        if file.old and file.old.language:
            if file.renamed_from:
                changed += _compare(file.old, file.old.path, diff.after.file(file.old.path))
            if file.hunks and not file.only_adds_tests:
                changed += _compare(file.old, file.path, file.new)
    return changed


def header(file: SourceFile, symbol: Symbol) -> str:
    return "\n".join(line[:_LONGEST_LINE] for line in file.lines[symbol.line - 1 : symbol.header_end])


def _compare(old_file: SourceFile, home: str, new_file: SourceFile | None) -> list[ChangedFunction]:
    after = _by_name(new_file) if new_file else {}
    changed = []
    for qualified, old in _by_name(old_file).items():
        new = after.get(qualified, [])
        kinds = {symbol.kind for symbol in old}
        rewritten = kinds == {"function"} and new_file and not _headers(old_file, old) <= _headers(new_file, new)
        if rewritten or (not new and "value" not in kinds):
            changed.append(ChangedFunction(old_file, old, home, new_file, new))
    return changed


def _by_name(file: SourceFile) -> dict[str, list[Symbol]]:
    symbols: dict[str, list[Symbol]] = {}
    for symbol in file.outline.symbols:
        if not symbol.local and symbol.kind != "block":
            symbols.setdefault(symbol.qualified, []).append(symbol)
    return symbols


def _headers(file: SourceFile, symbols: list[Symbol]) -> set[str]:
    return {compact(header(file, symbol)) for symbol in symbols}
