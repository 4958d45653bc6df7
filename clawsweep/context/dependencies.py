"""Sources of context for what a unit depends on: declarations, imports, and the writers of the fields that it reads."""

import re
from collections.abc import Iterator
from itertools import islice

from clawsweep.changes.changed_symbols import declared
from clawsweep.context.snippets import (
    CALLED,
    CALLED_BODY,
    ENCLOSING,
    GUESS_DISCOUNT,
    IMPORT,
    MENTIONED,
    NEARBY,
    WRITER,
    Snippet,
    around_use,
    declaration,
)
from clawsweep.context.subject import Subject
from clawsweep.repo.policy import is_test
from clawsweep.source.calls import Use
from clawsweep.source.index import WORD, SourceFile
from clawsweep.source.resolve import Definition, Usage
from clawsweep.source.resolve.declarations import is_member
from clawsweep.source.resolve.guesses import is_common
from clawsweep.source.resolve.meanings import Declared
from clawsweep.source.resolve.types import has_body

_TEST_DISCOUNT = 20
_WHOLE_TYPE = 24
_MOST_OVERLOADS = 4
_MOST_FIELDS = 4
_MOST_WRITERS = 3
_ASSIGNED = r"\b{}\s*(?:=(?![=>~])|[-+*/|&?]{{1,2}}=|\+\+|--)"


def declarations_of_used_names(subject: Subject) -> Iterator[Snippet]:
    """Yields the declarations of what the new lines call or mention, with the bodies of functions."""
    if file := subject.unit.file.new:
        discount = _discount(file)
        for use in subject.used:
            for found in _definitions(subject, file, use):
                if use.called:
                    yield from _shown(found, use, CALLED, CALLED_BODY - discount)
                elif found.exact or not discount:
                    yield from _shown(found, use, MENTIONED - discount, MENTIONED - 4 - discount)


def declarations_of_other_calls(subject: Subject) -> Iterator[Snippet]:
    """Yields the functions that the removed lines called, and those that the unit's unchanged lines call."""
    old, new = subject.unit.file.old, subject.unit.file.new
    if new is None or is_test(new.path):
        return
    for use in subject.dropped:
        for found in _definitions(subject, old, use) if old else ():
            now = [found._replace(file=new, symbol=one) for one in declared(new, found.symbol.qualified)]
            for one in (now if found.file is old else [found])[:1] if found.exact else ():
                yield from _shown(one, use, MENTIONED, MENTIONED - 2)
    changed = subject.unit.added or [subject.unit.start]
    for use in subject.nearby:
        if (distance := min(abs(use.line - line) for line in changed)) <= 8:
            for found in _definitions(subject, new, use):
                if found.exact and found.symbol.kind == "function":
                    yield from _shown(found, use, NEARBY - distance, NEARBY - distance)


def enclosing_and_imports(subject: Subject) -> Iterator[Snippet]:
    """Yields the first lines of the symbols around the unit, and the imports of the names on its new lines."""
    unit, file = subject.unit, subject.unit.file.new
    if not file or not file.language:
        return
    for symbol in file.enclosing(unit.start)[-3:]:
        yield Snippet(ENCLOSING - _discount(file), file, symbol.line, min(symbol.header_end, symbol.line + 2))
    words = {word for line in unit.added for word in WORD.findall(file.lines[line - 1])}
    for entry in file.outline.imports:
        bound = (
            {one.local for one in file.rules.bindings(entry.text)} if file.rules else set(WORD.findall(entry.text)[1:])
        )
        if used := words & bound:
            lines = [
                at for at in range(entry.start, entry.end + 1) if used.intersection(WORD.findall(file.lines[at - 1]))
            ]
            yield from (Snippet(IMPORT - _discount(file), file, at, at) for at in lines or [entry.start])


def field_writers(subject: Subject) -> Iterator[Snippet]:
    """Yields the other places that assign a field which the new lines read."""
    file = subject.unit.file.new
    if not file or is_test(file.path) or subject.unit.file.audited:
        return
    read = (use for use in subject.used if not use.called and not _assigns(use.name, file.lines[use.line - 1]))
    found = (one for use in read for one in subject.resolver.definitions(file, use) if one.exact)
    fields = dict.fromkeys(one for one in found if one.symbol.kind == "value" and is_member(Declared(*one[:2])))
    for field in islice((one for one in fields if not one.symbol.name.isupper()), _MOST_FIELDS):
        others = (one for one in _writers(subject, field) if one.file is not file or one.line not in subject.unit.shown)
        for place, usage in enumerate(islice(others, _MOST_WRITERS)):
            yield from around_use(usage.file, usage.line, WRITER - 6 * place, f"sets {field.symbol.name}", exact=True)


def _writers(subject: Subject, field: Definition) -> Iterator[Usage]:
    name = field.symbol.name
    hits = [] if is_common(name) else subject.index.mentions([name])[name]
    writing = [hit.path for hit in hits if not is_test(hit.path) and _assigns(name, hit.text)]
    for path in subject.resolver.declarations.near(field.file, {field.file.path: None} | dict.fromkeys(writing))[:6]:
        user = subject.index.file(path)
        for use in subject.resolver.written_uses(user, field.file, field.symbol) if user else ():
            if (
                user
                and _assigns(name, user.raw_lines(use.line, use.line))
                and field in subject.resolver.definitions(user, use)
            ):
                yield Usage(user, use.line, exact=True, use=use)


def _assigns(name: str, line: str) -> bool:
    return bool(re.search(_ASSIGNED.format(re.escape(name.lstrip("@"))), line))


def _definitions(subject: Subject, file: SourceFile, use: Use) -> list[Definition]:
    """Returns what a use means, without the prototypes of a function whose definition is there."""
    found = [one for one in subject.resolver.definitions(file, use) if one.symbol.kind != "block"]
    defined = [one for one in found if one.symbol.kind != "function" or has_body(Declared(one.file, one.symbol))]
    return (defined if defined and file.rules and file.rules.has_prototypes else found)[:_MOST_OVERLOADS]


def _shown(found: Definition, use: Use, rank: int, body_rank: int) -> Iterator[Snippet]:
    file, symbol, exact = found
    if not exact:
        return declaration(
            file, symbol, rank - GUESS_DISCOUNT, body_rank - 30, _WHOLE_TYPE, f"declares {use.name}", exact
        )
    if symbol.kind == "function":
        return declaration(file, symbol, rank, body_rank)
    if symbol.end - symbol.line >= _WHOLE_TYPE and symbol.kind == "type":  # its members are shown where they are used
        return iter(
            [Snippet(rank if use.called else NEARBY, file, symbol.line, min(symbol.header_end, symbol.line + 12))]
        )
    return declaration(file, symbol, rank, min(body_rank, MENTIONED), _WHOLE_TYPE)


def _discount(file: SourceFile) -> int:
    return _TEST_DISCOUNT if is_test(file.path) else 0
