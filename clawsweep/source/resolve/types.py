"""Finds the members and bases of a type, and the type that a variable, a field or a call is stated to have."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from clawsweep.source.grammars import Captures, Node, first_line, last_line
from clawsweep.source.index import SourceFile
from clawsweep.source.outline import Symbol
from clawsweep.source.resolve.declarations import Declarations
from clawsweep.source.resolve.expressions import Step, is_nothing, stated_type, steps_of
from clawsweep.source.resolve.meanings import (
    Container,
    Declared,
    Found,
    Meaning,
    Memory,
    Namespace,
    Place,
    Unresolved,
    Variable,
    owner_name,
)

_MOST_TYPES = 24
_MOST_BINDINGS = 8
# These give a type no method that its own could stand in for.
_EMPTY_BASE = re.compile(
    r"object|ABC|Generic|Protocol|Serializable|Cloneable|Comparable|(Auto)?Closeable|Runnable|Sendable|Send|Sync"
    r"|I(Async)?Disposable|IEquatable|IComparable|Countable|Stringable|ArrayAccess|IteratorAggregate|JsonSerializable"
    r"|Debug|Display|Clone|Copy|Default|Drop|From|(Partial)?(Eq|Ord)|Hash(able)?|Equatable|Sized"
)
_CLOSURES = ("func_literal", "closure_expression", "lambda", "lambda_expression", "lambda_literal")
_DOCUMENTED_TYPE = re.compile(r"@(?:var|returns?|type) +\{?([\w\\|?$.\[\]]+)")


class Lineage(NamedTuple):
    types: list[Declared]  # the type itself first
    closed: bool  # the repository declares all of them


class Types:
    """`evaluate` says what a chain of names stands for at a place, as a type if its last argument is true."""

    def __init__(
        self, declarations: Declarations, memory: Memory, evaluate: Callable[[Place, tuple[Step, ...], bool], Meaning]
    ) -> None:
        self._declarations, self._evaluate = declarations, evaluate
        self.lineage = memory.keep(self._lineage, Lineage([], closed=False))
        self.contracts = memory.keep(self._contracts, ())
        self.member = memory.keep(self._member, Unresolved.UNKNOWN)
        self.owner = memory.keep(self._owner, None)
        self._value_of = memory.keep(self._declared_value, Unresolved.UNKNOWN)
        self._bound = memory.keep(self._bound_value, Unresolved.UNKNOWN)

    def held_by(self, meaning: Meaning) -> Meaning:
        """Returns the type of what a variable or a field holds, or of what a function returns."""
        if isinstance(meaning, Variable):
            return self._bound(meaning)
        if isinstance(meaning, Found) and meaning.declared[0].symbol.kind in ("function", "value"):
            is_field = meaning.declared[0].symbol.kind == "value" and meaning.declared[0].symbol.qualified.count(".")
            held = list(map(self._value_of, meaning.declared[: 1 if is_field else _MOST_BINDINGS]))
            if meaning.declared[0].symbol.kind == "function":  # an overload may return a type that we cannot read
                held = [one for one in held if one is not Unresolved.UNKNOWN]
            return self._agreed(held)
        return meaning

    def element_of(self, meaning: Meaning) -> Meaning:
        return meaning.element if isinstance(meaning, Container) else Unresolved.UNKNOWN

    def stated(self, place: Place, text: str) -> Meaning:
        """Returns the type that an annotation names."""
        rules, stated = place.file.rules, stated_type(text)
        if stated is None or rules is None or len(text) > 300:
            return Unresolved.UNKNOWN
        name = stated.steps[-1].name if stated.steps else ""
        if stated.arguments and name in rules.wrappers:
            return self.stated(place, stated.arguments[0])
        if stated.arguments and (not name or name in rules.containers):
            return Container(self.stated(place, stated.arguments[0]))
        steps = stated.steps[-1:] if name == "Self" else stated.steps  # as in `typing.Self`
        meaning = settled(self._evaluate(place, steps, True))
        if meaning is Unresolved.LIBRARY and len(stated.arguments) == 1:
            return Container(self.stated(place, stated.arguments[0]))
        if isinstance(meaning, Found) and first_type(meaning):
            return Found(tuple(one for one in meaning.declared if one.symbol.kind != "value"))
        return Unresolved.UNKNOWN if isinstance(meaning, Variable | Found) else meaning

    def extended_by(self, declared: Declared) -> Meaning | None:
        """Returns the type that an extension function is written for, or None for any other symbol."""
        file, symbol = declared
        name = file.calls.name_of(symbol) if file.calls and file.rules and file.rules.extends_libraries else None
        extends = file.calls.about("function", name).get("extends") if file.calls and name else None
        return self.stated(Place(file, symbol.line), file.calls.text(extends[0])) if file.calls and extends else None

    def _owner(self, declared: Declared) -> Declared | None:
        """Returns the type that a symbol is a member of, also where it is declared outside that type."""
        file, symbol = declared
        outer = symbol.qualified.removesuffix(symbol.name).removesuffix(".").removesuffix(".prototype")
        around = [one for one in file.symbols_named.get(outer, ()) if one.kind == "type"]
        if around:
            inside = [one for one in around if one.start <= symbol.line <= one.end]
            return Declared(file, (inside or around)[0])
        if not outer or not (file.rules and file.rules.scattered_members):
            return None
        home = self._declarations.file(file.path) or file
        block = next((one for one in reversed(file.enclosing(symbol.line)) if one.kind == "block"), None)
        place = Place(home, block.line if block and home is file else 0)
        return first_type(self.stated(place, outer)) or first_type(self.stated(place, owner_name(symbol)))

    def _lineage(self, declared: Declared) -> Lineage:
        types, closed = [declared], True
        for file, symbol in types:
            for base in self._named_in(file, symbol, "base") if len(types) < _MOST_TYPES else ():
                text = file.calls.text(base) if file.calls else ""
                if parent := first_type(self.stated(Place(file, first_line(base), base), text)):
                    types += [] if parent in types else [parent]
                elif not _EMPTY_BASE.fullmatch(re.split(r"\W", re.split(r"[<(\[]", text)[0])[-1]):
                    closed = False
        return Lineage(types, closed and len(types) < _MOST_TYPES)

    def _contracts(self, declared: Declared) -> tuple[Declared, ...]:
        """Returns the types that a type implements and inherits nothing from, such as Elixir's behaviours."""
        named = (
            first_type(self.stated(Place(file, first_line(node), node), file.calls.text(node)))
            for file, symbol in self.lineage(declared).types
            if file.calls and file.rules and file.rules.bases_in_body
            for node in self._named_in(file, symbol, "contract")
        )
        return tuple(dict.fromkeys(filter(None, named)))

    def _named_in(self, file: SourceFile, symbol: Symbol, mark: str) -> Iterator[Node]:
        """Yields the bases or contracts that a type names, and those that its extensions in the same file name."""
        if file.calls and file.rules:
            for part in (one for one in file.symbols_named.get(symbol.qualified, ()) if one.kind != "function"):
                last = part.end if file.rules.bases_in_body else min(part.header_end + 3, part.end)
                for base in file.calls.marked(mark, part.start, last):
                    around = [one for one in file.enclosing(first_line(base)) if one.kind in ("type", "block")]
                    if file.calls.is_marked("unscoped", base):  # the structure that a typedef declares
                        around = around[:-1]
                    if around[-1:] == [part] or part.line == first_line(base):
                        yield base

    def _member(self, owner: Declared, name: str) -> Meaning:
        """Returns a member of a type or of its nearest base that has one; with overloads, those of all bases."""
        lineage, rules = self.lineage(owner), owner.file.rules
        found: list[Declared] = []
        for depth, one in enumerate(lineage.types):
            members = self._own_members(one, name)
            if members and depth and not found and rules and rules.scattered_members and not rules.has_prototypes:
                # Another file may give a nearer type its own method of that name.
                added = self.added_members(lineage._replace(types=lineage.types[:depth]), name)
                found = [each for each in added if self.extended_by(each) is None]
                members = members if rules.overloads or not found else []
            found += members
            # A field that a method assigns may be declared by a base.
            is_declared = any(
                each.symbol.qualified in each.file.symbols_named or each.symbol.kind != "value" for each in found
            )
            if is_declared and not (rules and rules.overloads and found[0].symbol.kind == "function"):
                break
        is_open = rules and (rules.scattered_members or rules.extends_libraries)
        if rules and is_open and (not found or (rules.has_prototypes and not found[0].symbol.has_body)):
            found += [one for one in self.added_members(lineage, name) if one not in found]
        if found:
            return Found(tuple(found))
        return Unresolved.UNKNOWN if lineage.closed else Unresolved.UNSEEN

    def _own_members(self, owner: Declared, name: str) -> list[Declared]:
        file, symbol = owner
        if found := self._declarations.at(file, symbol.qualified, name):
            return [one for one in found if one.symbol.kind != "block"]
        lines = [first_line(field["field"][0]) for field in _fields(owner, name)]
        qualified = f"{symbol.qualified}.{name}"
        return [Declared(file, Symbol(name, qualified, "value", at, at, at, at, local=False)) for at in lines[:1]]

    def added_members(self, lineage: Lineage, name: str) -> list[Declared]:
        """Returns the members that other files, or extension functions, add to a type."""
        declarations = self._declarations
        for owner in lineage.types:
            file, symbol = owner
            modules, rules = declarations.modules_of(file), file.rules
            stays_in_module = modules and rules and not rules.extends_libraries
            paths = modules.own(file.path).files if modules and stays_in_module else declarations.declarers(name)
            found = []
            for one in declarations.in_files(declarations.near(file, paths), name, symbol.name):
                holder = self.owner(one) if owner_name(one.symbol) == symbol.name else first_type(self.extended_by(one))
                found += [one] if holder and declarations.identity(holder) == declarations.identity(owner) else []
            if found:
                return found
        return []

    def _declared_value(self, declared: Declared) -> Meaning:
        file, symbol = declared
        calls = file.calls
        if calls is None or (name := calls.name_of(symbol)) is None:
            return Unresolved.UNKNOWN
        place = Place(file, symbol.line, name)
        if returns := calls.about("function", name).get("returns"):
            return self.stated(place, calls.text(returns[0]))
        own = calls.about("variable", name) or calls.about("field", name)
        if "type" not in own and (found := _DOCUMENTED_TYPE.search(file.raw_lines(symbol.start, symbol.line))):
            return self.stated(place, found[1])
        if symbol.kind == "function":
            returned = calls.marked("returned", symbol.line, symbol.end) if symbol.end - symbol.line < 40 else []
            return self._agreed(self._value_at(file, node) for node in returned if not is_nothing(calls.text(node)))
        owner = None if "type" in own else self.owner(declared)
        return self._bound_value(Variable(file, [own, *(_fields(owner, symbol.name) if owner else ())]))

    def _bound_value(self, variable: Variable) -> Meaning:
        """Returns the type that all assignments agree on. A field keeps the type that it is declared with."""
        file = variable.file
        bindings = [one for one in variable.bindings if one][:_MOST_BINDINGS]
        bindings = [one for one in bindings if "type" in one and "field" in one] or bindings
        given = (self._given(file, one) for one in bindings)
        return self._agreed(meaning for meaning in given if meaning is not None)

    def _given(self, file: SourceFile, binding: Captures) -> Meaning | None:
        """Returns the type that one binding gives its variable, or None if it only gives it a null."""
        assert file.calls
        for node in binding.get("type", ())[:1]:
            stated = self.stated(Place(file, first_line(node), node), file.calls.text(node))
            if stated is not Unresolved.UNKNOWN or stated_type(file.calls.text(node)) or file.calls.rules.dynamic:
                return stated
        if "items" in binding:
            return self.element_of(self._value_at(file, binding["items"][0]))
        if "entered" in binding:
            return self._entered(self._value_at(file, binding["entered"][0]), file.calls.rules.enter_methods)
        if "value" not in binding:
            return Unresolved.UNKNOWN
        return None if is_nothing(file.calls.text(binding["value"][0])) else self._value_at(file, binding["value"][0])

    def _entered(self, manager: Meaning, methods: tuple[str, ...]) -> Meaning:
        """Returns what entering an object gives. Most give themselves, and a generator gives what it yields."""
        if (own := first_type(manager)) is None:
            return self.element_of(manager) if isinstance(manager, Container) else manager
        given = filter(None, (first_type(self.held_by(self.member(own, name))) for name in methods))
        return next((Found((one,)) for one in given if one not in self.lineage(own).types), manager)

    def _value_at(self, file: SourceFile, node: Node) -> Meaning:
        steps = steps_of(file.calls.text(node)) if file.calls else ()
        return settled(self.held_by(self._evaluate(Place(file, first_line(node), node), steps, False)))

    def _agreed(self, meanings: Iterable[Meaning]) -> Meaning:
        distinct = set(meanings)
        return distinct.pop() if len(distinct) == 1 else Unresolved.UNKNOWN


def first_type(meaning: Meaning | None) -> Declared | None:
    """Returns the type that a meaning stands for, if it is one."""
    return (
        next((one for one in meaning.declared if one.symbol.kind == "type"), None)
        if isinstance(meaning, Found)
        else None
    )


def settled(meaning: Meaning) -> Meaning:
    """Returns the meaning of a whole name, which no further part can turn into a declaration."""
    return meaning.otherwise if isinstance(meaning, Namespace) else meaning


def closure_of(variable: Variable, name: str) -> Found | None:
    """Returns the function without a name that is a variable's only value."""
    values = [node for binding in variable.bindings for node in binding.get("value", ())]
    if len(variable.bindings) != 1 or not values or values[0].type not in _CLOSURES:
        return None
    line, end = first_line(variable.bindings[0]["variable"][0]), last_line(values[0])
    return Found((Declared(variable.file, Symbol(name, name, "function", line, line, line, end, local=True)),))


def _fields(owner: Declared, name: str) -> list[Captures]:
    """Returns the places where the methods of a type assign one of its fields."""
    file, symbol = owner
    if file.calls is None:
        return []
    names = file.calls.tokens(name, symbol.line, symbol.end)[:100]
    return [field for node in names if (field := file.calls.about("field", node))]
