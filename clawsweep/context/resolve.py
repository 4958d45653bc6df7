"""Which declaration a name means. A name match is not a type match, so candidates are ranked."""

import posixpath
from collections import defaultdict
from functools import cache, lru_cache

from clawsweep.changes.changed_symbols import Reference, is_distinctive, owner_name
from clawsweep.repo.policy import is_test
from clawsweep.source.declaring import likely_declarers
from clawsweep.source.index import WORD, Index, SourceFile
from clawsweep.source.languages import language_of
from clawsweep.source.outline import Symbol

_MOST_DECLARERS = 4  # files parsed for one name
_SELF = frozenset({"", "self", "this", "Self", "cls", "super"})
_FOLDER_MODULES = frozenset({"index", "__init__", "mod", "lib", "main"})
# In these a folder is a package, whose files see each other without an import.
_PACKAGE_SUFFIXES = (".go", ".java", ".kt", ".cs", ".swift", ".c", ".cc", ".cpp", ".h", ".rb", ".php", ".ex", ".fs")


class Resolver:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.declarations = cache(self._declarations)
        self._declarers = cache(lambda name: likely_declarers(name, index.mentions([name])[name]))

    def _declarations(self, user: SourceFile, reference: Reference) -> list[tuple[SourceFile, Symbol]]:
        """The declaration that a reference most likely means, with its overloads; none where it may be a library's."""
        if own := in_own_file(user, reference):
            return [(user, symbol) for symbol in own[:3]]
        name = reference.name
        paths = [path for path in self._declarers(name) if path != user.path and can_see(user.path, path)]
        if not is_test(user.path):
            paths = [path for path in paths if not is_test(path)]
        odds = {path: _closeness(user, path, reference.receiver) for path in paths}
        if not is_distinctive(name):
            paths = [path for path in paths if odds[path] or (len(name) >= 8 and len(paths) <= 2)]
        scored = []
        for path in sorted(paths, key=lambda path: -odds[path])[:_MOST_DECLARERS]:
            if file := self.index.file(path):
                scored += [(odds[path] + _fit(user, reference, symbol), file, symbol) for symbol in named(file, name)]
                if scored and len(paths) > 1 and odds[path] >= 4:
                    break
        best = max((score for score, _, _ in scored), default=0)
        chosen = [(file, symbol) for score, file, symbol in scored if score == best]
        # How a name is written misleads often enough (extensions, aliases) to show its only declaration regardless.
        only = (
            (reference.called or reference.receiver[:1].isupper()) and len(name) >= 8 and len(scored) == len(odds) == 1
        )
        return chosen[:4] if only or best > 0 or (best == 0 and len(chosen) <= 2) else []


def named(file: SourceFile, name: str) -> list[Symbol]:
    return _declared(file).get(name, [])


def in_own_file(user: SourceFile, reference: Reference) -> list[Symbol]:
    symbols = named(user, reference.name)
    if reference.receiver in _SELF:
        return sorted(symbols, key=lambda symbol: symbol.start - symbol.end)  # a definition before its prototype
    return [symbol for symbol in symbols if owner_name(symbol) and (reference.called or is_distinctive(symbol.name))]


@lru_cache(maxsize=256)
def imported_words(file: SourceFile) -> frozenset[str]:
    return frozenset(word for entry in file.outline.imports for word in WORD.findall(entry.text.replace("-", "_")))


@lru_cache(maxsize=1024)
def _declared(file: SourceFile) -> dict[str, list[Symbol]]:
    symbols = defaultdict(list)
    for symbol in file.outline.symbols:
        if symbol.kind != "block" and not symbol.local:
            symbols[symbol.name.rstrip("?!").rpartition(".")[2]].append(symbol)
    return dict(symbols)


def _closeness(user: SourceFile, path: str, receiver: str) -> int:
    names = module_names(path)
    if receiver.lower() in map(str.lower, names):
        return 5
    if same_package(user.path, path):
        return 4 if receiver in _SELF else 2
    return 3 if names & imported_words(user) else 0


def _fit(user: SourceFile, reference: Reference, symbol: Symbol) -> int:
    """How well the way that a name is written suits this declaration."""
    owner, receiver = owner_name(symbol), reference.receiver
    if owner and len(receiver) > 2 and receiver.lower().strip("_") in owner.lower():
        return 3
    if owner and not is_distinctive(symbol.name) and owner not in user.text:
        return -3
    if symbol.kind == "value" and owner and not receiver and not symbol.name.isupper():
        return -5  # a local variable that has a field's name
    if receiver and not owner and receiver not in imported_words(user):
        return -3
    return int(bool(owner) and owner in user.text)


def same_package(one: str, other: str) -> bool:
    return one.endswith(_PACKAGE_SUFFIXES) and _package(one) == _package(other)


@cache
def _package(path: str) -> str:
    return posixpath.dirname(path).replace("src/test/", "src/main/")


@cache
def module_names(path: str) -> set[str]:
    """The words by which an import would name this file."""
    *_, folder, name = ["", *path.replace("-", "_").split("/")]
    stem = name.partition(".")[0]
    return {folder if stem in _FOLDER_MODULES or name.endswith(".go") else stem} - {""}


def can_see(user: str, declarer: str) -> bool:
    """Templates and other files without a grammar may call into any language."""
    mine, theirs = language_of(user), language_of(declarer)
    return theirs is not None and (mine is None or mine.family == theirs.family)
