"""Follows a name through variables, enclosing symbols, imports, modules and namespaces to what it stands for."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from clawsweep.source.call_rules import DEFAULT_EXPORT, WILDCARD, Binding, CallRules
from clawsweep.source.grammars import Captures, Node, first_line
from clawsweep.source.index import SourceFile
from clawsweep.source.outline import Symbol
from clawsweep.source.resolve.declarations import Declarations
from clawsweep.source.resolve.expressions import ELEMENT, LITERAL, ROOT, Step
from clawsweep.source.resolve.meanings import (
    Container,
    Declared,
    Found,
    Meaning,
    Memory,
    ModuleOf,
    Namespace,
    Place,
    Unresolved,
    Variable,
)
from clawsweep.source.resolve.types import Types, first_type, settled

_MISSES = (Unresolved.UNKNOWN, Unresolved.UNSEEN)
_MOST_SCOPES = 24


class Names:
    def __init__(self, declarations: Declarations) -> None:
        self.declarations = declarations
        memory = Memory()
        self.types = Types(declarations, memory, self.evaluate)
        self._first = memory.keep(self._first_name, Unresolved.UNKNOWN)
        self._in_module = memory.keep(self._module_member, Unresolved.UNKNOWN)
        self.imported = memory.keep(self._imported, Unresolved.UNKNOWN)

    def evaluate(self, place: Place, steps: tuple[Step, ...], as_type: bool = False, called: bool = False) -> Meaning:
        """Returns what a chain of names stands for at a place. With `called`, it is the callee of a call."""
        rules = place.file.rules
        if not steps or rules is None:
            return Unresolved.UNKNOWN
        meaning = self._first(place, steps[0].name, as_type, steps[0].called or (called and len(steps) == 1))
        for at, step in enumerate(steps):
            meaning = settled(meaning) if step.accessor in rules.member_accessors else meaning
            meaning = self._as_namespace(place, meaning) if step.accessor == rules.namespace_separator else meaning
            meaning = self._next(meaning, step.name, rules, as_type) if at else meaning
            meaning = (
                self._result(meaning, step.name, rules)
                if step.called and step.name not in rules.unwrappers
                else meaning
            )
        return meaning

    def own_type(self, place: Place) -> Declared | None:
        """Returns the type that `self` has at a place."""
        file = place.file
        if place.node and file.calls and file.calls.is_marked("anonymous", place.node):
            around = [one for one in file.enclosing(place.line) if one.kind == "type"]
            nodes = file.calls.marked("anonymous", around[-1].line, place.line) if around else [place.node]
            if any(node.start_byte <= place.node.start_byte < node.end_byte for node in nodes):
                return None
        return next(self._types_around(place), None)

    def _types_around(self, place: Place) -> Iterator[Declared]:
        for symbol in reversed(place.file.enclosing(place.line)):
            declared = Declared(place.file, symbol)
            if symbol.kind == "type":
                yield declared
            elif symbol.kind != "block" and not symbol.local and (owner := self.types.owner(declared)):
                yield owner

    def _first_name(self, place: Place, name: str, as_type: bool, called: bool) -> Meaning:
        file, rules = place.file, place.file.rules
        assert rules
        if name == LITERAL:
            return Unresolved.LIBRARY
        if name == ROOT:
            return Namespace(((),), file, Unresolved.LIBRARY)
        if (
            name in rules.selves
            or name in rules.supers
            or name.startswith("@")
            or (as_type and name in ("Self", "this"))
        ):
            return self._self(place, name, rules)
        # In the languages without modules, a variable seldom hides a function of its name.
        is_no_variable = (called or as_type) and rules.overloads and not rules.has_globals
        as_type |= is_no_variable and bool(
            re.search(rf"\bnew {re.escape(name)}\b", file.raw_lines(place.line, place.line))
        )
        if not is_no_variable and (variable := self._variable(place, name)):
            return variable
        if name.startswith("$") and not rules.modules:
            return Unresolved.UNKNOWN
        around = self._enclosing(place, name, rules, as_type)
        if around not in _MISSES:
            return around
        outside = (
            self._in_own_module(place, name) if rules.modules else self._in_namespaces(place, name, as_type, rules)
        )
        if around is Unresolved.UNSEEN and settled(outside) is Unresolved.UNKNOWN and not as_type:
            return Namespace(outside.paths, file, around) if isinstance(outside, Namespace) else around
        return outside

    def _self(self, place: Place, name: str, rules: CallRules) -> Meaning:
        if (own := self.own_type(place)) is None:
            return Unresolved.UNKNOWN
        if name.startswith("@"):
            return self.types.member(own, name)
        if name in rules.supers:
            lineage = self.types.lineage(own)
            return Found((lineage.types[1],)) if len(lineage.types) > 1 else Unresolved.LIBRARY
        return Found((own,))

    def _variable(self, place: Place, name: str) -> Meaning | None:
        """Returns the variable or parameter that has the name at a place, unless the outline lists it as a symbol."""
        file, calls, use = place.file, place.file.calls, place.node
        scope = calls.scope_of(use) if calls and use else None
        for _ in range(_MOST_SCOPES):
            if not (calls and use and scope):
                break
            tokens = calls.occurrences(name, scope.start_byte, scope.end_byte)
            bindings = [
                one for node in tokens if (one := calls.about("variable", node)) and calls.scope_of(node) == scope
            ]
            earlier = [one for one in bindings if _end_of(one) <= use.start_byte]
            later = [one for one in bindings if calls.rules.dynamic and one["variable"][0].start_byte > use.start_byte]
            if own := [one for one in earlier or later if not _is_listed(file, one["variable"][0], name)]:
                return Variable(file, own)
            scope = calls.scope_of(scope)
        return None

    def _enclosing(self, place: Place, name: str, rules: CallRules, as_type: bool) -> Meaning:
        """Returns what the functions, types and blocks around a place declare under a name."""
        file, missed = place.file, Unresolved.UNKNOWN
        around = file.enclosing(place.line)
        for symbol in reversed(around):
            if symbol.kind != "type" or symbol is around[-1] or rules.implicit_self:
                found = self._lexical(self.declarations.at(file, symbol.qualified, name), as_type)
                is_method = found and self.types.owner(found[0]) and found[0].symbol.kind != "type"
                if found and not (is_method and (rules.implicit_self or symbol.kind == "block")):
                    return Found(tuple(found))
        # A base is not among what its own type inherits, and asking would leave that type's lineage cut short.
        is_base = bool(file.calls and place.node and file.calls.is_marked("base", place.node))
        for owner in islice(self._types_around(place), is_base, None) if rules.implicit_self else ():
            member = self._inherited(owner, name, as_type)
            if isinstance(member, Found):
                return member
            missed = Unresolved.UNSEEN if member is Unresolved.UNSEEN else missed
            if rules.types_are_namespaces:
                break  # here an inner type does not see the methods of the one around it
        return missed

    def _inherited(self, owner: Declared, name: str, as_type: bool) -> Meaning:
        if as_type or name in self.declarations.type_files(owner.file.language):
            # No search of other files is spent on what is most likely a type, and a constructor is not its type.
            types = self.types.lineage(owner).types
            found = [one for file, outer in types for one in self.declarations.at(file, outer.qualified, name)]
            found = [one for one in found if one.symbol.kind == "type" or not as_type]
            if not [one for one in found if one.symbol.qualified.split(".")[-2] != name]:
                return Unresolved.UNKNOWN
        return self.types.member(owner, name)

    def _lexical(self, found: list[Declared], as_type: bool) -> list[Declared]:
        """Returns those of a name's symbols that a bare name can mean."""
        kept = []
        for one in found:
            file, symbol = one
            is_constructor = symbol.kind == "function" and symbol.qualified.endswith(f"{symbol.name}.{symbol.name}")
            name = file.calls.name_of(symbol) if file.calls and symbol.kind == "function" else None
            if as_type and symbol.kind == "value" and file.rules and file.rules.implicit_self:
                continue  # a property may bear the name of its type
            if not (is_constructor or (file.calls and name and file.calls.is_marked("member", name))):
                kept.append(one)
        return _preferred(kept, as_type)

    def _in_own_module(self, place: Place, name: str) -> Meaning:
        file, declarations = place.file, self.declarations
        modules, rules = declarations.modules_of(file), file.rules
        assert modules and rules
        imports = declarations.imports(file, place.line)
        bound = [one for one in imports if one.local == name]
        own = self._lexical(declarations.at(file, "", name), as_type=False)
        if own and own[0].symbol.kind != "block" and not self._only_replaces_an_import(own):
            return Found(tuple(own))
        for binding in bound:
            meaning = self.imported(Place(file, place.line), binding)
            if meaning not in _MISSES or (len(bound) == 1 and not (binding.relative and binding.path[0] == name)):
                return meaning
        siblings = (path for path in modules.own(file.path).files if path != file.path)
        if found := self._top_level(siblings, name):
            return Found(tuple(found))
        blocks = [file.raw_lines(one.line, one.line) for one in file.enclosing(place.line) if one.kind == "block"]
        if module := modules.unimported(file.path, name, blocks):
            return ModuleOf(module, file)
        meaning = self._from_wildcards(Place(file, place.line), imports, name, as_type=False)
        if meaning in _MISSES and own:
            return Found(tuple(own))
        return Unresolved.LIBRARY if meaning in _MISSES and name in rules.provided else meaning

    def _only_replaces_an_import(self, found: list[Declared]) -> bool:
        """Says whether a module gives an imported name a value only under a condition, as when the import fails."""
        file, name = found[0].file, found[0].symbol.name
        lines = [file.raw_lines(one.symbol.line, one.symbol.line) for one in found if one.symbol.kind == "value"]
        is_conditional = len(lines) == len(found) and all(re.match(rf"\s+{re.escape(name)}\b", each) for each in lines)
        return is_conditional and any(one.local == name for one in self.declarations.imports(file, 0))

    def _in_namespaces(self, place: Place, name: str, as_type: bool, rules: CallRules) -> Meaning:
        file, declarations = place.file, self.declarations
        imports = declarations.imports(file, place.line)
        for binding in (one for one in imports if one.local == name):
            if (
                meaning := self.imported(Place(file, place.line), binding)
            ) is not Unresolved.UNKNOWN or not binding.relative:
                return meaning
        around = [one for one in file.enclosing(place.line) if not one.local]
        package = declarations.package(file)
        inner = declarations.full_name(Declared(file, around[-1])) if around else package
        blocks = [declarations.full_name(Declared(file, one)) for one in around if one.kind == "block"]
        nested = [inner[:size] for size in range(len(inner), 0, -1)]
        opened = [one.path for one in imports if one.local == WILDCARD]
        if rules.nested_namespaces:  # an import can start at a namespace around it
            opened += [
                (*outer, *path) for outer in nested if len(outer) <= len((blocks or [package])[-1]) for path in opened
            ]
        prefixes = [*(nested if rules.nested_namespaces else [*blocks[::-1], package]), *opened, ()]
        paths = tuple(dict.fromkeys((*prefix, name) for prefix in prefixes))
        is_type = name in declarations.type_files(file.language)
        if name in rules.provided and not is_type and not declarations.in_file(file, name):
            return Unresolved.LIBRARY
        found = declarations.by_full_name(file, paths, types_only=as_type)
        if found := [one for one in found if one.symbol.kind == "type" or not self._needs_a_qualifier(one)]:
            return Found(tuple(_preferred(found, as_type)))
        if isinstance(meaning := self._from_wildcards(Place(file, place.line), imports, name, as_type), Found):
            return meaning
        is_library = (as_type or name[0].isupper()) and not is_type and not self._may_be_a_member(place, name)
        return Namespace(paths, file, Unresolved.LIBRARY if is_library else Unresolved.UNKNOWN)

    def _needs_a_qualifier(self, declared: Declared) -> bool:
        owner, full_name = self.types.owner(declared), self.declarations.full_name
        return owner is not None and len(full_name(declared)) > len(full_name(owner))

    def _may_be_a_member(self, place: Place, name: str) -> bool:
        """Says whether a capitalised name is called, or written like a constant, so that it need not be a type."""
        return name.isupper() or bool(
            re.search(rf"(?<!new )\b{re.escape(name)}(<.{{0,80}}>)?\(", place.file.raw_lines(place.line, place.line))
        )

    def _from_wildcards(self, place: Place, imports: list[Binding], name: str, as_type: bool) -> Meaning:
        missed = Unresolved.UNKNOWN
        for binding in (one for one in imports if one.local == WILDCARD):
            source = self.imported(place, binding)
            if place.file.rules and isinstance(source, Found | ModuleOf):
                meaning = self._next(source, name, place.file.rules, as_type)
                if meaning not in _MISSES and not isinstance(meaning, Namespace) and not _is_kept_in(source, meaning):
                    return meaning
                missed = meaning if meaning is Unresolved.UNSEEN else missed
            else:
                missed = Unresolved.UNSEEN
        return missed

    def _imported(self, place: Place, binding: Binding) -> Meaning:
        """Returns what an import brings in."""
        file, rules, modules = place.file, place.file.rules, self.declarations.modules_of(place.file)
        assert rules
        path = binding.path
        meaning: Meaning = Namespace(((),), file, Unresolved.LIBRARY)
        if binding.module:
            module = modules.locate(file.path, binding.module) if modules else None
            lost = Unresolved.UNKNOWN if binding.module.startswith(".") else Unresolved.LIBRARY
            meaning = ModuleOf(module, file) if module else lost
        elif binding.relative and path:
            meaning, path = self._head_of_import(place, binding), path[1:]
        for name in path:
            as_type = binding.is_type or name != binding.path[-1] or binding.local == WILDCARD
            meaning = self._as_namespace(place, meaning) if rules.namespace_separator else meaning
            meaning = self._next(meaning, name, rules, as_type)
        return meaning

    def _as_namespace(self, place: Place, meaning: Meaning) -> Meaning:
        """Returns the namespace that has the name of a type, or any other meaning as it is."""
        found = first_type(meaning)
        return Namespace((self.declarations.full_name(found),), place.file, Unresolved.LIBRARY) if found else meaning

    def _head_of_import(self, place: Place, binding: Binding) -> Meaning:
        file, name, modules = place.file, binding.path[0], self.declarations.modules_of(place.file)
        blocks = [file.raw_lines(one.line, one.line) for one in file.enclosing(place.line) if one.kind == "block"]
        if modules and (module := modules.unimported(file.path, name, blocks)):
            return ModuleOf(module, file)
        others = [one for one in self.declarations.imports(file, place.line) if one.local == name and one != binding]
        if others or self.declarations.in_file(file, name) or (file.rules and name in file.rules.selves):
            return self._first(place, name, False, False)
        return (
            Unresolved.LIBRARY
            if modules
            else self._in_namespace(Namespace(((),), file, Unresolved.LIBRARY), name, True)
        )

    def _next(self, meaning: Meaning, name: str, rules: CallRules, as_type: bool) -> Meaning:
        """Returns what a name stands for after a qualifier."""
        if name == "?" and name not in rules.unwrappers:
            return meaning
        if isinstance(meaning, Found) and first_type(meaning) and not as_type:  # a constant may bear its type's name
            values = tuple(one for one in meaning.declared if one.symbol.kind == "value")
            if values and isinstance(member := self._next(Found(values), name, rules, as_type), Found):
                return member
        held = self.types.held_by(meaning)
        if name == ELEMENT or (name in rules.unwrappers and not first_type(held)):
            return self.types.element_of(held)
        if name in ("await", "?"):
            return held
        name = name if rules.modules else name.lstrip("$")
        if isinstance(held, ModuleOf):
            return self._in_module(held, name)
        if isinstance(held, Namespace):
            return self._in_namespace(held, name, as_type)
        if isinstance(held, Found):
            return self._in_symbol(held, name, rules)
        if isinstance(meaning, Found) and held is not Unresolved.LIBRARY:  # an object literal with functions
            inner = [
                one for file, outer in meaning.declared for one in self.declarations.at(file, outer.qualified, name)
            ]
            if inner := [one for one in inner if not one.symbol.local and meaning.declared[0].symbol.kind == "value"]:
                return Found(tuple(inner))
        return Unresolved.LIBRARY if held is Unresolved.LIBRARY or isinstance(held, Container) else Unresolved.UNKNOWN

    def _in_symbol(self, holder: Found, name: str, rules: CallRules) -> Meaning:
        owner = first_type(holder)
        if owner is None:
            file, block = holder.declared[0]
            inner = _preferred(self.declarations.at(file, block.qualified, name), as_type=False)
            return Found(tuple(inner)) if inner else Unresolved.UNKNOWN
        if (
            rules.types_are_namespaces
            and name[0].isupper()
            and not self.declarations.at(owner.file, owner.symbol.qualified, name)
        ):
            space = Namespace((self.declarations.full_name(owner),), owner.file, Unresolved.UNKNOWN)
            return self._in_namespace(space, name, as_type=not name.isupper())
        member = self.types.member(owner, name)
        return holder if member in _MISSES and name in rules.makers else member

    def _in_namespace(self, space: Namespace, name: str, as_type: bool) -> Meaning:
        paths = tuple((*path, name) for path in space.paths)
        if found := self.declarations.by_full_name(space.user, paths, types_only=as_type):
            return Found(tuple(_preferred(found, as_type)))
        return Namespace(paths, space.user, space.otherwise)

    def _module_member(self, holder: ModuleOf, name: str) -> Meaning:
        declarations, modules = self.declarations, self.declarations.modules_of(holder.importer)
        found = self._top_level(holder.module.files, name)
        if found and found[0].symbol.kind != "block" and not self._only_replaces_an_import(found):
            return Found(tuple(found))
        if not all(files := [declarations.file(path) for path in holder.module.files[:1]]):
            return Unresolved.UNSEEN
        # Only a module of one file passes on what it imports.
        passing = [file for file in files if file and file.rules and not file.rules.opaque_libraries]
        imports = [(Place(file), one) for file in passing for one in declarations.imports(file, 0)]
        missed = Unresolved.UNKNOWN
        for place, binding in imports:
            if binding.local == name and (meaning := self.imported(place, binding)) not in _MISSES:
                return meaning
        if modules and (child := modules.child(holder.module, name)):
            return ModuleOf(child, holder.importer)
        for file in passing:
            own = declarations.imports(file, 0)
            if (meaning := self._from_wildcards(Place(file), own, name, as_type=False)) not in _MISSES:
                return meaning
            missed = Unresolved.UNSEEN if meaning is Unresolved.UNSEEN else missed
        return Found(tuple(found)) if found else missed

    def _top_level(self, paths: Iterable[str], name: str) -> list[Declared]:
        found = []
        files = list(filter(None, map(self.declarations.file, paths)))
        for file in files:
            if len(files) == 1 or self.declarations.may_declare(file, name):
                forms = [prefix + name for prefix in ("", *(file.rules.export_prefixes if file.rules else ()))]
                found += [one for one in self.declarations.in_file(file, name) if one.symbol.qualified in forms]
        return _preferred(found, as_type=False)

    def _result(self, callee: Meaning, name: str, rules: CallRules) -> Meaning:
        """Returns the type of what a call gives."""
        if isinstance(callee, ModuleOf):
            callee = self._in_module(callee, DEFAULT_EXPORT)
        if settled(callee) is Unresolved.LIBRARY:
            makes_its_own = (
                rules.opaque_libraries or (name[0].isupper() and rules.constructor) or name in ("new", *rules.supers)
            )
            return Unresolved.LIBRARY if makes_its_own else Unresolved.UNKNOWN
        if isinstance(callee, Found) and callee.declared[0].symbol.kind != "value":
            return self.types.held_by(callee)
        if rules.call_method and (called := first_type(self.types.held_by(callee))):
            method = self.types.member(called, rules.call_method)
            return self.types.held_by(method) if isinstance(method, Found) else Unresolved.UNKNOWN
        return Unresolved.UNKNOWN


def _is_kept_in(source: Meaning, meaning: Meaning) -> bool:
    """Says whether a module declares a symbol for its own use only, so that a wildcard does not pass it on."""
    if not (isinstance(source, ModuleOf) and isinstance(meaning, Found)):
        return False
    file, symbol = meaning.declared[0]
    return file.path in source.module.files and file.rules is not None and file.rules.keeps_in(file.text, symbol.name)


def _end_of(binding: Captures) -> int:
    """Returns the offset from which a binding holds, which is after the value that it is given."""
    return max(
        nodes[0].end_byte for kind, nodes in binding.items() if kind in ("variable", "value", "items", "entered")
    )


def _is_listed(file: SourceFile, node: Node, name: str) -> bool:
    """Says whether the outline has a binding as a symbol or an import."""
    line = first_line(node)
    symbols: list[Symbol] = file.enclosing(line)
    return line in file.import_lines or any(one.name == name and one.line == line for one in symbols)


def _preferred(found: list[Declared], as_type: bool) -> list[Declared]:
    """Returns the symbols without the blocks that only extend them, and types first where one is wanted."""
    kept = [one for one in found if one.symbol.kind != "block"] or found
    return sorted(kept, key=lambda one: one.symbol.kind != "type") if as_type else kept
