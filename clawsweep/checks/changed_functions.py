"""Lists the functions whose callers a change could break, from outlines alone, since every review asks."""

from collections.abc import Iterator
from typing import NamedTuple

from clawsweep.changes.changed_symbols import Edit, declared, edit_of
from clawsweep.changes.diff import Diff, FileDiff
from clawsweep.source.index import SourceFile
from clawsweep.source.outline import Symbol


class ChangedFunction(NamedTuple):
    """A function with its overloads. A removed type counts too, as some languages call one to make an instance."""

    old_file: SourceFile  # at the path where callers look for the function
    old: list[Symbol]
    new_file: SourceFile | None
    new: list[Symbol]

    @property
    def symbol(self) -> Symbol:
        return self.old[0]


def changed_functions(diff: Diff, files: list[FileDiff]) -> list[ChangedFunction]:
    """Returns the functions that these files remove or give another signature."""
    changed: list[ChangedFunction] = []
    for file in files:
        if file.old and file.old.rules:
            if file.renamed_from:
                changed += _compare(file.old, diff.after.file(file.old.path))
            if file.hunks and not file.only_adds_tests:
                changed += _compare(SourceFile(file.path, file.old.text) if file.renamed_from else file.old, file.new)
    return changed


def _compare(old_file: SourceFile, new_file: SourceFile | None) -> Iterator[ChangedFunction]:
    for qualified in old_file.symbols_named:
        old = [symbol for symbol in declared(old_file, qualified) if not symbol.local]
        kinds, edit = {symbol.kind for symbol in old}, edit_of(old_file, new_file, qualified)
        if (edit is Edit.SIGNATURE and kinds == {"function"}) or (
            edit is Edit.REMOVED and old and "value" not in kinds
        ):
            yield ChangedFunction(old_file, old, new_file, declared(new_file, qualified) if new_file else [])
