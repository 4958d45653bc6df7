"""Sources of context for what depends on a unit: its uses, its callers and its tests."""

import re
from collections.abc import Iterator
from itertools import chain, islice, zip_longest

from clawsweep.changes.changed_symbols import Edit, Touched
from clawsweep.context.named_uses import uses_by_name
from clawsweep.context.snippets import (
    BROKEN_USE,
    CALL_LINE,
    CALLER,
    ESSENTIAL,
    FIRST_CALLER,
    GUESS_DISCOUNT,
    TEST,
    Snippet,
    around_use,
    signature,
)
from clawsweep.context.subject import Subject
from clawsweep.repo.paths import stem_of
from clawsweep.repo.policy import is_test
from clawsweep.source.call_rules import Binding
from clawsweep.source.index import SourceFile
from clawsweep.source.resolve import Resolver, Usage
from clawsweep.source.resolve.declarations import is_member
from clawsweep.source.resolve.guesses import is_distinctive, is_library_method
from clawsweep.source.resolve.meanings import Declared, Unresolved

_MOST_BROKEN_USES = 40
_MOST_USES_OF_A_VALUE = 6
_MOST_GUESSED_USES = 6
_MOST_BROKEN_TESTS = 8  # a test that is left behind fails by itself
_MOST_CALLERS = 2
_MOST_CALL_LINES = 6  # of further callers, which are looked for only where few files name the function
_FEW_FILES = 6
_MOST_FILES_FOR_A_CALLER = 10
_EXPORT = re.compile(r"\s*(export|pub)\b")


def uses_that_may_break(subject: Subject) -> Iterator[Snippet]:
    """Yields the uses of each symbol that the unit removes or gives another signature."""
    for file, symbol, edit in subject.touched:
        if edit not in (Edit.REMOVED, Edit.SIGNATURE):
            continue
        resolver = Resolver(subject.index, [file]) if edit is Edit.REMOVED else subject.resolver
        is_mild = edit is Edit.SIGNATURE and symbol.kind != "function"
        most, top = (_MOST_USES_OF_A_VALUE, CALLER) if is_mild else (_MOST_BROKEN_USES, BROKEN_USE)
        paths = resolver.possible_users(file, symbol, most=most // 2 + 2)
        found = (resolver.uses_in(path, file, symbol) for path in paths)
        by_file = [_unseen(subject, uses, imports=edit is Edit.REMOVED, exports=True) for uses in found]
        usages = [one for one in chain.from_iterable(zip_longest(*by_file)) if one]  # files take turns
        usages.sort(key=lambda one: is_test(one.file.path))
        exact = [one for one in usages if one.exact]
        most = min(most, sum(not is_test(one.file.path) for one in exact) + _MOST_BROKEN_TESTS)
        name = resolver.written_name(file, symbol)
        for place, one in enumerate([*exact[:most], *[one for one in usages if not one.exact][:_MOST_GUESSED_USES]]):
            whole = CALLER - 10 * place if place < 2 and not is_test(one.file.path) else 0
            rank = top - min(place, 25)
            yield from around_use(one.file, one.line, rank, f"uses {name}, {edit.value}", exact=one.exact, whole=whole)
            # A method that hands on to the one it overrides will probably need the same parameters.
            if one.exact and (caller := one.file.symbol_at(one.line)) and caller.name == symbol.name:
                yield signature(one.file, caller, rank)
        if len(exact) > most and not is_mild:
            subject.unit.notes.append(f"{name} has at least {len(exact) - most} more uses than are shown.")


def callers_and_tests(subject: Subject) -> Iterator[Snippet]:
    """Yields a few callers of each function that the unit adds or whose body it changes, and a test that calls it."""
    for touched in subject.touched:
        file, symbol, edit = touched
        if (edit, symbol.kind) not in ((Edit.BODY, "function"), (Edit.BODY, "value"), (Edit.NEW, "function")):
            continue
        name = subject.resolver.written_name(file, symbol)
        paths = subject.resolver.possible_users(file, symbol, most=_MOST_FILES_FOR_A_CALLER)
        product = [path for path in paths if not is_test(path)]
        most = _MOST_CALLERS if len(product) > _FEW_FILES else _MOST_CALLERS + _MOST_CALL_LINES
        most = 1 if edit is Edit.NEW else most  # a new function's callers are mostly part of the change
        callers = _first_users(subject, touched, product, most) or _unplaced_calls(subject, touched, product)
        for one in callers[_MOST_CALLERS:]:
            yield Snippet(CALL_LINE, one.file, one.line, one.line, f"uses {name}", one.line, one.exact)
        for place, one in enumerate(callers[:_MOST_CALLERS]):
            rank = CALLER - 12 * place
            yield from around_use(
                one.file, one.line, rank if place else FIRST_CALLER, f"uses {name}", exact=one.exact, whole=rank
            )
        tests = [] if callers and edit is Edit.NEW else [path for path in paths if is_test(path)]
        for one in _first_users(subject, touched, tests, 1):
            rank = TEST if callers else FIRST_CALLER
            yield from around_use(
                one.file, one.line, rank, f"tests {name}", exact=one.exact, whole=0 if callers else TEST
            )


def importers_of_a_moved_file(subject: Subject) -> Iterator[Snippet]:
    """Yields the imports that still name a file which the change deletes or renames."""
    old, new = subject.unit.file.old, subject.unit.file.new
    if old is None or (new and new.path == old.path):
        return
    stem = stem_of(old.path)
    hits = [
        hit
        for hit in subject.index.mentions([stem])[stem]
        if re.search(r"import|from|require|include|\b(use|mod) ", hit.text)
    ]
    for hit in hits[:30]:
        user = subject.index.file(hit.path)
        for entry in user.outline.imports if user else ():
            if user and entry.start <= hit.line <= entry.end:
                bindings = list(user.rules.bindings(entry.text)) if user.rules else []
                exact = any(_names_file(subject, user, one, old) for one in bindings)
                if exact or not (any(one.module for one in bindings) or (new and stem_of(new.path) == stem)):
                    yield Snippet(ESSENTIAL + 1, user, hit.line, hit.line, f"still imports {stem}", exact=exact)


def uses_in_other_languages(subject: Subject) -> Iterator[Snippet]:
    """Yields the lines that name a changed table, column, resource, message field or shell function."""
    for place, (hit, name, is_gone) in enumerate(uses_by_name(subject.unit, subject.index)):
        if file := subject.index.file(hit.path):
            rank = (BROKEN_USE if is_gone else CALLER) + GUESS_DISCOUNT - min(place, 19)
            yield from around_use(
                file, hit.line, rank, f"names {name}" + f", {Edit.REMOVED.value}" * is_gone, exact=False
            )


def _names_file(subject: Subject, user: SourceFile, binding: Binding, old: SourceFile) -> bool:
    modules = Resolver(subject.index, [old]).declarations.modules_of(user)
    if not modules or not binding.module or not (module := modules.locate(user.path, binding.module)):
        return False
    child = modules.child(module, binding.path[0]) if binding.path else None
    return (old.path,) in (module.files, child and child.files)


def _first_users(subject: Subject, touched: Touched, paths: list[str], most: int) -> list[Usage]:
    """Returns one use from each of the first few functions that have any, reading no more files than needed."""
    guessed: list[Usage] = []
    further: list[Usage] = []  # other files come before a third function of one file

    def exact_uses() -> Iterator[Usage]:
        for path in paths:
            usages = _unseen(subject, subject.resolver.uses_in(path, touched.file, touched.symbol), imports=False)
            guessed.extend(one for one in usages if not one.exact)
            calls_first = sorted((one for one in usages if one.exact), key=lambda one: not one.use.called)
            by_function = list({one.file.symbol_at(one.line): one for one in reversed(calls_first)}.values())[::-1]
            further.extend(by_function[2:])
            yield from by_function[:2]
        yield from further

    return list(islice(exact_uses(), most)) or guessed[: min(most, 2)]


def _unplaced_calls(subject: Subject, touched: Touched, paths: list[str]) -> list[Usage]:
    """Returns, as a guess, a call of a changed method's distinctive name on a receiver that nothing identifies."""
    file, symbol, edit = touched
    resolver = subject.resolver
    if not (edit is Edit.BODY and is_member(Declared(file, symbol)) and is_distinctive(symbol.name)):
        return []
    calls = [
        Usage(user, use.line, exact=False, use=use)
        for user in filter(None, map(subject.index.file, paths))
        for use in resolver.written_uses(user, file, symbol)
        if use.called and use.qualifier and resolver.meaning(user, use) is Unresolved.UNKNOWN
        if not (is_library_method(user, use) or resolver.definitions(user, use))
    ]
    return _unseen(subject, calls, imports=False)[:1]


def _unseen(subject: Subject, usages: list[Usage], *, imports: bool, exports: bool = False) -> list[Usage]:
    """Returns the uses outside the unit. Lines that the change left come first, as they may have been forgotten."""
    change = subject.unit.file
    kept = [one for one in usages if imports or one.line not in one.file.import_lines or (exports and _is_export(one))]
    kept = [one for one in kept if one.file is not change.new or one.line not in subject.unit.shown]
    return sorted(
        kept, key=lambda one: (one.file is change.new and one.line in change.added, one.line in one.file.import_lines)
    )


def _is_export(usage: Usage) -> bool:
    """Says whether an import passes the name on, which makes it part of what a package offers."""
    entries = (entry for entry in usage.file.outline.imports if entry.start <= usage.line <= entry.end)
    return stem_of(usage.file.path) == "__init__" or any(_EXPORT.match(entry.text) for entry in entries)
