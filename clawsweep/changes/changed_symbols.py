"""Tells which symbols a change adds, edits or removes."""

import re
from enum import Enum
from typing import NamedTuple

from clawsweep.changes.units import Unit
from clawsweep.source.index import SourceFile
from clawsweep.source.outline import Symbol
from clawsweep.source.resolve import COMMENT
from clawsweep.text import compact

_LONGEST_LINE = 1000  # of a header: in minified code, one line holds every function


class Edit(Enum):
    REMOVED = "removed or renamed"
    SIGNATURE = "changed signature"
    BODY = "changed"
    NEW = "new"


class Touched(NamedTuple):
    file: SourceFile  # the earlier version, for a symbol that was removed
    symbol: Symbol
    edit: Edit


def edit_of(old: SourceFile | None, new: SourceFile | None, qualified: str) -> Edit:
    """Returns what became of a symbol and its overloads. A new overload or type hint changes no signature."""
    before, after = ([header(file, one) for one in declared(file, qualified)] if file else [] for file in (old, new))
    if not before or not after:
        return Edit.REMOVED if before else Edit.NEW
    if {*map(_without_layout, before)} <= {*map(_without_layout, after)}:
        return Edit.BODY
    is_hinted = new and new.rules and len(before) == len(after) == 1 and new.rules.only_adds_hints(*before, *after)
    return Edit.BODY if is_hinted else Edit.SIGNATURE


def declared(file: SourceFile, qualified: str) -> list[Symbol]:
    """Returns the symbols of a file with this qualified name, without the blocks that only extend them."""
    return [symbol for symbol in file.symbols_named.get(qualified, ()) if symbol.kind != "block"]


def header(file: SourceFile, symbol: Symbol) -> str:
    """Returns the lines of a symbol's signature, up to its body. They may hold secrets."""
    *lines, last = (file.raw_lines(line, line)[:_LONGEST_LINE] for line in range(symbol.line, symbol.header_end + 1))
    return "\n".join([*lines, last[: symbol.body_column or None]])


def touched_symbols(unit: Unit) -> list[Touched]:
    """Returns the symbols that hold the changed lines of a unit."""
    old, new = unit.file.old, unit.file.new
    found: dict[str, Touched] = {}
    for symbol in _innermost(new, unit.added) if new else ():
        assert new
        found.setdefault(symbol.qualified, Touched(new, symbol, edit_of(old, new, symbol.qualified)))
    for symbol in _innermost(old, unit.removed) if old else ():
        assert old
        twins = declared(new, symbol.qualified) if new else []
        now = (new, min(twins, key=lambda twin: abs(twin.line - unit.start))) if new and twins else (old, symbol)
        found.setdefault(symbol.qualified, Touched(*now, edit_of(old, new, symbol.qualified)))
    return list(found.values())


def _without_layout(text: str) -> str:
    """Returns a header without white space, and without the last commas that a formatter adds when it wraps one."""
    return re.sub(r",(?=[)\]}>]|$)", "", compact(text))


def _innermost(file: SourceFile, lines: list[int]) -> list[Symbol]:
    texts = ((line, file.raw_lines(line, line)) for line in lines)
    symbols: dict[Symbol, None] = {}
    for line in (line for line, text in texts if text.strip() and not COMMENT.match(text)):
        around = [
            s for s in file.enclosing(line) if s.kind != "block" and (not s.local or s.line <= line <= s.header_end)
        ]
        if around and line < around[-1].line and _opens_a_comment(file.raw_lines(around[-1].start, line)):
            continue
        # A field's line changes its type too; a method's line does not change its class.
        symbols |= dict.fromkeys(
            around[-2:] if around and (around[-1].kind == "value" or around[-1].local) else around[-1:]
        )
    return list(symbols)


def _opens_a_comment(text: str) -> bool:
    """Says whether the last line of a text starts inside a block comment, whose lines need bear no mark."""
    above = text.rpartition("\n")[0]
    return above.lstrip().startswith("/*") and above.rfind("/*") > above.rfind("*/")
