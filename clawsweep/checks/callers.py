"""Uses of a function that the change removed, and calls that no longer fit its parameters."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from clawsweep.changes.changed_symbols import owner_name
from clawsweep.changes.diff import Diff
from clawsweep.checks.changed_functions import ChangedFunction
from clawsweep.checks.fixtures import is_fixture
from clawsweep.checks.global_functions import GlobalFunction
from clawsweep.checks.lineage import Declared
from clawsweep.checks.methods import Method
from clawsweep.checks.module_functions import ModuleFunction
from clawsweep.checks.names import split_path
from clawsweep.checks.targets import Constructor, Target
from clawsweep.findings.claim import Claim
from clawsweep.findings.quotes import cite
from clawsweep.source.call_rules import CallRules, rules_for
from clawsweep.source.calls import Use, calls_in
from clawsweep.source.index import SourceFile
from clawsweep.source.signatures import ANYTHING, Arguments, Signature

_MOST_FUNCTIONS = 300
_MOST_OVERLOADS = 50
_MOST_USERS = 40  # files read for one function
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
    targets = [target for function in functions[:_MOST_FUNCTIONS] if (target := _target(diff, function))]
    diff.after.mentions({target.name for target in targets})
    reported = set()
    for target in targets:
        paths = dict.fromkeys(hit.path for hit in target.hits if not is_fixture(hit.path))
        nearest = sorted(paths, key=lambda path: -len(posixpath.commonpath([path, target.function.home])))
        for user in filter(None, map(diff.after.file, nearest[:_MOST_USERS])):
            breaks = _breaks(target, user) if target.concerns(user) else []
            # A header and its source file declare one function twice.
            if breaks and (place := (user.path, breaks[0].line, target.name)) not in reported:
                reported.add(place)
                yield _claim(target, user, breaks)


def _target(diff: Diff, function: ChangedFunction) -> Target | None:
    rules, symbol = rules_for(function.old_file.language), function.symbol
    if rules is None or max(len(function.old), len(function.new)) > _MOST_OVERLOADS:
        return None
    if (symbol.kind == "type" and not rules.modules) or _takes_all_it_took(function, rules):
        return None
    owner = owner_name(symbol)
    stayed = function.new_file.outline.symbols if function.new_file and rules.ignores_case and not function.new else []
    if any(other.name.lower() == symbol.name.lower() and other.name != symbol.name for other in stayed):
        return None
    if owner and symbol.name == (rules.constructor or (rules.overloads and owner)):
        return Constructor(diff, function, rules, owner) if function.new else None
    if rules.modules and owner in ("", "exports"):
        return ModuleFunction(diff, function, rules, symbol.name)
    around = function.old_file.enclosing(symbol.line)
    in_namespace = any(one.name == owner and "namespace " in function.old_file.lines[one.line - 1] for one in around)
    if not rules.modules and (not owner or in_namespace):
        return GlobalFunction(diff, function, rules, symbol.name)
    return Method(diff, function, rules, symbol.name) if symbol.kind == "function" else None


def _takes_all_it_took(function: ChangedFunction, rules: CallRules) -> bool:
    """As when only a type changed, or an optional parameter was added at the end."""
    if not (function.new and function.new_file):
        return False
    if not rules.counts_arguments:
        return True
    new = [_signature((function.new_file, symbol)) for symbol in function.new]
    return ANYTHING in new or all(any(_extends(one, old) for one in new) for old in _old_signatures(function))


def _extends(new: Signature, old: Signature) -> bool:
    size = len(old.parameters)
    same_start = new._replace(parameters=new.parameters[:size]) == old
    return same_start and not any(parameter.required for parameter in new.parameters[size:])


def _breaks(target: Target, user: SourceFile) -> list[Break]:
    calls = calls_in(user)
    found = [*map(Break, target.broken_imports(user))] if isinstance(target, ModuleFunction) else []
    for use in calls.uses(target.name) if calls else ():
        if broken := _judge(target, user, use):
            found.append(broken)
    return sorted((one for one in found if not _is_foreseen(user, one.line)), key=lambda one: one.line)


def _judge(target: Target, user: SourceFile, use: Use) -> Break | None:
    function, rules = target.function, rules_for(user.language)
    counted = use.arguments is not None and rules is not None and rules.counts_arguments
    # A call that never fitted was a call to something else.
    if counted and all(_objection(target, old, use) for old in _old_signatures(function)):
        return None
    if function.new_file and function.new:
        own = (_signature((function.new_file, symbol)) for symbol in function.new)
        if not counted or not all(_objection(target, signature, use) for signature in own):
            return None
    reached = target.reached(user, use)
    if not reached:
        return None if reached is None else Break(use.line)
    objections = [counted and _objection(target, _signature(declared), use) for declared in reached]
    return Break(use.line, objections[0] or None, reached[0]) if all(objections) else None


def _objection(target: Target, signature: Signature, use: Use) -> str | None:
    assert use.arguments is not None
    positional, keywords = use.arguments
    through_type = split_path(use.qualifier)[-1:] in ((owner_name(target.function.symbol),), ("Self",), ("cls",))
    if signature.has_receiver and through_type:
        positional = max(positional - 1, 0)
    if keywords and target.rules.keywords_make_a_hash and all(one.positional for one in signature.parameters):
        return None if signature.keyword_rest else signature.objection(Arguments(positional + 1))
    return signature.objection(Arguments(positional, keywords))


def _signature(declared: Declared) -> Signature:
    calls = calls_in(declared[0])
    return calls.signature(declared[1]) if calls and declared[1].kind == "function" else ANYTHING


def _old_signatures(function: ChangedFunction) -> list[Signature]:
    return [_signature((function.old_file, symbol)) for symbol in function.old]


@lru_cache(maxsize=256)  # in minified code, every use is on one line
def _is_foreseen(user: SourceFile, line: int) -> bool:
    above, below = user.lines[max(line - 3, 0) : line], user.lines[line : line + 6]
    return any(map(_EXPECTED.search, above)) or any(map(_CAUGHT.search, below))


def _claim(target: Target, user: SourceFile, breaks: list[Break]) -> Claim:
    first, function = breaks[0], target.function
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
