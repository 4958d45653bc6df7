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
    WRAPPED,
    WRITER,
    Snippet,
    around_use,
    declaration,
    signature,
)
from clawsweep.context.subject import Subject
from clawsweep.repo.paths import folder_of
from clawsweep.repo.policy import is_test
from clawsweep.source.calls import Use
from clawsweep.source.index import WORD, SourceFile
from clawsweep.source.languages import language_of
from clawsweep.source.resolve import Definition, Usage, uses_on
from clawsweep.source.resolve.declarations import can_see, is_member, shared_folders
from clawsweep.source.resolve.declaring import declares_function
from clawsweep.source.resolve.guesses import is_common, is_distinctive, is_library_method, may_guess_in
from clawsweep.source.resolve.meanings import Declared, Unresolved, owner_name

_TEST_DISCOUNT = 20
_GUESSED_BODY_DISCOUNT = 22
_WHOLE_TYPE = _SHORT_BODY = 24
_WRAPPER = 3  # lines of a body
_NEAR, _PIECE, _REACH = 4, 20, 140  # lines
_MOST_OVERLOADS = 4
_MOST_CANDIDATES = 3
_MOST_IMPLEMENTATIONS = 2
_MOST_FIELDS = 4
_MOST_WRITERS = 3
_ASSIGNED = r"\b{}\s*(?:=(?![=>~])|[-+*/|&?]{{1,2}}=|\+\+|--)"


def declarations_of_used_names(subject: Subject) -> Iterator[Snippet]:
    """Yields the declarations of what the new lines call or mention, with the bodies of functions."""
    if file := subject.unit.file.new:
        discount = _discount(subject)
        for use in subject.used:
            definitions = _definitions(subject, file, use)
            if use.called and all(_is_alias(one) for one in definitions):
                yield from _likely_declarations(subject, file, use)
            for found in definitions:
                if use.called:
                    yield from _shown(found, use, CALLED, CALLED_BODY - discount)
                    yield from () if discount else _wrapped_functions(subject, found)
                    yield from _implementations(subject, found, CALLED_BODY - discount)
                elif found.exact or not discount:
                    yield from _shown(found, use, MENTIONED - discount, MENTIONED - 4 - discount)


def declarations_of_other_calls(subject: Subject) -> Iterator[Snippet]:
    """Yields the functions that the removed lines called, and those that the unit's unchanged lines call."""
    old, new = subject.unit.file.old, subject.unit.file.new
    if new is None or subject.is_test:
        return
    for use in subject.dropped:
        for found in _definitions(subject, old, use) if old else ():
            now = [found._replace(file=new, symbol=one) for one in declared(new, found.symbol.qualified)]
            for one in (now if found.file is old else [found])[:1] if found.exact else ():
                yield from _shown(one, use, MENTIONED, MENTIONED - 2)
    changed = subject.unit.added or [subject.unit.start]
    for use in subject.nearby:
        if (distance := min(abs(use.line - line) for line in changed)) <= _NEAR:
            for found in _definitions(subject, new, use):
                if found.exact and found.symbol.kind == "function":
                    yield from declaration(found.file, found.symbol, NEARBY - distance, NEARBY - distance, _SHORT_BODY)


def rest_of_a_long_function(subject: Subject) -> Iterator[Snippet]:
    """Yields what a unit leaves out of the function that it changes, the parts nearest to the change first."""
    unit, file = subject.unit, subject.unit.file.new
    changed = [row.position for row in unit.rows if row.changed]
    if file and changed and not (unit.file.audited or subject.is_test):
        for symbol in [one for one in file.enclosing(changed[0]) if one.kind == "function"][:1]:
            for start in range(symbol.line, symbol.end + 1, _PIECE):
                if (distance := max(changed[0] - start - _PIECE, start - changed[-1], 0)) < _REACH:
                    yield Snippet(CALLED_BODY - distance // 8, file, start, min(start + _PIECE - 1, symbol.end))


def enclosing_and_imports(subject: Subject) -> Iterator[Snippet]:
    """Yields the first lines of the symbols around the unit, and the imports of the names on its new lines."""
    unit, file = subject.unit, subject.unit.file.new
    if not file or not file.language:
        return
    for symbol in file.enclosing(unit.start)[-3:]:
        yield Snippet(ENCLOSING - _discount(subject), file, symbol.line, min(symbol.header_end, symbol.line + 2))
    words = {word for line in unit.added for word in WORD.findall(file.lines[line - 1])}
    for entry in file.outline.imports:
        bound = (
            {one.local for one in file.rules.bindings(entry.text)} if file.rules else set(WORD.findall(entry.text)[1:])
        )
        if used := words & bound:
            lines = [
                at for at in range(entry.start, entry.end + 1) if used.intersection(WORD.findall(file.lines[at - 1]))
            ]
            yield from (Snippet(IMPORT - _discount(subject), file, at, at) for at in lines or [entry.start])


def field_writers(subject: Subject) -> Iterator[Snippet]:
    """Yields the other places that assign a field which the new lines read."""
    file = subject.unit.file.new
    if not file or subject.is_test or subject.unit.file.audited:
        return
    read = (use for use in subject.used if not use.called and not _assigns(use.name, file.lines[use.line - 1]))
    found = (one for use in read for one in subject.resolver.definitions(file, use) if one.exact)
    fields = dict.fromkeys(one for one in found if one.symbol.kind == "value" and is_member(Declared(*one[:2])))
    for field in islice((one for one in fields if not one.symbol.name.isupper()), _MOST_FIELDS):
        others = (one for one in _writers(subject, field) if one.file is not file or one.line not in subject.unit.shown)
        for place, usage in enumerate(islice(others, _MOST_WRITERS)):
            yield from around_use(usage.file, usage.line, WRITER - 6 * place, f"sets {field.symbol.name}", exact=True)


def _likely_declarations(subject: Subject, file: SourceFile, use: Use) -> Iterator[Snippet]:
    """Yields the few lines that read like the declaration of a called name which the resolver traced to no function.

    The function may have been passed on in a variable, or stand in code that its grammar cannot parse.
    """
    name = use.name
    if is_common(name) or not is_distinctive(name) or subject.unit.file.audited:
        return
    if is_library_method(file, use) or (meaning := subject.resolver.meaning(file, use)) is Unresolved.LIBRARY:
        return
    hits = [
        hit
        for hit in subject.index.mentions([name])[name]
        if declares_function(name, hit.text)
        and can_see(file.language, language_of(hit.path))
        and may_guess_in(file, hit.path)
    ]
    for hit in hits if len(hits) <= (1 if meaning is Unresolved.LOCAL else _MOST_CANDIDATES) else ():
        if home := subject.index.file(hit.path):
            symbols = [one for one in home.enclosing(hit.line) if (one.name, one.line) == (name, hit.line)]
            if not symbols:
                yield Snippet(CALLED - GUESS_DISCOUNT, home, hit.line, hit.line + 4, f"declares {name}", exact=False)
            elif home is file or not subject.resolver.declarations.is_private(Declared(home, symbols[0])):
                yield from _shown(Definition(home, symbols[0], exact=False), use, CALLED, CALLED_BODY)


def _is_alias(found: Definition) -> bool:
    """Says whether a value only passes on another of its name, as in `exports.save = save`."""
    file, symbol, _ = found
    return symbol.kind == "value" and WORD.findall(file.raw_lines(symbol.line, symbol.line)).count(symbol.name) > 1


def _wrapped_functions(subject: Subject, found: Definition) -> Iterator[Snippet]:
    """Yields what a function of a line or two calls, since its own body then says little."""
    file, symbol, exact = found
    if exact and symbol.kind == "function" and symbol.end - symbol.header_end <= _WRAPPER:
        for use in uses_on(file, range(symbol.header_end + 1, symbol.end + 1)):
            if use.called and (not use.qualifier or (file.rules and use.qualifier in file.rules.selves)):
                # Only its own file is tried, which takes no search.
                for _, inner in subject.resolver.declarations.in_file(file, use.name)[:1]:
                    if inner.kind == "function" and owner_name(inner) in ("", owner_name(symbol)):
                        yield from declaration(file, inner, WRAPPED, WRAPPED)


def _implementations(subject: Subject, found: Definition, rank: int) -> Iterator[Snippet]:
    """Yields what runs when a method without a body is called, if the product has only one or two of them."""
    announced, resolver = Declared(found.file, found.symbol), subject.resolver
    rules, name = found.file.rules, found.symbol.name
    if not (found.exact and rules and found.symbol.kind == "function" and is_member(announced)):
        return
    if found.symbol.has_body or is_common(name) or subject.unit.file.audited:
        return
    methods = [one for one in resolver.namesakes(found.file, name) if is_member(one) and not is_test(one.file.path)]
    methods = [one for one in methods if one.symbol.kind == "function" and one.symbol.has_body]
    stated = [one for one in methods if resolver.overrides(one, announced)]
    chosen = stated or [
        one for one in methods if rules.structural and folder_of(one.file.path) == folder_of(found.file.path)
    ]
    for one in chosen if len(chosen) <= _MOST_IMPLEMENTATIONS else ():
        why = f"implements {found.symbol.qualified}"
        yield from declaration(*one, rank, rank - _GUESSED_BODY_DISCOUNT, _SHORT_BODY, why, exact=bool(stated))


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
    defined = [one for one in found if one.symbol.kind != "function" or one.symbol.has_body]
    if defined and file.rules and file.rules.has_prototypes:
        # Of the versions for several platforms, those beside the caller are the ones that it is built with.
        nearness = {one: shared_folders(folder_of(file.path), one.file.path) for one in defined}
        found = [one for one in defined if one.symbol.kind != "function" or nearness[one] == max(nearness.values())]
    # Signatures are short, and must not crowd out the implementation that follows them.
    signatures = [one for one in found if one not in defined]
    return [*signatures[: 2 * _MOST_OVERLOADS], *[one for one in found if one in defined][:_MOST_OVERLOADS]]


def _shown(found: Definition, use: Use, rank: int, body_rank: int) -> Iterator[Snippet]:
    file, symbol, exact = found
    if not exact:
        return declaration(
            file,
            symbol,
            rank - GUESS_DISCOUNT,
            body_rank - _GUESSED_BODY_DISCOUNT,
            _WHOLE_TYPE,
            f"declares {use.name}",
            exact,
        )
    if symbol.kind == "function":
        return declaration(file, symbol, rank, body_rank)
    if symbol.end - symbol.line >= _WHOLE_TYPE and symbol.kind == "type":  # its members are shown where they are used
        return iter([signature(file, symbol, rank if use.called else NEARBY)])
    return declaration(file, symbol, rank, min(body_rank, MENTIONED), _WHOLE_TYPE)


def _discount(subject: Subject) -> int:
    return _TEST_DISCOUNT if subject.is_test else 0
