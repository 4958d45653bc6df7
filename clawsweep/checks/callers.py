"""Finds uses of a function that the change removed, and calls that no longer fit its parameters.

A use counts if the resolver answers it exactly, or if it calls a renamed method whose name leaves no doubt.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from clawsweep.changes.diff import Diff
from clawsweep.checks.absence import Absence, type_may_supply
from clawsweep.checks.changed_functions import ChangedFunction
from clawsweep.checks.fixtures import is_fixture
from clawsweep.findings.claim import Claim
from clawsweep.findings.quotes import cite
from clawsweep.source.call_rules import CONSTRUCTOR, CallRules
from clawsweep.source.calls import Use
from clawsweep.source.index import WORD, SourceFile
from clawsweep.source.resolve import Resolver
from clawsweep.source.resolve.constructors import is_constructor
from clawsweep.source.resolve.guesses import points_to_owner
from clawsweep.source.resolve.meanings import Declared, Found, Unresolved, owner_name
from clawsweep.source.resolve.types import first_type
from clawsweep.source.signatures import ANYTHING, Arguments, Signature

_MOST_FUNCTIONS = 300
_MOST_OVERLOADS = 50
_MOST_USERS = 30  # files read for one function, and as many tests
_MOST_PLACES = 10  # cited in one claim
# The author knows that this may fail.
_EXPECTED = re.compile(
    r"@ts-(ignore|expect-error)|type: ignore|\b(assert)?[rR]aises\b|raise_error|assert_raise|expectException"
    r"|\bhasattr\(|respond_to\?|_exists\(|function_exported\?|\btypeof\b|\bsuppress\("
)
_CAUGHT = re.compile(r"\b(except|rescue)\b.{0,200}\b(Import|ModuleNotFound|Attribute|Name|Type|NoMethod|Argument)Error")


class Break(NamedTuple):
    line: int
    objection: str | None = None  # None where the function is gone
    declared: Declared | None = None


def broken_callers(diff: Diff, functions: list[ChangedFunction]) -> Iterator[Claim]:
    """Yields a claim for each function and each file that uses it in a way that no longer works."""
    with_rules = ((one, one.old_file.rules) for one in functions[:_MOST_FUNCTIONS])
    checks = [_Callers(diff, one, rules) for one, rules in with_rules if rules and _can_break(one, rules)]
    diff.after.mentions({name for check in checks for name in (check.name, owner_name(check.target.symbol)) if name})
    reported = set()
    for check in checks:
        for user, breaks in check.breaks():
            # A header and its source file declare one function twice.
            if (place := (user.path, breaks[0].line, check.name)) not in reported:
                reported.add(place)
                yield _claim(check.function, user, breaks)


class _Callers:
    """Judges the uses of one changed function."""

    def __init__(self, diff: Diff, function: ChangedFunction, rules: CallRules) -> None:
        self.function, self._rules = function, rules
        self._now = Resolver(diff.after)
        self._finder = self._now if function.new else Resolver(diff.after, [function.old_file])
        stays = function.new_file and function.new
        self.target = (
            Declared(function.new_file, function.new[0])
            if function.new_file and stays
            else Declared(function.old_file, function.symbol)
        )
        self.name = self._now.written_name(*self.target)
        self._absence = Absence(diff, function, rules)

    def breaks(self) -> Iterator[tuple[SourceFile, list[Break]]]:
        for path in self._finder.possible_users(*self.target, most=_MOST_USERS):
            user = None if is_fixture(path) else self._now.index.file(path)
            uses = self._finder.written_uses(user, *self.target) if user and user.calls else []
            found = {one.line: one for use in uses if user and (one := self._judge(user, use))}
            foreseen = {line for line in found if user and _is_foreseen(user, line)}
            # An import that may fail guards the file's other uses.
            if user and found.keys() - foreseen and foreseen.isdisjoint(user.import_lines):
                yield user, [found[line] for line in sorted(found.keys() - foreseen)]

    def _judge(self, user: SourceFile, use: Use) -> Break | None:
        is_counted = use.arguments is not None and user.rules is not None and user.rules.counts_arguments
        old = (Declared(self.function.old_file, symbol) for symbol in self.function.old)
        if is_counted and all(self._objection(one, use) for one in old):
            return None  # a call that never fitted was a call to something else
        if self.function.new:
            return self._misfit(user, use) if is_counted and self._objection(self.target, use) else None
        if use.name != self.name or not (use.certain or use.qualifier or use.line in user.import_lines):
            return None
        if not (self._means_target(self._finder, user, use) or self._can_mean_nothing_else(user, use)):
            return None
        now = self._lost_meaning(user, use)
        return Break(use.line) if now and self._absence.is_certain(user, use, now) else None

    def _can_mean_nothing_else(self, user: SourceFile, use: Use) -> bool:
        """Says whether a call on a receiver of unknown type must be one of the only method that had the name."""
        if not (use.called and use.qualifier and self._absence.was_the_only_one):
            return False
        meaning = self._finder.meaning(user, use)
        if self._extends_a_library:  # nobody adds a method that the library's type has
            return isinstance(meaning, Unresolved)
        return meaning is Unresolved.UNKNOWN and points_to_owner(user, use, self.target)

    @cached_property
    def _extends_a_library(self) -> bool:
        return self._rules.extends_libraries and not self._rules.modules and self._finder.extends_a_library(self.target)

    def _lost_meaning(self, user: SourceFile, use: Use) -> Unresolved | None:
        """Returns why a use of the removed function resolves to nothing, or None if it now means something else."""
        now = self._now.meaning(user, use)
        if isinstance(now, Found):
            is_lost = self._rules.has_prototypes and use.called and self._is_only_announced(now)
        elif now is Unresolved.LIBRARY and self._rules.modules:
            is_lost = self.function.new_file is None  # the import of a deleted module looks like a library's
        elif now is Unresolved.LIBRARY:
            is_lost = self._extends_a_library or not _imports_anew(self._now, user, use)
        else:
            return now if now is Unresolved.UNKNOWN or now is Unresolved.UNSEEN else None
        return Unresolved.UNKNOWN if is_lost else None

    def _means_target(self, resolver: Resolver, user: SourceFile, use: Use) -> list[Declared]:
        """Returns all that a use can reach, if the function is among it."""
        meaning = resolver.meaning(user, use)
        reached = resolver.callable(meaning, use) if isinstance(meaning, Found) else []
        return reached if any(resolver.is_same(one, self.target) for one in reached) else []

    def _is_only_announced(self, now: Found) -> bool:
        """Says whether the function has lost its definition and kept a prototype."""
        was_defined = any(one.has_body for one in self.function.old)
        return was_defined and not any(one.symbol.kind != "function" or one.symbol.has_body for one in now.declared)

    def _misfit(self, user: SourceFile, use: Use) -> Break | None:
        reached = [one for one in self._means_target(self._now, user, use) if one.symbol.kind != "type"]
        if not reached or self._may_have_unseen_overloads(use) or self._may_reach_another_constructor(user, use):
            return None
        if self._rules.overloads:
            owners = {owner_name(one.symbol) for one in reached}
            for one in self._now.namesakes(user, self.name):
                is_near = owner_name(one.symbol) in owners or (one.file is user and not use.qualifier)
                reached += [one] if one.symbol.kind != "type" and (is_near or self._now.is_extension(one)) else []
        objections = [self._objection(one, use) for one in reached]
        return Break(use.line, objections[0], reached[0]) if all(objections) else None

    def _may_have_unseen_overloads(self, use: Use) -> bool:
        if (owner := self._now.owner(self.target)) is None:
            return False
        if self.name == owner.symbol.name:
            is_copy = self._rules.copies_implicitly and use.arguments and use.arguments.positional == 1
            return bool(is_copy) or type_may_supply(owner, CONSTRUCTOR)
        lineage = self._now.lineage(owner)
        return self._rules.overloads and (
            not lineage.closed or any(type_may_supply(one, self.name) for one in lineage.types)
        )

    def _may_reach_another_constructor(self, user: SourceFile, use: Use) -> bool:
        """Says whether a subtype that the call goes through may get its constructor from a library or a decorator."""
        if not (self._rules.constructor and is_constructor(self.target)):
            return False
        is_chained = use.name in self._rules.constructor_calls
        plain = use._replace(qualifier="")
        subtype = self._now.receiver(user, plain) if is_chained else first_type(self._now.meaning(user, use))
        if subtype is None or subtype == (owner := self._now.owner(self.target)):
            return False
        lineage, above = self._now.lineage(subtype), self._now.lineage(owner).types if owner else []
        between = (one for one in lineage.types[is_chained:] if one not in above)
        return (self._rules.dynamic and not lineage.closed) or any(
            type_may_supply(one, CONSTRUCTOR) or _is_decorated(one) for one in between
        )

    def _objection(self, declared: Declared, use: Use) -> str | None:
        assert use.arguments is not None
        signature, (positional, keywords) = _signature(declared), use.arguments
        through_type = WORD.findall(use.qualifier)[-1:] in ([owner_name(declared.symbol)], ["Self"], ["cls"])
        through_type |= use.name == self._rules.constructor and use.qualifier not in self._rules.selves
        if signature.has_receiver and through_type and not use.qualifier.endswith(")"):
            positional = max(positional - 1, 0)
        if keywords and self._rules.keywords_make_a_hash and all(one.positional for one in signature.parameters):
            return None if signature.keyword_rest else signature.objection(Arguments(positional + 1))
        return signature.objection(Arguments(positional, keywords))


def _can_break(function: ChangedFunction, rules: CallRules) -> bool:
    """Says whether a change to a function can break a use. A new type or an optional last parameter cannot."""
    symbol = function.symbol
    if max(len(function.old), len(function.new)) > _MOST_OVERLOADS or (symbol.kind == "type" and not rules.modules):
        return False
    if not (function.new and function.new_file):
        return not is_constructor(Declared(function.old_file, symbol))
    new = [_signature(Declared(function.new_file, one)) for one in function.new]
    old = (_signature(Declared(function.old_file, one)) for one in function.old)
    takes_all_it_took = ANYTHING in new or all(any(_extends(one, earlier) for one in new) for earlier in old)
    return rules.counts_arguments and not takes_all_it_took


def _imports_anew(resolver: Resolver, user: SourceFile, use: Use) -> bool:
    """Says whether a name that resolves to a library is imported from one, rather than only missing."""
    return bool(use.qualifier) or any(one.local == use.name for one in resolver.declarations.imports(user, use.line))


def _extends(new: Signature, old: Signature) -> bool:
    size = len(old.parameters)
    same_start = new._replace(parameters=new.parameters[:size]) == old
    return same_start and not any(parameter.required for parameter in new.parameters[size:])


def _signature(declared: Declared) -> Signature:
    file, symbol = declared
    return file.calls.signature(symbol) if file.calls and symbol.kind == "function" else ANYTHING


def _is_decorated(declared: Declared) -> bool:
    file, symbol = declared
    return bool(re.search(r"(?m)^\s*@", file.raw_lines(symbol.start, symbol.line)))


def _is_foreseen(user: SourceFile, line: int) -> bool:
    return bool(
        _EXPECTED.search(user.raw_lines(max(line - 2, 1), line)) or _CAUGHT.search(user.raw_lines(line + 1, line + 6))
    )


def _claim(function: ChangedFunction, user: SourceFile, breaks: list[Break]) -> Claim:
    first = breaks[0]
    lines = list(dict.fromkeys(one.line for one in breaks))[:_MOST_PLACES]
    evidence = [cite(user, line) for line in lines]
    name = function.symbol.qualified
    if first.declared:
        file, symbol = first.declared
        evidence.append(cite(file, symbol.line, symbol.header_end))
        title, check = f"A call no longer fits the parameters of `{name}`", "changed-signature"
        reasoning = f"The change alters the parameters of `{name}` in {file.path}. The call {first.objection}."
        recommendation = "Update the call, or keep the old form of the call working."
    else:
        title, check = f"`{name}` is gone but still used", "removed-function"
        reasoning = f"This code looks for `{name}` in {function.old_file.path}, and the change takes it from there."
        recommendation = "Use what replaces it, or put it back."
    return Claim(
        title=title,
        category="bug",
        severity="high",
        evidence=evidence,
        reasoning=reasoning,
        recommendation=recommendation,
        check=check,
    )
