"""What a use of a changed method reaches. Only a receiver whose type the file states is followed."""

import re
from functools import cached_property

from clawsweep.changes.changed_symbols import COMMENT, owner_name
from clawsweep.checks.changed_functions import header
from clawsweep.checks.lineage import Declared, Lineage, find_type, lineage_of
from clawsweep.checks.names import bindings, imports_from, may_be_rebound, split_path
from clawsweep.checks.receivers import Instances, instances_of
from clawsweep.checks.targets import Target
from clawsweep.source.calls import Use
from clawsweep.source.index import SourceFile

_SELF = frozenset({"self", "this", "$this", "Self", "cls", "static", "__MODULE__"})
_MIXIN = re.compile(r"^\s*module |Mixin\b")
_OVERRIDE = re.compile(r"\b[oO]verride\b|\bsuper\b|@impl\b")


class Method(Target):
    @cached_property
    def owner(self) -> str:
        return owner_name(self.function.symbol)

    def concerns(self, user: SourceFile) -> bool:
        if self.function.new_file is None:
            return False
        return self.owner in user.text or (bool(self.rules.modules) and any(one in user.text for one in self._exported))

    def reached(self, user: SourceFile, use: Use) -> list[Declared] | None:
        receiver = self._receiver(user, use)
        if receiver is None or self.namesakes is None:
            return None
        lineage = lineage_of(self.index, receiver)
        if self._own_type not in lineage.types:
            return None
        # A bare name also finds the methods of the types around its own.
        nearby = [declared for declared in self.namesakes if declared[0] is user and not use.qualifier]
        found = [one for one in self.namesakes if one in nearby or self._may_serve(one, lineage, use)]
        if (self.rules.overloads or not self.function.new) and not lineage.closed:
            return None
        if self.function.new:
            return found
        is_mixin = use.qualifier in {"", *_SELF} and _MIXIN.search(header(*receiver))
        imported = not self.rules.modules and self.may_be_imported(user)
        return found if self._is_gone(lineage) and not is_mixin and not imported else None

    @cached_property
    def _own_type(self) -> Declared | None:
        home = self.function.new_file
        if home is None:
            return None
        outer = self.function.symbol.qualified.removesuffix(f".{self.name}")
        own = [symbol for symbol in home.outline.symbols if symbol.qualified == outer and symbol.kind == "type"]
        return (home, own[0]) if own else find_type(self.index, home, split_path(outer) or (self.owner,))

    @property
    def _instances(self) -> Instances:
        return instances_of(self.owner, self.function.old_file)

    @cached_property
    def _exported(self) -> list[str]:
        """The home's own variables of the type, which other modules import."""
        home = self.function.new_file
        values = (
            [one.name for one in home.outline.symbols if one.qualified == one.name and one.kind == "value"]
            if home
            else []
        )
        return [name for name in values if home and self._instances.include_global(home, name)]

    def _receiver(self, user: SourceFile, use: Use) -> Declared | None:
        if use.qualifier in _SELF or (not use.qualifier and self.rules.implicit_self):
            rebound = not use.qualifier and may_be_rebound(user, self.name, use.line)
            return None if use.foreign or rebound else self._enclosing_type(user, use.line)
        written = split_path(use.qualifier)
        if written[-1:] == (self.owner,):
            return find_type(self.index, user, written, self._own_type)
        if use.qualifier in self._exported and imports_from(self.index, user, written, self.function.home):
            return (
                None
                if any(s.name == use.qualifier for s in user.outline.symbols) and user is not self.function.new_file
                else self._own_type
            )
        if use.qualifier and self._instances.include(user, use.qualifier, use.line):
            stated = re.search(rf"\b((?:\w+(?:\.|::)){{0,8}}){re.escape(self.owner)}\b", user.text)
            is_bound = not self.rules.modules or any(binding.local == self.owner for binding, _ in bindings(user))
            prefix = "" if is_bound or not stated else stated[1]
            return find_type(self.index, user, split_path(prefix + self.owner), self._own_type)
        return None

    def _enclosing_type(self, user: SourceFile, line: int) -> Declared | None:
        around = user.enclosing(line)
        if any(symbol.local for symbol in around):
            return None  # a local class or function may have a `self` of its own
        method = next((symbol for symbol in reversed(around) if symbol.kind == "function"), None)
        outer = method.qualified.removesuffix(f".{method.name}") if method else ""
        if own := [symbol for symbol in user.outline.symbols if symbol.kind == "type" and symbol.qualified == outer]:
            return user, own[0]
        return find_type(self.index, user, (self.owner,)) if method and owner_name(method) == self.owner else None

    def _may_serve(self, declared: Declared, lineage: Lineage, use: Use) -> bool:
        """All but the methods of plainly unrelated types: an extension, a trait or a subclass may supply the name."""
        file, symbol = declared
        owner = owner_name(symbol)
        if not owner:
            return self.rules.implicit_self
        outer = [one for one in file.enclosing(symbol.line) if one.name == owner]
        context = " ".join(header(file, one) for one in [*outer[-1:], symbol])
        opening = context if self.rules.overloads else context.partition("{")[0].partition("\n")[0]
        words = set(re.findall(r"\w+", opening))
        if owner in lineage.names or (outer and words & (lineage.names | {"trait", "for", "module", "extension"})):
            return True
        # A mixin calls what its neighbours in some other class supply.
        moved = any(one.path == file.path and symbol.line in one.added for one in self.diff.files)
        return moved and use.qualifier in {"", *_SELF} and not self.function.new

    def _is_gone(self, lineage: Lineage) -> bool:
        old, symbol = self.function.old_file, self.function.symbol
        if self.name in self.rules.provided or (self.name.startswith("__") and self.name.endswith("__")):
            return False
        opening = " ".join(
            [
                *old.lines[symbol.start - 1 : symbol.header_end],
                *(header(old, one) for one in old.enclosing(symbol.line) if one.kind == "block"),
            ]
        )
        if _OVERRIDE.search(opening) or re.search(r"\bimpl\b.{0,500} for ", opening):
            return False
        name = re.escape(self.name)
        supplied = re.compile(
            rf"""\.{name}\s*(=[^=]|: *\w)|(?<!:):{name}\b|(setattr|defineProperty)\(.{{0,200}}["']{name}["']"""
        )
        if self.rules.dynamic and any(supplied.search(hit.text) for hit in self.hits):
            return False
        return all(self._is_as_before(declared) and not self.unexplained_in(declared[0]) for declared in lineage.types)

    def _is_as_before(self, declared: Declared) -> bool:
        """A new annotation or derive could generate the method."""
        file, symbol = declared
        before = self.diff.before.file(file.path)
        old = [one for one in before.outline.symbols if one.qualified == symbol.qualified] if before else []
        return before is not None and any(_opening((before, one)) == _opening(declared) for one in old)


def _opening(declared: Declared) -> list[str]:
    file, symbol = declared
    *above, last = file.lines[symbol.start - 1 : symbol.header_end]
    return [line.strip() for line in [*above, last.partition("{")[0]] if not COMMENT.match(line)]
