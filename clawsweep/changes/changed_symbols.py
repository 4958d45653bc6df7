"""What a unit's lines are about: the symbols that they change and the names that they use."""

import re
from collections.abc import Iterable
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from clawsweep.changes.units import Unit
from clawsweep.source.index import WORD, SourceFile
from clawsweep.source.outline import Symbol
from clawsweep.text import compact

COMMENT = re.compile(r"\s*(?://|/\*|\*(?:\s|/|$)|#(?:\s|$)|--\s|<!--)")
_CONSTRUCTORS = frozenset({"__init__", "constructor", "initialize", "init", "new", "__construct", "__call__"})
_NAME = re.compile(r"(?:(\w+|\))\s*(?:\??\.|::|->)\s*)?([^\W\d]\w*)(?=([?!]?(?:(?:::)?<[^()]{0,60}>)?\s?\()?)")
_STRING_OR_COMMENT = re.compile(r""""(?:[^"\\]|\\.)*"|(?<![&<\w])'(?:[^'\\]|\\.)*'|\s(?://|#)\s.*""")
# Keywords and the commonest library names: searching for them costs the most and shows nothing.
_COMMON = re.compile(
    r"(?i:if|for|while|switch|catch|return|func|function|fn|def|class|import|new|sizeof|typeof|await|async|assert|super"
    r"|self|this|true|false|null|none|nil|some|ok|err|not|and|or|in|elif|except|with|match|case|defined|void|pub|let"
    r"|len|int|str|bool|string|list|dict|set|map|vec|box|option|result|object|array|promise|record|error|errorf|print"
    r"|printf|println|fprintf|fprintln|sprintf|format|make|append|range|isinstance|expect|describe|it|test|require|equal"
    r"|tobe|toequal|noerror|assert_eq|assertthat|unwrap|clone|into|iter|push|to_string|tostring|override|any|const|var"
    r"|from|fmt|default|drop|deref|hash|equals|hashcode)"
)


class Edit(Enum):
    REMOVED = "removed or renamed"
    SIGNATURE = "changed signature"
    BODY = "changed"
    NEW = "new"


class Touched(NamedTuple):
    file: SourceFile
    symbol: Symbol
    edit: Edit

    @property
    def owner(self) -> str:
        return owner_name(self.symbol)

    @property
    def name(self) -> str:
        """The name that its users write."""
        return self.owner if self.owner and self.symbol.name in _CONSTRUCTORS else self.symbol.name


class Reference(NamedTuple):
    name: str
    receiver: str  # the word before `.`, `::` or `->`
    called: bool


def owner_name(symbol: Symbol) -> str:
    outer = WORD.findall(symbol.qualified.removesuffix(symbol.name))
    return outer[-1] if outer else ""


def touched_symbols(unit: Unit) -> list[Touched]:
    old, new = unit.file.old, unit.file.new
    found: dict[str, Touched] = {}
    if old and unit.removed:
        for symbol in _innermost(old, unit.removed):
            if new and (twins := new.symbols_named.get(symbol.qualified)):
                twin = min(twins, key=lambda twin: abs(twin.line - unit.start))
                kept = _signature(old, symbol) in (_signature(new, other) for other in twins)
                found[symbol.qualified] = Touched(new, twin, Edit.BODY if kept else Edit.SIGNATURE)
            else:
                found[symbol.qualified] = Touched(old, symbol, Edit.REMOVED)
    if new:
        for symbol in _innermost(new, unit.added):
            before = [_signature(old, twin) for twin in old.symbols_named.get(symbol.qualified, [])] if old else []
            edit = Edit.NEW if not before else Edit.BODY if _signature(new, symbol) in before else Edit.SIGNATURE
            found.setdefault(symbol.qualified, Touched(new, symbol, edit))
    # A project's own `Result` or `Error` matters once it is gone, however common the word.
    return [
        each
        for each in found.values()
        if not is_common(each.name) or (each.edit is Edit.REMOVED and each.symbol.kind == "type" and not each.owner)
    ]


def references(lines: Iterable[str]) -> list[Reference]:
    """The names that code calls or mentions, in order."""
    found: dict[tuple[str, str], Reference] = {}
    for line in lines:
        if not COMMENT.match(line):
            for receiver, name, call in _NAME.findall(without_prose(line)):
                if not is_common(name) and (call or (name, receiver) not in found):
                    found[name, receiver] = Reference(name, receiver, bool(call))
    return list(found.values())


def without_prose(line: str) -> str:
    """Without its trailing comment and its sentences. A string of one word, or with braces, may name code."""
    return _STRING_OR_COMMENT.sub(lambda part: part[0] if "{" in part[0] or " " not in part[0] else "", line[:1000])


@lru_cache(maxsize=4096)
def is_common(name: str) -> bool:
    return len(name) < 3 or name.startswith("__") or bool(_COMMON.fullmatch(name)) or not WORD.match(name)


@lru_cache(maxsize=4096)
def is_distinctive(name: str) -> bool:
    """Made of several words, so that a match elsewhere is unlikely to be chance."""
    return len(name) >= 6 and bool(re.search(r"[a-z0-9][A-Z]|[^_]_[^_]|[A-Z]{2}[a-z]", name))


def _innermost(file: SourceFile, lines: list[int]) -> list[Symbol]:
    code = (line for line in lines if file.lines[line - 1].strip() and not COMMENT.match(file.lines[line - 1]))
    symbols: dict[Symbol, None] = {}
    for line in code:
        around = [
            s for s in file.enclosing(line) if s.kind != "block" and (not s.local or s.line <= line <= s.header_end)
        ]
        # A field's line changes its type too; a method's line does not change its class.
        symbols |= dict.fromkeys(
            around[-2:] if around and (around[-1].kind == "value" or around[-1].local) else around[-1:]
        )
    return list(symbols)


def _signature(file: SourceFile, symbol: Symbol) -> str:
    return compact("".join(file.lines[symbol.line - 1 : symbol.header_end]))
