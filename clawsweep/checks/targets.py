"""What a use of a changed function reaches after the change."""

import re
from abc import ABC, abstractmethod
from functools import cached_property

from clawsweep.changes.changed_symbols import COMMENT
from clawsweep.changes.diff import Diff
from clawsweep.checks.changed_functions import ChangedFunction
from clawsweep.checks.lineage import Declared, find_type
from clawsweep.checks.names import is_import, split_path
from clawsweep.repo.grep import Hit
from clawsweep.source.call_rules import CallRules
from clawsweep.source.calls import Use, calls_in
from clawsweep.source.declaring import possible_declarers
from clawsweep.source.index import SourceFile
from clawsweep.source.languages import family_suffixes, suffix_of

MOST_DECLARERS = 30


class Target(ABC):
    def __init__(self, diff: Diff, function: ChangedFunction, rules: CallRules, name: str) -> None:
        self.diff = diff
        self.index = diff.after
        self.function = function
        self.rules = rules
        self.name = name  # as callers write it

    @abstractmethod
    def concerns(self, user: SourceFile) -> bool:
        """A quick test that spares parsing the file."""

    @abstractmethod
    def reached(self, user: SourceFile, use: Use) -> list[Declared] | None:
        """The declarations that the use can now mean, so none if the function is gone.

        None where the use may mean something else, or something that the repository does not show.
        """

    @cached_property
    def hits(self) -> list[Hit]:
        language = self.function.old_file.language
        suffixes = family_suffixes(language) if language else []
        hits = self.index.mentions([self.name])[self.name]
        return [hit for hit in hits if suffix_of(hit.path) in suffixes and not COMMENT.match(hit.text)]

    @cached_property
    def namesakes(self) -> list[Declared] | None:
        """Every declaration of the name; None if there are too many to read."""
        changed = {file.path for file in self.diff.files}.intersection(hit.path for hit in self.hits)
        paths = sorted(changed.union(possible_declarers(self.name, self.hits)))
        return self.declared_in(paths) if len(paths) <= MOST_DECLARERS else None

    def declared_in(self, paths: list[str]) -> list[Declared]:
        declared = ((file, one) for file in filter(None, map(self.index.file, paths)) for one in file.outline.symbols)
        return [(file, symbol) for file, symbol in declared if symbol.name == self.name and not symbol.local]

    def written(self, use: Use) -> tuple[str, ...]:
        """The path by which the use names it; empty if an expression comes before the name."""
        qualifier = split_path(use.qualifier)
        return (*qualifier, self.name) if qualifier or not use.qualifier else ()

    def unexplained_in(self, file: SourceFile) -> bool:
        """Whether the file holds the name in a way that is no use, no symbol and no local variable."""
        calls = calls_in(file)
        if calls is None:
            return True
        known = {symbol.line for symbol in file.outline.symbols if symbol.name == self.name}
        escapes = re.compile(rf"""\bglobal\b|[."']{re.escape(self.name)}\b""")
        return any(
            escapes.search(file.lines[line - 1])
            or not any(one.kind == "function" and one.header_end < one.end for one in file.enclosing(line))
            for line in calls.other_mentions(self.name) - known
            if not is_import(file, line)
        )

    def may_be_imported(self, user: SourceFile) -> bool:
        """Whether the change gives the user an import that could bring the name from a library."""
        before = self.diff.before.file(user.path)
        known = {entry.text for entry in before.outline.imports} if before else set()
        brings = re.compile(rf"\b{re.escape(self.name)}\b|[*<]|^import \w+$|^require ")
        return any(brings.search(entry.text) for entry in user.outline.imports if entry.text not in known)


class Constructor(Target):
    """Called by the name of its type."""

    def concerns(self, user: SourceFile) -> bool:
        calls = self.function.new_file and calls_in(self.function.new_file)
        return bool(calls and not calls.is_open)

    def reached(self, user: SourceFile, use: Use) -> list[Declared] | None:
        written = self.written(use)
        if not written or (self.rules.copies_implicitly and use.arguments and use.arguments.positional == 1):
            return None
        declared = find_type(self.index, user, written)
        if not declared or declared[0] is not self.function.new_file:
            return None
        is_own = self.function.symbol.qualified == f"{declared[1].qualified}.{self.function.symbol.name}"
        return [(declared[0], symbol) for symbol in self.function.new] if is_own else None
