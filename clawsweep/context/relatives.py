"""A source of context for the functions that a changed one must keep in step with: bases, overrides and twins."""

from collections.abc import Iterable, Iterator
from itertools import islice

from clawsweep.changes.changed_symbols import Edit, declared, header
from clawsweep.context.snippets import (
    BROKEN_USE,
    ESSENTIAL,
    LEFTOVER,
    OVERRIDE,
    Snippet,
    declaration,
    signature,
)
from clawsweep.context.subject import Subject
from clawsweep.repo.paths import folder_of
from clawsweep.repo.policy import is_test
from clawsweep.source.index import WORD, SourceFile
from clawsweep.source.outline import Symbol
from clawsweep.source.resolve import Resolver
from clawsweep.source.resolve.declarations import is_member
from clawsweep.source.resolve.guesses import is_common, is_distinctive
from clawsweep.source.resolve.meanings import Declared
from clawsweep.text import overlap

_MOST_RELATIVES = 3
_RELATIVE_BODY = 30
_ALIKE = 0.6  # the share of their words that two signatures have in common


def overrides_and_twins(subject: Subject) -> Iterator[Snippet]:
    """Yields the other declarations that a changed function must keep in step with."""
    for file, symbol, edit in subject.touched:
        name, own = symbol.name, Declared(file, symbol)
        may_break = edit in (Edit.REMOVED, Edit.SIGNATURE)
        if symbol.kind != "function" or symbol.local or name == "main" or not (may_break or is_member(own)):
            continue
        resolver = Resolver(subject.index, [file]) if edit is Edit.REMOVED else subject.resolver
        # A search may stop short of the method's own bases, and none is made for a name such as `get`.
        bases = resolver.overridden(own) if may_break or not is_common(name) else []
        named = [*bases, *([] if is_common(name) else subject.resolver.namesakes(file, name))]
        others = [one for one in dict.fromkeys(named) if one != own and one.symbol.kind == "function"]
        related = {one: why for one in others if (why := _relation(resolver, own, one, may_break=may_break))}
        for place, one in enumerate(islice(related, 4 * _MOST_RELATIVES if may_break else _MOST_RELATIVES)):
            rank, why = BROKEN_USE - 2 if may_break else OVERRIDE - 10 * place, f"{related[one]} {symbol.qualified}"
            yield from declaration(*one, rank, OVERRIDE - 10 * place, _RELATIVE_BODY, why)
        if may_break and not subject.is_test and resolver.written_name(*own) == name:
            unrelated = [one for one in others if one not in related and not is_test(one.file.path)]
            yield from _siblings_and_twins(subject, own, bases if edit is Edit.SIGNATURE else [], unrelated)


def _relation(resolver: Resolver, own: Declared, other: Declared, *, may_break: bool) -> str:
    """Returns how another function of the same name is tied to a changed one, or an empty string."""
    if resolver.written_name(*own) != own.symbol.name and not may_break:
        return ""  # every subtype has a constructor
    if resolver.overrides(other, own):
        return "overrides"
    if resolver.overrides(own, other):
        return (
            "is overridden by" if may_break or other.symbol.has_body or other.symbol.start < other.symbol.line else ""
        )
    return "also declares" if may_break and resolver.is_same(own, other) else ""


def _siblings_and_twins(
    subject: Subject, own: Declared, bases: list[Declared], namesakes: list[Declared]
) -> Iterator[Snippet]:
    """Yields a function's twins, and from a few more files the signature of another implementation of its bases."""
    shared = {one: base for one in namesakes for base in bases if subject.resolver.overrides(one, base)}
    twins = _twins(subject, own, namesakes)
    chosen = list(twins)
    for one in shared:
        if all(one.file is not other.file for other in chosen):
            chosen.append(one)
    for place, one in enumerate(chosen[: 2 * _MOST_RELATIVES]):
        rank, exact = ESSENTIAL + _MOST_RELATIVES - place, one in shared
        why = f"also implements {shared[one].symbol.qualified}" if exact else f"also declares {own.symbol.name}"
        if one in twins:
            yield from declaration(*one, rank, LEFTOVER, _RELATIVE_BODY, why, exact)
        else:
            yield signature(*one, rank, why)


def _twins(subject: Subject, own: Declared, namesakes: list[Declared]) -> list[Declared]:
    """Returns the namesakes that may need the same change: those of a rare name, or with the signature that it had."""
    old, new, symbol = subject.unit.file.old, subject.unit.file.new, own.symbol

    def words(file: SourceFile | None, symbols: Iterable[Symbol]) -> set[frozenset[str]]:
        return {frozenset(WORD.findall(header(file, one))) - {symbol.name} for one in symbols if file}

    before, after = (words(file, declared(file, symbol.qualified) if file else ()) for file in (old, new))

    def likeness(other: Declared) -> float:
        (theirs,) = words(other.file, [other.symbol])
        return max((overlap(ours, theirs) for ours in before - after if len(ours) > 2), default=0)

    is_rare = is_distinctive(symbol.name) and len(namesakes) <= _MOST_RELATIVES
    beside = [one for one in namesakes if folder_of(one.file.path) == folder_of(own.file.path)]
    is_rare_here = is_distinctive(symbol.name) and len(beside) <= _MOST_RELATIVES
    twins = [one for one in namesakes if is_rare or (is_rare_here and one in beside) or likeness(one) >= _ALIKE]
    return sorted(twins, key=lambda one: (one not in beside, -likeness(one)))[:_MOST_RELATIVES]
