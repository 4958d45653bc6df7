"""Sources of context for a member that a change adds to a type: the code that knows only the older members."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from clawsweep.changes.changed_symbols import Edit, declared, header
from clawsweep.context.snippets import ESSENTIAL, Snippet, around_use
from clawsweep.context.subject import Subject
from clawsweep.repo.policy import is_test
from clawsweep.source.index import WORD, SourceFile
from clawsweep.source.outline import Symbol
from clawsweep.source.resolve import uses_on
from clawsweep.source.resolve.declarations import is_member
from clawsweep.source.resolve.meanings import Declared, Found, Unresolved, owner_name

_MOST_MEMBERS = 3  # of one unit
_MOST_FILES = 12
_MOST_PLACES = 3
_MOST_WRITTEN = 200  # names that are resolved in one file
_LONGEST_LIST = 14  # lines that are shown


def implementations_that_lack_a_method(subject: Subject) -> Iterator[Snippet]:
    """Yields the types that implement an interface's older method, and not the one that the unit adds to it."""
    resolver = subject.resolver
    for new, older in _new_members(subject, "function"):
        file, symbol = new
        is_written = any(one.has_body for one in declared(file, symbol.qualified))
        if not is_member(new) or (is_written and "abstract" not in file.raw_lines(symbol.start, symbol.line)):
            continue
        sibling, is_structural = Declared(file, older[0]), bool(file.rules and file.rules.structural)
        lacking = (
            (one, owner, exact)
            for one in resolver.namesakes(file, older[0].name)
            if (owner := resolver.owner(one)) and owner != resolver.owner(new)
            if (exact := resolver.overrides(one, sibling)) or is_structural or owner_name(symbol) in one.file.text
            if exact or all(resolver.member(owner, other.name) for other in older[:_MOST_MEMBERS])
            if not _has_own(subject, owner, new)
        )
        for place, (one, owner, exact) in enumerate(islice(lacking, 2 * _MOST_PLACES)):
            why = f"has {sibling.symbol.qualified}, and not the new {symbol.name}"
            for home, shown in (owner, one):
                yield Snippet(ESSENTIAL + _MOST_PLACES - place, home, shown.line, shown.line, why, exact=exact)


def lists_that_lack_a_value(subject: Subject) -> Iterator[Snippet]:
    """Yields the code that names most of the older cases or fields and not the new one, such as a switch or a copy."""
    for new, older in _new_members(subject, "value"):
        clue = owner_name(new.symbol) or older[0].name
        paths = {hit.path: None for hit in subject.index.mentions([clue])[clue] if not is_test(hit.path)}
        users = filter(None, map(subject.index.file, subject.resolver.declarations.near(new.file, paths)[:_MOST_FILES]))
        lists = ((user, lines) for user in users for lines in _lists_in(subject, user, new, older))
        for place, (user, lines) in enumerate(islice(lists, _MOST_PLACES)):
            why, end = f"names those beside the new {new.symbol.name}", min(lines[-1] + 1, lines[0] + _LONGEST_LIST)
            yield Snippet(ESSENTIAL + 1 - 5 * place, user, max(lines[0] - 1, 1), end, why, lines[0], exact=False)


def calls_that_lack_a_field(subject: Subject) -> Iterator[Snippet]:
    """Yields the calls that make a record, such as a dataclass, which gains a field without a default."""
    resolver = subject.resolver
    for new, _ in _new_members(subject, "value"):
        file, symbol = new
        constructor = file.rules.constructor if file.rules else ""
        if not (constructor and (owner := resolver.owner(new))) or "=" in header(file, symbol):
            continue
        if not declared(file, f"{owner.symbol.qualified}.{constructor}"):
            paths = resolver.possible_users(*owner, most=_MOST_FILES)
            uses = (one for path in paths for one in resolver.uses_in(path, *owner))
            calls = (one for one in uses if one.exact and one.use.called and not _names(one.file, one.line, symbol))
            for place, one in enumerate(islice(calls, _MOST_PLACES)):
                why = f"makes {owner.symbol.name}, which gains {symbol.name}"
                yield from around_use(one.file, one.line, ESSENTIAL + 1 - 5 * place, why, exact=True)


def _new_members(subject: Subject, kind: str) -> Iterator[tuple[Declared, list[Symbol]]]:
    """Yields some new symbols of a kind, each with the older ones of its type or its group, the nearest first."""
    if not (old := subject.unit.file.old):
        return
    added = (one for one in subject.touched if one.edit is Edit.NEW and one.symbol.kind == kind)
    for file, symbol, _ in islice(added, _MOST_MEMBERS):
        group = [one for one in _group_of(file, symbol) if one.qualified in old.symbols_named]
        if group:
            yield Declared(file, symbol), sorted(group, key=lambda one: abs(one.line - symbol.line))


def _group_of(file: SourceFile, symbol: Symbol) -> list[Symbol]:
    """Returns the like members of a symbol's type or, outside any type, the like symbols on the lines right above."""
    prefix = symbol.qualified.removesuffix(symbol.name)
    alike = [one for one in file.outline.symbols if one.kind == symbol.kind and one.qualified == prefix + one.name]
    if prefix:
        return alike
    run = [symbol]
    for one in reversed(alike):
        run += [one] if one.end + 1 == run[-1].start else []
    return run if len(run) > 2 else []


def _has_own(subject: Subject, owner: Declared, new: Declared) -> bool:
    """Says whether a type declares or inherits a method of the new one's name, other than the new one itself."""
    found = subject.resolver.member(owner, new.symbol.name)
    return any(not subject.resolver.is_same(one, new) for one in found)


def _lists_in(subject: Subject, user: SourceFile, new: Declared, older: list[Symbol]) -> Iterator[list[int]]:
    """Yields the lines of each function or value that uses two or more of the older symbols, and at least half."""
    names = {one.name for one in older}
    enough = max(2, (len(names) + 1) // 2)
    if len(names.intersection(WORD.findall(user.text))) < enough:
        return
    lines = enumerate(user.text.split("\n"), 1)
    written = ((at, name) for at, text in lines for name in sorted(names.intersection(WORD.findall(text[:300]))))
    found: dict[Symbol, dict[str, int]] = defaultdict(dict)
    for at, name in islice(written, _MOST_WRITTEN):
        if (around := user.symbol_at(at)) and around.name not in names and _may_mean(subject, user, at, name, older):
            found[around].setdefault(name, at)
    for around, used in found.items():
        if len(used) >= enough and new.symbol.name not in WORD.findall(user.raw_lines(around.start, around.end)):
            yield sorted(used.values())


def _may_mean(subject: Subject, user: SourceFile, line: int, name: str, symbols: list[Symbol]) -> bool:
    """Says whether a name on a line is a key of a literal, or a use that means no other symbol than these."""
    if user.calls and any(user.calls.is_marked("label", node) for node in user.calls.tokens(name, line, line)):
        return True
    meanings = (subject.resolver.meaning(user, use) for use in uses_on(user, [line]) if use.name == name)
    return any(
        one.declared[0].symbol in symbols if isinstance(one, Found) else one in (Unresolved.UNKNOWN, Unresolved.UNSEEN)
        for one in meanings
    )


def _names(file: SourceFile, line: int, symbol: Symbol) -> bool:
    return symbol.name in WORD.findall(file.raw_lines(line, line + _LONGEST_LIST))
