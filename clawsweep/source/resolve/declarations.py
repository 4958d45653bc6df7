"""Finds declarations by name, parsing only the files in which a search shows that one may stand."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cache, partial

from clawsweep.repo.paths import stem_of
from clawsweep.repo.policy import is_test
from clawsweep.source.call_rules import Binding, Modules, rules_for
from clawsweep.source.index import WORD, Index, SourceFile
from clawsweep.source.languages import Language, family_suffixes, language_of
from clawsweep.source.outline import Symbol
from clawsweep.source.resolve.declaring import likely_declarers, may_declare
from clawsweep.source.resolve.meanings import Declared, owner_name
from clawsweep.source.type_search import declared_types

MOST_DECLARERS = 12  # files parsed for one name


class Declarations:
    """`former` holds earlier versions of changed files. What they declared and is gone counts as still there."""

    def __init__(self, index: Index, former: Iterable[SourceFile] = ()) -> None:
        self.index = index
        self.former = {file.path: file for file in former}
        self._deleted = tuple(path for path in self.former if path not in index.snapshot.paths)
        self.full_name = cache(self._full_name)
        self.bindings = cache(self._bindings)
        self.package = cache(self._package)
        self.declarers = cache(self._declarers)
        self.type_files = cache(self._type_files)
        self._by_name = cache(self._symbols_by_name)

    def file(self, path: str) -> SourceFile | None:
        return self.index.file(path) or self.former.get(path)

    def in_file(self, file: SourceFile, name: str) -> list[Declared]:
        """Returns the symbols of a file that have this name, at any depth."""
        found = [Declared(file, symbol) for symbol in self._by_name(file).get(name, ())]
        if (old := self.former.get(file.path)) and old is not file:
            gone = (one for one in self._by_name(old).get(name, ()) if one.qualified not in file.symbols_named)
            found += [Declared(old, symbol) for symbol in gone]
        return found

    def at(self, file: SourceFile, outer: str, name: str) -> list[Declared]:
        """Returns the symbols with this name directly inside the symbol `outer`, or at the top level."""
        forms = (f"{outer}.{name}", f"{outer}.prototype.{name}") if outer else (name,)
        return [one for one in self.in_file(file, name) if one.symbol.qualified in forms]

    def in_files(self, paths: Iterable[str], name: str, holding: str = "") -> Iterator[Declared]:
        """Yields what other files can name in the first few of these files whose text holds the word `holding`."""
        files = (
            file
            for file in map(self.file, paths)
            if file and name in self._texts(file) and holding in self._texts(file)
        )
        for _, file in zip(range(MOST_DECLARERS), files, strict=False):
            yield from (one for one in self.in_file(file, name) if not one.symbol.local)

    def may_declare(self, file: SourceFile, name: str) -> bool:
        """Says whether a line of a file may declare a name, without parsing the file."""
        text = self._texts(file)
        return name in text and any(may_declare(name, line) for line in text.split("\n") if name in line)

    def _texts(self, file: SourceFile) -> str:
        old = self.former.get(file.path)
        return file.text + old.text if old else file.text

    def near(self, user: SourceFile, paths: Iterable[str]) -> list[str]:
        """Returns the paths whose language the user can call, the nearest first and tests last."""
        folder = posixpath.dirname(user.path)
        seen = [path for path in paths if can_see(user.language, language_of(path))]
        return sorted(seen, key=lambda path: (path != user.path, is_test(path), -shared_folders(folder, path)))

    def by_full_name(self, user: SourceFile, paths: Iterable[tuple[str, ...]], *, types_only: bool) -> list[Declared]:
        """Returns the declarations of the first of several full names, all with one last part, that has any."""
        wanted = list(paths)
        name, rules = wanted[0][-1], user.rules
        candidates = self.near(user, self.type_files(user.language).get(name, ()))
        if rules and rules.has_globals and not (rules.type_keywords and (types_only or candidates)):
            candidates = self.near(user, self.declarers(name))
        for path in wanted:
            ordered = sorted(candidates, key=partial(_unlikeness, [part.lower() for part in path[-3:]]))
            found = []
            for one in self.in_files([user.path, *(each for each in ordered if each != user.path)], name, *path[-2:-1]):
                is_type = one.symbol.kind == "type"
                fits = one.symbol.kind != "block" and (is_type or not types_only) and self.full_name(one) == path
                if fits and (one.file.path == user.path or not self.is_private(one)):
                    found.append(one)
                    if is_type and rules and rules.type_keywords:
                        return [one]
            if rules and rules.has_prototypes:
                # A variable or a type of another source file is reached only through a header.
                hidden = [one for one in found if one.file.path != user.path and not _is_header(one.file)]
                if all(one in hidden and one.symbol.kind != "function" for one in found):
                    continue
                found = [one for one in found if one not in hidden or one.symbol.kind != "type" or len(path) > 1]
            if found:
                return [one for one in found if self.is_private(one)] or _linked_with(user, found)
        return []

    def identity(self, declared: Declared) -> Hashable:
        """Returns what is equal for the overloads, the prototypes and the parts of one declaration."""
        file, symbol = declared
        if modules := self.modules_of(file):
            return modules.own(file.path).place, symbol.qualified
        is_shared = file.rules and not self.is_private(declared) and not symbol.local
        return "" if is_shared else file.path, self.full_name(declared)

    def is_private(self, declared: Declared) -> bool:
        """Says whether only its own file can name a symbol. That is never so in a header, which others include."""
        file, symbol = declared
        if not file.rules or (file.rules.has_prototypes and _is_header(file)):
            return False
        above = file.raw_lines(symbol.line - 1, symbol.line - 1) if symbol.line > 1 else ""
        above = "" if re.search(r"[;{}()=#]", above) else above  # the return type may have a line of its own
        header = f"{above}\n{file.raw_lines(symbol.line, symbol.line)[:200]}"
        return (
            bool(re.search(file.rules.file_private, header))
            and len(self.full_name(declared)) <= len(self.package(file)) + 1
        )

    def modules_of(self, file: SourceFile) -> Modules | None:
        return self._modules(file.rules.modules) if file.rules and file.rules.modules else None

    def imports(self, file: SourceFile, line: int) -> list[Binding]:
        """Returns the imports that hold at a line, the innermost and latest first."""
        own = [binding for binding, lines in reversed(self.bindings(file)) if lines is None or line in lines]
        shared = file.rules.shared_import if file.rules else ""
        return own + self.index.once((shared, file.language), lambda: self._shared_imports(file, shared))

    def _shared_imports(self, file: SourceFile, word: str) -> list[Binding]:
        hits = self.index.mentions([word])[word] if word else []
        texts = dict.fromkeys(hit.text.lstrip("\ufeff") for hit in hits if language_of(hit.path) == file.language)
        return [one for text in texts if file.rules and text.startswith(word) for one in file.rules.bindings(text)]

    def _bindings(self, file: SourceFile) -> list[tuple[Binding, range | None]]:
        """Returns what the file imports, each with the lines for which it holds if that is not the whole file."""
        if file.rules is None:
            return []
        found: list[tuple[Binding, range | None]] = [(one, None) for one in file.rules.exports(file.text)]
        for entry in file.outline.imports:
            around = [symbol for symbol in file.enclosing(entry.start) if symbol.kind != "value"]
            lines = range(around[-1].start, around[-1].end + 1) if around else None
            found += [(binding, lines) for binding in file.rules.bindings(entry.text)]
        return found

    def _package(self, file: SourceFile) -> tuple[str, ...]:
        found = re.search(file.rules.package, file.text) if file.rules else None
        return tuple(WORD.findall(found[1])) if found else ()

    def _full_name(self, declared: Declared) -> tuple[str, ...]:
        file, symbol = declared
        parts = symbol.qualified.split(".")
        if len(parts) > 1 and file.rules and file.rules.has_prototypes and symbol.kind != "function" and file.calls:
            name = file.calls.name_of(symbol)
            if name and file.calls.is_marked("unscoped", name):
                parts = [one.name for one in file.enclosing(symbol.line) if one.kind == "block"] + parts[-1:]
        return (*self.package(file), *parts)

    def _declarers(self, name: str) -> list[str]:
        earlier = [path for path, old in self.former.items() if name in self._by_name(old)]
        if self.index.name_table:
            return [*earlier, *self.index.name_table().declarers(name)]
        stem = (WORD.findall(name) or [name])[0]
        return list(dict.fromkeys([*earlier, *likely_declarers(stem, self.index.mentions([name])[name])]))

    def _type_files(self, language: Language | None) -> dict[str, list[str]]:
        """Returns the files that may declare each type. One search serves all, since chains name many types."""
        now = self.index.once((_declared_types, language), lambda: _declared_types(self.index, language))
        earlier: dict[str, list[str]] = defaultdict(list)
        for path, old in self.former.items():
            for symbol in (symbol for symbol in old.outline.symbols if symbol.kind == "type"):
                earlier[symbol.name].append(path)
        return now | {name: list(dict.fromkeys([*paths, *now.get(name, ())])) for name, paths in earlier.items()}

    def _modules(self, kind: type[Modules]) -> Modules:
        snapshot, deleted = self.index.snapshot, self._deleted
        key = (kind.__module__, deleted)
        return self.index.once(key, lambda: kind(snapshot, dict.fromkeys([*snapshot.paths, *deleted])))

    @staticmethod
    def _symbols_by_name(file: SourceFile) -> dict[str, list[Symbol]]:
        symbols = defaultdict(list)
        for symbol in file.outline.symbols:
            symbols[symbol.name].append(symbol)
        return dict(symbols)


def can_see(user: Language | None, declarer: Language | None) -> bool:
    """Says whether code of one language can name the symbols of another. A template without a grammar can name any."""
    return declarer is not None and (user is None or user.family == declarer.family)


def shared_folders(folder: str, path: str) -> int:
    """Returns the length of the folders that a path has in common with a folder."""
    return posixpath.commonprefix([f"{folder}/", path]).rfind("/") + 1


def is_member(declared: Declared) -> bool:
    """Says whether a symbol belongs to a type, rather than to a module or a namespace."""
    owner = owner_name(declared.symbol)
    prefixes = declared.file.rules.export_prefixes if declared.file.rules else ()
    return bool(owner) and not declared.symbol.qualified.startswith(prefixes)


def _declared_types(index: Index, language: Language | None) -> dict[str, list[str]]:
    suffixes = family_suffixes(language) if language else []
    rules = filter(None, (rules_for(language_of(f"a{suffix}")) for suffix in suffixes))
    if not (keywords := {word for one in rules for word in one.type_keywords}):
        return {}
    if index.name_table:
        return index.name_table().declared_types(tuple(suffixes))
    return declared_types(index.snapshot, keywords, suffixes)


def _is_header(file: SourceFile) -> bool:
    return bool(re.search(r"\.(cu)?h|\.i[np]", file.path[-5:]))


def _unlikeness(name: list[str], path: str) -> tuple[int, bool]:
    """Orders paths for a full name. A type is mostly in a file of its name, in folders named after its namespaces."""
    words = [*path.lower().replace("_", "").split("/")[:-1], stem_of(path).lower().replace("_", "")]
    return -len(set(name).intersection(words)), words[-2:] != name[-2:]


def _linked_with(user: SourceFile, found: list[Declared]) -> list[Declared]:
    """Returns the declarations without those of tests, or of other programs that define the user's own function."""
    is_plain_c = user.rules and user.rules.has_prototypes and not user.rules.overloads
    if is_plain_c and any(one.file is user and one.symbol.has_body for one in found):
        return [one for one in found if one.file is user or _is_header(one.file)]
    return [one for one in found if one.file is user or not is_test(one.file.path)] or found
