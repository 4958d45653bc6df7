"""Runs a mapper's tree-sitter query on one file, and gives the results as plain text that can be cached."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from itertools import groupby
from pathlib import Path

from clawsweep.secrets import mask
from clawsweep.source import grammars

MatchRow = tuple[int, int, dict[str, list[str]]]
_LONGEST_ARGUMENT = 600  # anything longer is a handler's body
_KEYWORD = re.compile(r"""[:"']?(\w+)["']?\s*(?:=>|=(?!=)|:(?!:))\s*(.*)""", re.DOTALL)
_STRING = re.compile(r"""[@rbufRF$]{0,2}(["'`])((?:(?!\1)[^\\]|\\.)*+)\1""")


_declared: list["Query"] = []


@dataclass(frozen=True, eq=False)
class Query:
    """A file of tree-sitter patterns.

    The capture `@arguments` yields the children of its node. A capture named `@_x` only widens the match's span.
    """

    file: Path
    needles: tuple[bytes, ...] = ()  # patterns, quickest with a literal start; a file without any is not parsed
    grammar: str = ""  # for a file that is in no declared language
    prepare: Callable[[str], str] = str  # takes out what the grammar cannot read, or the query does not need

    def __post_init__(self) -> None:
        _declared.append(self)


class Match:
    """One match of a query: its span in bytes, and the text of each capture."""

    def __init__(self, start: int, end: int, captures: dict[str, list[str]]) -> None:
        self.start, self.end, self._captures = start, end, captures

    def __getitem__(self, capture: str) -> str:
        """Returns the text of a capture, which is empty if it is not in this match."""
        return (self._captures.get(capture) or [""])[0]

    def __contains__(self, capture: str) -> bool:
        return capture in self._captures

    @property
    def arguments(self) -> list[str]:
        return self._captures.get("arguments", [])

    def argument(self, position: int | None, *names: str) -> str:
        """Returns the source text of the argument with one of the keywords, else of the one at that position."""
        keywords, plain = self._sorted_arguments
        named = [keywords[name] for name in names if name in keywords]
        return (named or ([] if position is None else plain[position : position + 1]) or [""])[0]

    @cached_property
    def _sorted_arguments(self) -> tuple[dict[str, str], list[str]]:
        """Returns the keyword arguments and the positional ones."""
        keywords: dict[str, str] = {}
        plain = []
        for argument in self.arguments:
            if keyword := _KEYWORD.fullmatch(argument):
                keywords.setdefault(keyword[1], keyword[2])
            else:
                plain.append(argument)
        return keywords, plain


def literal(text: str) -> str | None:
    """Returns what is between the quotes of a string literal, or None for any other expression."""
    match = _STRING.fullmatch(text)
    return match and match[2]


def literals(text: str) -> list[str]:
    return [match[2] for match in _STRING.finditer(text)]


def nested(matches: Sequence[Match]) -> Iterator[tuple[Match, list[Match]]]:
    """Yields each match with the matches that enclose it, outermost first."""
    around: list[Match] = []
    for match in matches:
        around = [outer for outer in around if outer.end >= match.end]
        yield match, around
        around = [*around, match]


def chains(matches: Sequence[Match]) -> Iterator[tuple[list[Match], list[Match]]]:
    """Yields the calls of each `a.b().c()`, which capture a `@method`, with the matches around them."""
    calls = (pair for pair in nested(matches) if "method" in pair[0])
    for start, group in groupby(calls, lambda pair: pair[0].start):
        chain, around = zip(*group, strict=True)
        yield list(reversed(chain)), [outer for outer in around[0] if outer.start < start]


def may_match(query: Query, data: bytes) -> bool:
    return not query.needles or any(needle.search(data) for needle in _needles(query))


def run(query: Query, grammar: str, text: str) -> list[MatchRow]:
    rows = []
    for captures in grammars.matches(grammar, (query.file,), grammars.parse(grammar, query.prepare(text))):
        nodes = [node for group in captures.values() for node in group]
        texts = {name: list(map(grammars.text_of, group)) for name, group in captures.items() if name[0] != "_"}
        if "arguments" in captures:
            children = [child for node in captures["arguments"] for child in node.named_children]
            found = (grammars.text_of(child) for child in children if "comment" not in child.type)
            texts["arguments"] = [argument if len(argument) <= _LONGEST_ARGUMENT else "..." for argument in found]
        rows.append((min(node.start_byte for node in nodes), max(node.end_byte for node in nodes), texts))
    _mask([group for row in rows for group in row[2].values()])
    return sorted(rows, key=lambda row: (row[0], -row[1]))


def _mask(groups: list[list[str]]) -> None:
    everything = "\n".join(text for group in groups for text in group)
    if mask(everything) != everything:
        for group in groups:
            group[:] = map(mask, group)


@cache
def _needles(query: Query) -> list[re.Pattern[bytes]]:
    return [re.compile(needle) for needle in query.needles]


@cache
def version(query: Query) -> str:
    return f"{query.file.parent.name}/{query.file.name} {query.file.stat().st_mtime_ns}"


def with_version(wanted: str) -> Query | None:
    """Returns the query that has this version, or None if it has changed since."""
    import_module(f"clawsweep.mappers.{wanted.partition('/')[0]}.features")
    return next((query for query in _declared if version(query) == wanted), None)


def shape(rows: list[MatchRow]) -> list[MatchRow]:
    """Replaces the offsets of matches by their order, which an edit between the matches leaves alone."""
    order = {offset: rank for rank, offset in enumerate(sorted({offset for row in rows for offset in row[:2]}))}
    return [(order[start], order[end], texts) for start, end, texts in rows]
