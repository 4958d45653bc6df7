"""The resolver: which declaration a name means, and where a declaration is used. Each answer is exact or a guess.

An answer is exact if imports, scopes and stated types lead to it. None of the project's toolchain is run.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from clawsweep.repo.policy import is_test
from clawsweep.source.call_rules import DEFAULT_EXPORT, WILDCARD, Binding
from clawsweep.source.calls import Use
from clawsweep.source.index import WORD, Index, SourceFile
from clawsweep.source.languages import language_of
from clawsweep.source.outline import Symbol
from clawsweep.source.resolve.constructors import heirs_of_constructor, is_constructor
from clawsweep.source.resolve.declarations import Declarations, can_see, is_member, shared_folders
from clawsweep.source.resolve.expressions import Step, steps_of
from clawsweep.source.resolve.guesses import MOST_GUESSES, guess, is_distinctive, types_beside_receiver
from clawsweep.source.resolve.meanings import (
    Container,
    Declared,
    Found,
    Meaning,
    ModuleOf,
    Place,
    Unresolved,
    Variable,
    owner_name,
)
from clawsweep.source.resolve.names import Names
from clawsweep.source.resolve.types import Lineage, closure_of, first_type, settled

COMMENT = re.compile(r"\s*(?://|/\*|\*(?:\s|/|$)|#(?:\s(?!\s*define [A-Z_])|$)|--\s|<!--)")
MOST_USERS = 60  # files read for one symbol
_WRITTEN = re.compile(r"(?:([\w$]+)\s*(?:\??\.|::|->)\s*)?([^\W\d]\w*)(?=(\s?\()?)")
_STRING_OR_COMMENT = re.compile(r""""[^"{]* [^"{]*"|\s(?://|#)\s.*""")

Reference = Use


class Definition(NamedTuple):
    file: SourceFile
    symbol: Symbol
    exact: bool


class Usage(NamedTuple):
    file: SourceFile
    line: int
    exact: bool
    use: Use


class Resolver:
    """Answers for one index. Several threads may ask, and all resolvers of an index share what was worked out.

    `former` holds the earlier versions of changed files. With them, a symbol that the change removed still resolves,
    which is how its remaining uses are found.
    """

    def __init__(self, index: Index, former: Iterable[SourceFile] = ()) -> None:
        self.index = index
        earlier = tuple(former)
        self._names = index.once((Names, earlier), lambda: Names(Declarations(index, earlier)))
        self.declarations = self._names.declarations
        self._guess = cache(lambda file, use: guess(self.declarations, file, use))

    def find(self, name: str) -> list[Definition]:
        """Returns the declarations of `name`, or the member `Type.name` of that type or of one that it inherits."""
        *outer, last = re.findall(r"[\w$]+[?!]?", name.partition("(")[0]) or [name]
        with self.index.lock:
            found = self._members(outer, last) if outer else self._named(last)
        return [Definition(*one, exact=True) for one in dict.fromkeys(found)]

    def definitions(self, file: SourceFile, reference: Reference) -> list[Definition]:
        """Returns the declarations that a use means. A call of a type also means its constructor."""
        with self.index.lock:
            meaning = self.meaning(file, reference)
            if isinstance(meaning, Found):
                fitting = _fitting(self.callable(meaning, reference), reference)
                found = [Definition(*one, exact=not _stands_in(one, file)) for one in fitting]
                # A plain word such as `send`, declared only for another system, is the library's on this one.
                is_library = reference.name.islower() and not is_distinctive(reference.name)
                return [one for one in found if one.exact or not is_library]
            if meaning in (Unresolved.UNKNOWN, Unresolved.UNSEEN):
                if members := self._members_of_types_nearby(file, reference):
                    return [Definition(*one, exact=False) for one in members]
                guessed = self._guess(file, reference._replace(line=0, node=None))
                is_doubtful = meaning is Unresolved.UNSEEN and not is_distinctive(reference.name)
                return [] if is_doubtful else [Definition(*one, exact=False) for one in guessed]
            if meaning is Unresolved.LIBRARY and reference.qualifier and file.rules and file.rules.extends_libraries:
                guessed = (
                    self._guess(file, reference._replace(line=0, node=None)) if is_distinctive(reference.name) else []
                )
                return [Definition(*one, exact=False) for one in guessed if self.extends_a_library(one)]
            return []

    def references(self, file: SourceFile, symbol: Symbol) -> list[Usage]:
        """Returns the uses of a symbol of the file, exact ones first."""
        found = [usage for path in self.possible_users(file, symbol) for usage in self.uses_in(path, file, symbol)]
        return sorted(found, key=lambda usage: not usage.exact)

    def possible_users(self, file: SourceFile, symbol: Symbol, most: int = MOST_USERS) -> list[str]:
        """Returns the files that mention a symbol: the likeliest users first, and `most` each of tests and others."""
        declared, name, owner = Declared(file, symbol), self.written_name(file, symbol), owner_name(symbol)
        with self.index.lock:
            if symbol.local or self.declarations.is_private(declared):
                return [file.path]
            lines: dict[str, list[str]] = defaultdict(list)
            for hits in self.index.mentions([name, *self._other_names(declared)]).values():
                for hit in hits:
                    if not COMMENT.match(hit.text) and can_see(language_of(hit.path), file.language):
                        lines[hit.path].append(hit.text)
            member = is_member(declared) and name == symbol.name
            knowing = {hit.path for hit in self.index.mentions([owner])[owner]} if member and len(lines) > 8 else lines
        written = re.compile(rf"(\.|->|::){re.escape(name)}\b" if member else rf"\b{re.escape(name)}\b")
        folder = posixpath.dirname(file.path)

        def unlikeliness(path: str) -> tuple[bool, bool, bool, int]:
            is_written = any(map(written.search, lines[path]))
            return path != file.path, not is_written, path not in knowing, -shared_folders(folder, path)

        paths = sorted(lines, key=unlikeliness)
        return [
            *[path for path in paths if not is_test(path)][:most],
            *[path for path in paths if is_test(path)][:most],
        ]

    def uses_in(self, path: str, file: SourceFile, symbol: Symbol) -> list[Usage]:
        """Returns the uses that the file at `path` makes of a symbol of `file`. A guess may lead through a base."""
        if (user := self.index.file(path)) is None:
            return []
        found = (
            (use, self._reaches(user, use, Declared(file, symbol))) for use in self.written_uses(user, file, symbol)
        )
        return [Usage(user, use.line, exact, use) for use, exact in found if exact is not None]

    def written_uses(self, user: SourceFile, file: SourceFile, symbol: Symbol) -> list[Use]:
        """Returns the places where the user writes a symbol's name or an alias of it, whatever it means there."""
        name = self.written_name(file, symbol)
        with self.index.lock:
            others = self._other_names(Declared(file, symbol))
            imports = (
                [one for one, _ in self.declarations.bindings(user) if one.local != WILDCARD] if user.rules else []
            )
        aliases = [
            one.local
            for one in imports
            if name in one.path[-1:]
            or (one.path[-1:] in ((), (DEFAULT_EXPORT,)) and set(WORD.findall(one.module)).intersection(others))
        ]
        uses = [use for each in dict.fromkeys([name, *aliases, *others]) for use in uses_of(user, each)]
        chaining = sorted(user.rules.constructor_calls) if user.rules and is_constructor(Declared(file, symbol)) else ()
        return [*uses, *(use for word in chaining for use in uses_of(user, word) if use.called)]

    def meaning(self, file: SourceFile, use: Use) -> Meaning:
        """Returns what a use stands for, without guessing."""
        with self.index.lock:
            if use.node is None and use.line and file.calls:
                nodes = file.calls.tokens(use.name, use.line, use.line)
                use = use._replace(node=nodes[0] if nodes else None)
            if use.line in file.import_lines and (imported := self._imported(file, use)):
                return imported
            qualifier = steps_of(use.qualifier)
            if use.qualifier and not qualifier:
                return Unresolved.UNKNOWN
            is_type = use.node is not None and use.node.type == "type_identifier"
            place = Place(file, use.line, use.node)
            before = use.node and use.node.prev_sibling
            steps = (*qualifier, Step(use.name, accessor=before.type if before and qualifier else ""))
            meaning = settled(self._names.evaluate(place, steps, is_type, use.called))
            if isinstance(meaning, ModuleOf) and use.called:
                meaning = self._names.evaluate(place, (*qualifier, Step(use.name), Step(DEFAULT_EXPORT)))
            if isinstance(meaning, Variable) and use.called:
                return closure_of(meaning, use.name) or Unresolved.LOCAL
            if isinstance(meaning, Unresolved) and use.qualifier and use.called:
                return self._extension(place, use.name) or meaning
            return Unresolved.LOCAL if isinstance(meaning, Variable | Container) else meaning

    def callable(self, found: Found, use: Use) -> list[Declared]:
        """Returns the declarations that were found, and for a call of a type also its constructors."""
        if use.called and len(found.declared) == 1 and (methods := self._methods_behind(found.declared[0])):
            return methods
        if not use.called or (made := first_type(found)) is None or made.file.rules is None:
            return list(found.declared)
        return [*found.declared, *self.member(made, made.file.rules.constructor or made.symbol.name)]

    def member(self, owner: Declared, name: str) -> list[Declared]:
        """Returns what a type declares or inherits under a name."""
        with self.index.lock:
            found = self._names.types.member(owner, name)
        return list(found.declared) if isinstance(found, Found) else []

    def receiver(self, file: SourceFile, use: Use) -> Declared | None:
        """Returns the type of what a method is called on."""
        place = Place(file, use.line, use.node)
        with self.index.lock:
            if not use.qualifier:
                return self._names.own_type(place)
            return first_type(self._names.types.held_by(self._names.evaluate(place, steps_of(use.qualifier))))

    def owner(self, declared: Declared) -> Declared | None:
        """Returns the type that a symbol is a member of."""
        with self.index.lock:
            return self._names.types.owner(declared)

    def lineage(self, declared: Declared) -> Lineage:
        """Returns a type with all that it inherits from."""
        with self.index.lock:
            return self._names.types.lineage(declared)

    def is_extension(self, declared: Declared) -> bool:
        """Says whether a function is declared as an extension of some type."""
        with self.index.lock:
            return self._names.types.extended_by(declared) is not None

    def extends_a_library(self, declared: Declared) -> bool:
        """Says whether a function may be called on a value of a library's type."""
        return self.is_extension(declared) or (is_member(declared) and self.owner(declared) is None)

    def overrides(self, one: Declared, other: Declared) -> bool:
        """Says whether the first method replaces or implements the second."""
        mine, theirs = self.owner(one), self.owner(other)
        if not mine or not theirs or one.symbol.name != other.symbol.name or mine == theirs:
            return False
        return any(self.is_same(base, theirs) for base in self._supertypes(mine, announcing=not other.symbol.has_body))

    def overridden(self, method: Declared) -> list[Declared]:
        """Returns the methods that one replaces or implements."""
        bases = self._supertypes(owner, announcing=True) if (owner := self.owner(method)) else []
        found = dict.fromkeys(one for base in bases for one in self.member(base, method.symbol.name))
        return [one for one in found if one.symbol.kind == "function" and self.overrides(method, one)]

    def is_same(self, one: Declared, other: Declared) -> bool:
        """Says whether two symbols are one declaration, or its overloads, prototypes or parts."""
        with self.index.lock:
            return one.symbol.name == other.symbol.name and self.declarations.identity(
                one
            ) == self.declarations.identity(other)

    def namesakes(self, user: SourceFile, name: str) -> list[Declared]:
        """Returns the declarations of a name in the nearest files that the user's language can call."""
        with self.index.lock:
            paths = self.declarations.near(user, self.declarations.declarers(name))
            return [one for one in self.declarations.in_files(paths, name) if one.symbol.kind != "block"]

    def written_name(self, file: SourceFile, symbol: Symbol) -> str:
        """Returns the name by which a symbol is used, which for a constructor is that of its type."""
        return (owner_name(symbol) if is_constructor(Declared(file, symbol)) else "") or symbol.name

    def _supertypes(self, declared: Declared, *, announcing: bool) -> list[Declared]:
        """Returns the bases of a type and, with `announcing`, also the types that only announce its methods."""
        with self.index.lock:
            return [*self.lineage(declared).types[1:], *(self._names.types.contracts(declared) if announcing else ())]

    def _methods_behind(self, field: Declared) -> list[Declared]:
        """Returns the inherited and extension methods of a field's name, where the field does not hide them."""
        file, symbol = field
        if symbol.kind != "value" or not (file.rules and file.rules.overloads) or not (owner := self.owner(field)):
            return []
        lineage, name = self.lineage(owner), symbol.name
        with self.index.lock:
            members = [
                one for home, base in lineage.types[1:] for one in self.declarations.at(home, base.qualified, name)
            ]
            members += self._names.types.added_members(lineage, name) if file.rules.extends_libraries else []
        return [one for one in members if one.symbol.kind == "function"]

    def _members_of_types_nearby(self, file: SourceFile, use: Use) -> list[Declared]:
        """Returns the called method of each type that is written beside the receiver, as in a union or a type test."""
        found: list[Declared] = []
        for line, name in types_beside_receiver(file, use):
            if owner := first_type(self._names.types.stated(Place(file, line), name)):
                found += [one for one in self.member(owner, use.name) if one.symbol.kind == "function"]
        return list(dict.fromkeys(found))[:MOST_GUESSES]

    def _extension(self, place: Place, name: str) -> Found | None:
        """Returns the extension functions that are in scope under a name which a library is unlikely to have too."""
        rules = place.file.rules
        if rules and rules.imports_extensions and is_distinctive(name):
            found = self._names.evaluate(place, (Step(name),), called=True)
            return found if isinstance(found, Found) and all(map(self.is_extension, found.declared)) else None
        return None

    def _imported(self, file: SourceFile, use: Use) -> Meaning | None:
        """Returns what a name in an import statement stands for."""
        for entry in file.outline.imports if file.rules else ():
            for binding in (
                file.rules.bindings(entry.text) if file.rules and entry.start <= use.line <= entry.end else ()
            ):
                if use.name in (*binding.path[-1:], binding.local) and not _is_in_module_name(use, binding):
                    return settled(self._names.imported(Place(file, use.line), binding))
        return None

    def _reaches(self, user: SourceFile, use: Use, target: Declared) -> bool | None:
        """Returns whether a use of the target is exact, or None if it is no use of it."""
        if any(one.name == use.name and one.line == use.line and not use.certain for one in user.enclosing(use.line)):
            return None
        found = self.definitions(user, use)
        for one in found:
            declared = Declared(one.file, one.symbol)
            is_rival = one.file is target.file and one.symbol != target.symbol and one.symbol.kind == "function"
            if self.is_same(declared, target) and not (is_rival and one.file.rules and one.file.rules.marks_overrides):
                return one.exact
        for base in (Declared(one.file, one.symbol) for one in found if one.exact and one.symbol.kind == "function"):
            is_announced = not target.symbol.has_body and self.overrides(base, target)
            if is_announced or self.overrides(target, base) or self._may_implement(target, base):
                return False
        return None

    def _may_implement(self, method: Declared, announced: Declared) -> bool:
        """Says whether a method may serve an interface that its type need not name, as in Go."""
        file, symbol = announced
        if not (file.rules and file.rules.structural and is_member(announced) and is_member(method)) or symbol.has_body:
            return False
        if is_distinctive(symbol.name):
            return True
        prefix, owner = symbol.qualified.removesuffix(symbol.name), self.owner(method)
        wanted = [one.name for one in file.outline.symbols if one.qualified == prefix + one.name]
        # An interface of one plain method, such as `Close`, fits too many types.
        return owner is not None and len(wanted) > 1 and all(self.member(owner, name) for name in wanted)

    def _other_names(self, declared: Declared) -> list[str]:
        """Returns the other names of a symbol: re-exports, a default export's file, or the heirs of a constructor."""
        file, symbol = declared
        if file.rules and symbol.name == file.rules.constructor:
            return self.index.once((heirs_of_constructor, declared), lambda: heirs_of_constructor(self.index, declared))
        if not (file.rules and file.rules.modules) or is_member(declared):
            return []
        renamed = re.compile(rf"\b{re.escape(symbol.name)} as (\w+)")
        names = [name for hit in self.index.mentions([symbol.name])[symbol.name] for name in renamed.findall(hit.text)]
        exports = [one.local for one in file.rules.exports(file.text) if one.path == (symbol.name,)]
        if DEFAULT_EXPORT in (symbol.name, *exports):
            names += WORD.findall(file.path.rpartition(".")[0].removesuffix("/index"))[-1:]
        return [name for name in dict.fromkeys(names) if name != DEFAULT_EXPORT][:4]

    def _named(self, name: str) -> list[Declared]:
        paths = sorted(self.declarations.declarers(name), key=is_test)
        found = [one for one in self.declarations.in_files(paths, name) if one.symbol.kind != "block"]
        # A constructor lies within its type.
        return [one for one in found if owner_name(one.symbol) != name] or found

    def _members(self, outer: list[str], name: str) -> list[Declared]:
        """Returns the members of the types, or else the symbols of the modules, that the qualifier names."""
        holder = outer[-1]
        owners = [one for one in self._named(holder) if one.symbol.kind == "type"]
        agreement = {
            one: sum(word in f"{one.file.path} {self.declarations.full_name(one)}" for word in outer) for one in owners
        }
        closest = (one for one in owners if agreement[one] == max(agreement.values()))
        if found := [one for owner in closest for one in self.member(owner, name)]:
            return found
        paths = self.declarations.declarers(name)
        found = [one for one in self.declarations.in_files(paths, name, holder) if owner_name(one.symbol) == holder]
        in_module = [path for path in paths if holder in re.split(r"[/.]", path.replace("-", "_"))]
        return found or [one for one in self.declarations.in_files(in_module, name) if not is_member(one)]


def _stands_in(declared: Declared, user: SourceFile) -> bool:
    """Says whether a macro or a type is declared only for some systems or builds."""
    file, symbol = declared
    if symbol.kind == "function" or file.rules is None or (file is user and is_member(declared)):
        return False
    return file.rules.stands_in(file.path, file.text, symbol.line, symbol.name, user.path)


def _is_in_module_name(use: Use, binding: Binding) -> bool:
    """Says whether a use is the first `cli` of `from flask.cli import cli`."""
    return bool(binding.path and use.qualifier) and binding.module == f"{use.qualifier}.{use.name}"


def uses_on(file: SourceFile, lines: Iterable[int]) -> Iterator[Use]:
    """Yields the uses of names on these lines. Without a call query, every word outside prose is taken for one."""
    for line in lines:
        if file.calls:
            yield from file.calls.uses_on(line)
        elif not COMMENT.match(text := file.raw_lines(line, line)[:1000]):
            for qualifier, name, bracket in _WRITTEN.findall(_STRING_OR_COMMENT.sub("", text)):
                yield Use(name, qualifier, line, called=bool(bracket))


def uses_of(file: SourceFile, name: str) -> list[Use]:
    """Returns the places where a file writes a name, whatever it means there."""
    if file.calls:
        return file.calls.uses(name)
    lines = [number for number, line in enumerate(file.text.split("\n"), 1) if name in line][:200]
    return [use for use in uses_on(file, lines) if use.name == name]


def _fitting(found: list[Declared], use: Use) -> list[Declared]:
    """Returns the overloads that take the arguments of a call, in the nearest type that has any; else all."""
    functions = [one for one in found if one.symbol.kind == "function"]
    if len(functions) < 2 or not (rules := functions[0].file.rules) or not rules.overloads or rules.has_prototypes:
        return found
    fitting = [
        one
        for one in functions
        if not (use.arguments and one.file.calls and one.file.calls.signature(one.symbol).objection(use.arguments))
    ] or functions
    nearest = [one for one in fitting if one.symbol.qualified == fitting[0].symbol.qualified]
    return [one for one in found if one in nearest or one not in functions]
