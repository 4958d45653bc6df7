"""Sources of context for what a change may have left behind, where no resolved use leads to it. All are guesses."""

import re
from collections.abc import Iterator
from itertools import islice

from clawsweep.changes.changed_symbols import Edit, Touched, declared
from clawsweep.context.snippets import ESSENTIAL, GUESS_DISCOUNT, LEFTOVER, Snippet, around_use
from clawsweep.context.subject import Subject
from clawsweep.repo.grep import Hit
from clawsweep.repo.policy import is_test
from clawsweep.source.calls import Use
from clawsweep.source.index import SourceFile
from clawsweep.source.outline import Symbol
from clawsweep.source.resolve import COMMENT, Resolver, uses_on
from clawsweep.source.resolve.guesses import is_common, is_distinctive
from clawsweep.source.resolve.meanings import Declared, Unresolved, owner_name

_FEW_LINES = 12  # a plain word that stands on no more lines than this is probably one thing
_MOST_LINES = 150  # among more, a line that the resolver cannot place says nothing
_MOST_FILES = 12
_MOST_CALLS = 6
_MOST_TEXTS = 3
_AS_DATA = (
    r"""\b{owner}(?:(?:::class|\.class|['"])?, *[:'"]{name}(?!\w)|(?:@|::|[.#]){name}['"])"""
    r"|\b{name}\b.*, to: [\w.]*\b{owner}\b"  # a delegation
    r"""|\b(?:(?:get|has)attr|method_exists|respond_to\?|function_exported\?)\((?:[^,]*, *)?[:'"]{name}(?!\w)"""
)
_PAST = re.compile(r"(?i)change|history|news|releas|upgrad|migrat|blog")  # such documents are right to keep old names


def vanished_words(subject: Subject) -> Iterator[Snippet]:
    """Yields the few places that still hold a key or a parameter that the unit took out of its file."""
    for word, hits in subject.index.mentions(subject.vanished).items():
        for place, hit in enumerate(hits[:_MOST_TEXTS] if len(hits) <= 5 else ()):
            if file := subject.index.file(hit.path):
                rank = LEFTOVER + GUESS_DISCOUNT - place
                yield from around_use(file, hit.line, rank, f"still names {word}", exact=False)


def unresolved_mentions(subject: Subject) -> Iterator[Snippet]:
    """Yields the calls, strings and comments that name a removed or re-signed symbol and may or may not mean it."""
    for touched in () if subject.is_test else subject.touched:
        file, symbol, edit = touched
        is_gone, name = edit is Edit.REMOVED, symbol.name
        if symbol.local or is_common(name) or not (is_gone or (edit, symbol.kind) == (Edit.SIGNATURE, "function")):
            continue
        resolver = Resolver(subject.index, [file]) if is_gone else subject.resolver
        if resolver.written_name(file, symbol) != name:
            continue
        lines = list(_lines_naming(subject, touched))
        calls = ((user, hit) for user, hit in lines if _is_unresolved(subject, resolver, user, hit.line, symbol))
        for place, (user, hit) in enumerate(islice(calls, _MOST_CALLS)):
            rank = ESSENTIAL + GUESS_DISCOUNT + 3 - place
            yield from around_use(user, hit.line, rank, f"names {name}, {edit.value}", exact=False)
        if is_gone and _lives_on(subject, touched):
            continue
        texts = (
            (user, hit)
            for user, hit in lines
            if (_quotes(name, hit.text, as_data=is_gone) and (is_gone or len(lines) <= _FEW_LINES))
            or (_reads_as_a_call(name, hit.text) and (is_gone or _is_in_a_string(user, hit, name)))
            if (COMMENT.match(hit.text) or all(use.name != name for use in uses_on(user, [hit.line])))
        )
        for place, (user, hit) in enumerate(islice(texts, _MOST_TEXTS)):
            rank = (ESSENTIAL if is_gone or _is_in_a_string(user, hit, name) else LEFTOVER) - place
            yield Snippet(rank, user, hit.line, hit.line, f"still names {name}", hit.line, exact=False)


def references_as_data(subject: Subject) -> Iterator[Snippet]:
    """Yields the lines that give a removed or re-signed method's name as data, as in `[Page::class, 'show']`."""
    for _, symbol, edit in () if subject.is_test else subject.touched:
        name, owner = symbol.name, owner_name(symbol)
        if not owner or symbol.kind != "function" or edit not in (Edit.REMOVED, Edit.SIGNATURE):
            continue
        written = re.compile(_AS_DATA.format(owner=re.escape(owner), name=re.escape(name)))
        hits = [hit for hit in subject.index.mentions([name])[name] if written.search(hit.text[:1000])]
        for place, hit in enumerate(sorted(hits, key=lambda hit: is_test(hit.path))[:_MOST_CALLS]):
            if user := subject.index.file(hit.path):
                rank = ESSENTIAL + GUESS_DISCOUNT + 3 - place
                yield from around_use(user, hit.line, rank, f"names {name}, {edit.value}", exact=False)


def outdated_documents(subject: Subject) -> Iterator[Snippet]:
    """Yields the lines of documentation that still name a symbol which nothing declares any more."""
    found = subject.index.mentions(subject.removed_names, in_documents=True)
    for touched in subject.touched:
        name = touched.symbol.name
        hits = [hit for hit in found.get(name, ()) if not _PAST.search(hit.path)]
        if hits and touched.edit is Edit.REMOVED and not _lives_on(subject, touched):
            for place, hit in enumerate(hits[:_MOST_TEXTS]):
                if file := subject.index.file(hit.path):
                    why = f"still names {name}"
                    yield Snippet(ESSENTIAL - place, file, hit.line, hit.line, why, hit.line, exact=False)


def _lines_naming(subject: Subject, touched: Touched) -> Iterator[tuple[SourceFile, Hit]]:
    """Yields the lines of product code outside the unit that hold a symbol's name, the nearest first.

    A plain word counts only where it is rare, or where the file also names the symbol's type.
    """
    file, symbol, _ = touched
    declarations, owner = subject.resolver.declarations, owner_name(symbol)
    hits = [hit for hit in subject.index.mentions([symbol.name])[symbol.name] if not is_test(hit.path)]
    if len(hits) > _MOST_LINES:
        return
    paths = {hit.path: None for hit in hits}
    if declarations.is_private(Declared(file, symbol)):
        paths = {file.path: None}
    elif not is_distinctive(symbol.name) and len(hits) > _FEW_LINES:
        knowing = {hit.path for hit in subject.index.mentions([owner])[owner]} if owner else set()
        paths = {path: None for path in paths if path in knowing}
    for user in filter(None, map(subject.index.file, declarations.near(file, paths)[:_MOST_FILES])):
        shown = subject.unit.shown if user is subject.unit.file.new else ()
        yield from ((user, hit) for hit in hits if hit.path == user.path and hit.line not in shown)


def _is_unresolved(subject: Subject, resolver: Resolver, user: SourceFile, line: int, symbol: Symbol) -> bool:
    """Says whether a line uses a symbol's name as it could before the change, and nothing tells what it means."""
    if any(one.name == symbol.name and one.line == line for one in user.enclosing(line)):
        return False
    return any(
        use.name == symbol.name
        and (use.called or (use.qualifier and is_distinctive(use.name)))
        and _fitted(subject.unit.file.old, symbol, use)
        and resolver.meaning(user, use) in (Unresolved.UNKNOWN, Unresolved.UNSEEN)
        and not resolver.definitions(user, use)
        for use in uses_on(user, [line])
    )


def _fitted(old: SourceFile | None, symbol: Symbol, use: Use) -> bool:
    """Says whether a function took the arguments of a call before the change."""
    if not (old and old.calls and old.calls.rules.counts_arguments and use.arguments and symbol.kind == "function"):
        return True
    return any(not old.calls.signature(one).objection(use.arguments) for one in declared(old, symbol.qualified))


def _lives_on(subject: Subject, touched: Touched) -> bool:
    """Says whether a removed symbol's name is still declared, so that a text which holds it may well be right."""
    return bool(subject.resolver.namesakes(touched.file, touched.symbol.name))


def _quotes(name: str, line: str, *, as_data: bool) -> bool:
    """Says whether a line marks a name as code. With `as_data`, a string that holds only the name counts too."""
    marks, word = "`'\"" if as_data else "`", re.escape(name)
    return bool(re.search(rf"[{marks}]~?[\w.:#@]*\b{word}(\(\)|/\d)?[{marks}]|@(link|see) [\w.:#]*\b{word}\b", line))


def _is_in_a_string(user: SourceFile, hit: Hit, name: str) -> bool:
    """Says whether a line holds a name only as text outside a comment, as the template of a code generator does."""
    return bool(user.calls and not COMMENT.match(hit.text) and not user.calls.tokens(name, hit.line, hit.line))


def _reads_as_a_call(name: str, line: str) -> bool:
    """Says whether a line calls a name of several words, as in a template string or in code that did not parse."""
    return is_distinctive(name) and f"{name}(" in line
