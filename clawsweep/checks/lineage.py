"""A type and all that it inherits from, as far as the repository shows."""

import re
from typing import NamedTuple

from clawsweep.checks.names import imports_from, sees, split_path
from clawsweep.source.call_rules import rules_for
from clawsweep.source.calls import calls_in
from clawsweep.source.index import Index, SourceFile
from clawsweep.source.outline import Symbol

Declared = tuple[SourceFile, Symbol]

_MOST_TYPES = 12
# These give a type no method that its own could stand in for.
_EMPTY_BASE = re.compile(
    r"object|ABC|Generic|Protocol|Serializable|Cloneable|Comparable|(Auto)?Closeable|Runnable|Sendable|Send|Sync"
    r"|I(Async)?Disposable|IEquatable|IComparable"
)


class Lineage(NamedTuple):
    types: list[Declared]  # the type itself first
    closed: bool  # every method that the type has is declared in the repository

    @property
    def names(self) -> set[str]:
        return {symbol.name for _, symbol in self.types}


def means(index: Index, user: SourceFile, written: tuple[str, ...], declared: Declared) -> bool:
    file, symbol = declared
    rules = rules_for(user.language)
    if rules and rules.modules:
        return symbol.qualified == written[-1] and imports_from(index, user, written, file.path)
    return sees(user, written, file, symbol)


def find_type(
    index: Index, user: SourceFile, written: tuple[str, ...], likely: Declared | None = None
) -> Declared | None:
    """None unless the path can mean one type only."""
    found = {
        (file.path, symbol.qualified): (file, symbol)
        for file, symbol in [*index.declarations(written[-1]), *([likely] if likely else [])]
        if symbol.kind == "type" and same_family(user, file) and means(index, user, written, (file, symbol))
    }
    return next(iter(found.values())) if len(found) == 1 else None


def lineage_of(index: Index, declared: Declared) -> Lineage:
    types, closed = [declared], True
    for file, symbol in types:
        calls = calls_in(file)
        if calls is None or len(types) > _MOST_TYPES:
            return Lineage(types, closed=False)
        closed = closed and not calls.is_open
        for base in calls.bases(symbol):
            written = split_path(re.split(r"[<(\[]", base)[0].strip("* "))
            if parent := written and find_type(index, file, written):
                types += [] if parent in types else [parent]
            elif not (written and _EMPTY_BASE.fullmatch(written[-1])):
                closed = False
    return Lineage(types, closed)


def same_family(one: SourceFile, other: SourceFile) -> bool:
    return bool(one.language and other.language and one.language.family == other.language.family)
