"""The code outside a unit that a reviewer of it would look up, ranked by how much it is needed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from clawsweep.changes.changed_symbols import (
    COMMENT,
    Edit,
    Reference,
    Touched,
    is_distinctive,
    references,
    touched_symbols,
)
from clawsweep.changes.units import Unit
from clawsweep.context.resolve import Resolver, imported_words, in_own_file
from clawsweep.context.uses import find_prose, find_uses, is_import
from clawsweep.repo.grep import Hit
from clawsweep.repo.paths import stem_of
from clawsweep.repo.policy import is_test
from clawsweep.source.declaring import declaration_odds
from clawsweep.source.index import WORD, Index, SourceFile
from clawsweep.source.outline import Symbol

# Ranks. From ESSENTIAL up, a snippet is shown even when the packet's usual share for context is spent.
BROKEN_USE = 100
CALLED = 90
ESSENTIAL = 80
ENCLOSING = 76
IMPORT = 74
CALLER = 70
CALLED_BODY = 66
MENTIONED = 60
TEST = 56
SIBLING = 52
LEFTOVER = 48
NEARBY = 40

_MOST_BROKEN_USES = 40
_MOST_CALLERS = 4
_WHOLE_BODY = 40
_DOC_LINES = 6


class Snippet(NamedTuple):
    rank: int
    file: SourceFile
    start: int
    end: int
    why: str
    line: int = 0  # for a use: the snippet is trimmed to the function around this line


@dataclass(eq=False)
class UnitWithContext(Unit):
    context: list[Snippet] = field(default_factory=list)


class _Subjects(NamedTuple):
    touched: list[Touched]
    used: list[Reference]
    dropped: list[Reference]  # on removed lines only
    vanished: list[str]  # distinctive words that the file no longer holds at all


def with_context(bare: Sequence[Unit], index: Index) -> list[UnitWithContext]:
    """Each unit with its context, which depends on no other unit, so that its cache key does not either."""
    units = [UnitWithContext(unit.file, unit.rows, list(unit.notes)) for unit in bare]
    subjects = [_subjects(unit) for unit in units]
    names: set[str] = set()
    for unit, about in zip(units, subjects, strict=True):
        names.update(about.vanished, (touched.name for touched in about.touched))
        if file := unit.file.new:
            names.update(each.name for each in (*about.used, *about.dropped) if not in_own_file(file, each))
    index.mentions(names)
    resolver = Resolver(index)
    for unit, about in zip(units, subjects, strict=True):
        found = [*_outward(unit, about, resolver), *_leftovers(unit, about.vanished, index)]
        for touched in about.touched:
            found += _inward(unit, touched, index)
        unit.context = [
            snippet
            for snippet in found
            if snippet.file is not unit.file.new or not unit.shown.issuperset(range(snippet.start, snippet.end + 1))
        ]
    return units


def declaration(file: SourceFile, symbol: Symbol, rank: int, body_rank: int, most: int = _WHOLE_BODY) -> list[Snippet]:
    """Its signature, and at a rank of its own the comment and body, or how the body starts."""
    why = f"declares {symbol.name}"
    last = symbol.end if symbol.end - symbol.line < most else symbol.header_end + most // 3
    return [
        Snippet(rank, file, symbol.line, min(symbol.header_end, symbol.line + 12), why),
        Snippet(body_rank, file, max(symbol.start, symbol.line - _DOC_LINES), min(last, symbol.end), why),
    ]


def use(index: Index, hit: Hit, rank: int, why: str, before: int, after: int) -> Iterator[Snippet]:
    if file := index.file(hit.path):
        yield Snippet(rank, file, max(hit.line - before, 1), hit.line + after, why, hit.line)


def _subjects(unit: Unit) -> _Subjects:
    old, new = unit.file.old, unit.file.new
    gone = [old.lines[line - 1] for line in unit.removed] if old else []
    vanished = {
        word
        for line in gone
        if not COMMENT.match(line)
        for word in WORD.findall(line)
        if len(word) >= 8 and is_distinctive(word)
    }
    vanished = {word for word in vanished if new and word not in _words(new)}
    if old and (new is None or unit.file.renamed_from) and (stem := stem_of(old.path)) != (new and stem_of(new.path)):
        vanished.add(stem)
    touched = (
        []
        if unit.file.audited or unit.file.only_adds_tests
        else [each for each in touched_symbols(unit) if _has_users(unit, each)]
    )
    vanished -= {each.name for each in touched}
    if not new or not new.language:
        return _Subjects(touched, [], [], sorted(vanished)[:20])
    declared_here = {symbol.name for line in unit.shown for symbol in new.enclosing(line) if symbol.line == line}
    used = [
        each for each in _worth_finding(new, (new.lines[n - 1] for n in unit.added)) if each.name not in declared_here
    ]
    known = declared_here | {each.name for each in used}
    dropped = [
        each for each in references(gone) if each.called and each.name not in known and is_distinctive(each.name)
    ]
    return _Subjects(touched, used, dropped, sorted(vanished - {each.name for each in dropped})[:20])


def _has_users(unit: Unit, touched: Touched) -> bool:
    return touched.edit in (Edit.REMOVED, Edit.SIGNATURE) or not (is_test(unit.file.path) or touched.symbol.local)


def _worth_finding(file: SourceFile, lines: Iterable[str]) -> Iterator[Reference]:
    """Calls, types, constants, members and imported names; any other word is a local variable."""
    for each in references(lines):
        declared = each.receiver or each.name in imported_words(file) or each.name.endswith("_t")
        if (
            each.called
            or each.name[0].isupper()
            or (is_distinctive(each.name) and (declared or in_own_file(file, each)))
        ):
            yield each


def _outward(unit: Unit, about: _Subjects, resolver: Resolver) -> Iterator[Snippet]:
    """What the unit's own lines depend on."""
    file = unit.file.new
    if not file or not file.language:
        return
    discount = 20 if is_test(file.path) else 0
    for reference in about.used:
        rank, body_rank = (CALLED, CALLED_BODY) if reference.called else (MENTIONED, MENTIONED - 6)
        for home, symbol in resolver.declarations(file, reference):
            most = _WHOLE_BODY if symbol.kind == "function" else _WHOLE_BODY // 2
            yield from declaration(
                home, symbol, rank if reference.called else rank - discount, body_rank - discount, most
            )
    for reference in about.dropped:
        for home, symbol in resolver.declarations(file, reference):
            yield from declaration(home, symbol, MENTIONED - discount, MENTIONED - 2 - discount)
    for reference in references(file.lines[line - 1] for line in sorted(unit.shown.difference(unit.added))):
        if reference.called or is_distinctive(reference.name):
            for symbol in in_own_file(file, reference)[:1]:
                if symbol.line not in unit.file.added:
                    yield from declaration(file, symbol, NEARBY - discount, NEARBY - 5 - discount)
    words = {word for line in unit.added for word in WORD.findall(file.lines[line - 1]) if len(word) > 1}
    for entry in (each for each in file.outline.imports if file.symbol_at(each.start) is None):
        for line in range(entry.start, entry.end + 1):
            if words.intersection(WORD.findall(file.lines[line - 1])[-6:]) - {"import", "from", "as", "use", "type"}:
                yield Snippet(IMPORT - discount, file, line, line, "imports")
    for symbol in file.enclosing(unit.start)[-3:]:
        if symbol.line not in unit.shown:
            yield Snippet(ENCLOSING - discount, file, symbol.line, min(symbol.header_end, symbol.line + 2), "encloses")


def _inward(unit: Unit, touched: Touched, index: Index) -> Iterator[Snippet]:
    """What depends on a symbol that the unit changes."""
    path = unit.file.path
    hits = [hit for hit in find_uses(index, touched, path) if hit.path != path or hit.line not in unit.shown]
    # Lines that the change rewrote are under review themselves; the ones that it left may have been forgotten.
    hits.sort(key=lambda hit: hit.path == path and hit.line in unit.file.added)
    if touched.edit in (Edit.REMOVED, Edit.SIGNATURE):
        why = f"uses {touched.name}, {touched.edit.value}"
        if touched.edit is Edit.SIGNATURE:
            hits = [hit for hit in hits if not is_import(hit)]
        most = 6 if touched.symbol.kind == "value" and touched.edit is Edit.SIGNATURE else _MOST_BROKEN_USES
        top = BROKEN_USE if most == _MOST_BROKEN_USES else ESSENTIAL + 1
        for place, hit in enumerate(hits[:most]):
            yield from use(index, hit, top - place, why, 2, 2)
            if touched.symbol.kind == "function" and declaration_odds(touched.name, hit.text) == 2:
                yield from use(index, hit, CALLER - place, why, 0, _WHOLE_BODY // 2)  # a twin that must keep in step
        if is_distinctive(touched.name):
            for hit in find_prose(index, touched.name)[:3]:
                yield from use(index, hit, CALLER, f"still names {touched.name}", 1, 1)
        if len(hits) > most:
            unit.notes.append(f"{touched.name} has {len(hits) - most} more possible uses than are shown.")
        return
    siblings = [hit for hit in hits if declaration_odds(touched.name, hit.text) == 2]
    hits = [hit for hit in hits if hit not in siblings and not is_import(hit)]
    top = CALLER if touched.edit is Edit.BODY and touched.symbol.kind == "function" else LEFTOVER
    for place, hit in enumerate([hit for hit in hits if not is_test(hit.path)][:_MOST_CALLERS]):
        yield from use(index, hit, top - 7 * place, f"uses {touched.name}", 4, 6)
    if touched.symbol.kind == "function":
        for hit in [hit for hit in hits if is_test(hit.path)][:1]:
            yield from use(index, hit, min(TEST, top), f"tests {touched.name}", 6, 8)
        for hit in siblings[:2] if touched.owner and touched.name == touched.symbol.name else []:
            yield from use(index, hit, SIBLING, f"also declares {touched.name}", 1, 12)


def _leftovers(unit: Unit, words: list[str], index: Index) -> Iterator[Snippet]:
    """A key, parameter or module name that left this file and lingers in a few other places."""
    for word, hits in index.mentions(words).items():
        moved = unit.file.old is not None and word == stem_of(unit.file.old.path)
        hits = [hit for hit in hits if is_import(hit)] if moved else hits if len(hits) <= 8 else []
        for place, hit in enumerate(hits[: 8 if moved else 3]):
            yield from use(index, hit, (ESSENTIAL if moved else LEFTOVER) - place, f"still names {word}", 2, 2)


@lru_cache(maxsize=4)
def _words(file: SourceFile) -> frozenset[str]:
    return frozenset(WORD.findall(file.text))
