"""Signatures, uses and base types, by the captures that all call queries share. The earlier pattern counts.

@name @parameters       a function; the children of @parameters have a role, and @key is a parameter's name:
  @required @optional @required_keyword @optional_keyword @rest @keyword_rest @receiver @ignored
  @keywords_follow @positions_end
@opaque                 the name of a function whose parameters say nothing about its calls
@name                   a use, with an optional @qualifier, and @arguments, @bare (none) or @piped (one more)
  @keyword @spread @ignored @tuple      roles of arguments; a @tuple spreads when it stands alone
@unparsed               a name in the input of a macro
@foreign                code in which `self` may be any object
@base                   a type that the enclosing type inherits from
"""

import re
from collections import defaultdict
from functools import cache, lru_cache
from typing import NamedTuple

from clawsweep.source import grammars
from clawsweep.source.call_rules import CallRules, rules_for
from clawsweep.source.grammars import Captures, Node, first_line, text_of
from clawsweep.source.index import SourceFile
from clawsweep.source.outline import Symbol
from clawsweep.source.signatures import ANYTHING, Arguments, Parameter, Signature

_MOST_USES = 200  # of one name in one file
_PARAMETERS = ("required", "optional", "required_keyword", "optional_keyword")
_ROLES = frozenset(
    (*_PARAMETERS, "rest", "keyword_rest", "receiver", "ignored", "keywords_follow", "positions_end")
) | {"keyword", "spread", "tuple"}


class Use(NamedTuple):
    line: int
    qualifier: str  # what stands before the name: a module, a type or any expression
    arguments: Arguments | None  # None where it is not a call, or they cannot be counted
    foreign: bool


class Calls:
    """One file, as its call query sees it."""

    def __init__(self, file: SourceFile, grammar: str, rules: CallRules) -> None:
        self.rules = rules
        self._data = grammars.encode(file.text)
        self.root = grammars.parse(grammar, file.text)
        self.is_open = bool(re.search(rules.open_scope, file.text))
        self._roles: dict[int, tuple[str, list[str]]] = {}  # by node: its role and its keys
        self._named: dict[int, Captures] = {}  # by the first byte of the name
        self._marked: dict[str, set[Node]] = defaultdict(set)
        # Each is asked again for every use.
        self.signature = cache(self._signature_of)
        self.other_mentions = cache(self._other_mentions)
        self._occurrences = cache(self._find)
        for captures in grammars.matches(grammar, rules.queries, self.root):
            if "name" in captures:
                self._named.setdefault(captures["name"][0].start_byte, captures)
            elif roles := _ROLES.intersection(captures):
                self._add_role(min(roles), captures)
            else:
                for mark, nodes in captures.items():
                    self._marked[mark].update(nodes)

    def _add_role(self, role: str, captures: Captures) -> None:
        known, keys = self._roles.setdefault(captures[role][0].id, (role, []))
        if known == role and "key" in captures and (key := text_of(captures["key"][0])) not in keys:
            keys.append(key)

    def _signature_of(self, symbol: Symbol) -> Signature:
        for node in self._occurrences(symbol.name):
            captures = self._named.get(node.start_byte, {})
            if first_line(node) == symbol.line and "parameters" in captures and node not in self._marked["opaque"]:
                parameters = captures["parameters"][0]
                return ANYTHING if parameters.has_error else self._signature(parameters)
        return ANYTHING

    def _signature(self, node: Node) -> Signature:
        parameters: list[Parameter] = []
        seen: set[str] = set()
        for role, keys in (self._roles[child.id] for child in node.children if child.id in self._roles):
            if role in _PARAMETERS:
                positional = "keyword" not in role and not seen & {"keywords_follow", "rest"}
                required = role.startswith("required") and (positional or bool(keys))
                parameters += [Parameter(key, required, positional) for key in keys or [""]]
            elif role == "positions_end":
                parameters = [parameter._replace(name="") for parameter in parameters]
            seen.add(role)
        rest = "rest" in seen or self.rules.allows_extra_arguments
        # In some languages a variadic parameter takes named arguments too.
        return Signature(tuple(parameters), rest, bool(seen & {"rest", "keyword_rest"}), "receiver" in seen)

    def uses(self, name: str) -> list[Use]:
        named = (self._named.get(node.start_byte) for node in self._occurrences(name))
        found = [captures for captures in named if captures and "parameters" not in captures]
        return [self._use(captures) for captures in found[:_MOST_USES]]

    def _other_mentions(self, name: str) -> set[int]:
        """The lines where code holds the name without using it: these may declare it, or bind it anew."""
        return {
            first_line(node)
            for node in self._occurrences(name)
            if "parameters" in self._named.get(node.start_byte, ("parameters",))
            and node not in self._marked["unparsed"]
        }

    def bases(self, symbol: Symbol) -> list[str]:
        return sorted(text_of(node) for node in self._marked["base"] if symbol.start <= first_line(node) <= symbol.end)

    def _find(self, name: str) -> list[Node]:
        """The tokens that are the name, which leaves out comments and longer strings."""
        spans = (match.span() for match in re.finditer(re.escape(grammars.encode(name)), self._data))
        nodes = ((self.root.descendant_for_byte_range(*span), span) for span in spans)
        return [node for node, span in nodes if node and node.byte_range == span]

    def _use(self, captures: Captures) -> Use:
        name = captures["name"][0]
        qualifier = text_of(captures["qualifier"][0]) if "qualifier" in captures else ""
        foreign = any(node.start_byte <= name.start_byte < node.end_byte for node in self._marked["foreign"])
        return Use(first_line(name), qualifier, self._arguments(captures), foreign)

    def _arguments(self, captures: Captures) -> Arguments | None:
        if "arguments" not in captures:
            return Arguments(0) if "bare" in captures else None
        node = captures["arguments"][0]
        found = [self._roles.get(child.id, ("", [])) for child in node.named_children if not child.is_extra]
        roles = [role for role, _ in found if role != "ignored"]
        if node.has_error or "spread" in roles or roles == ["tuple"]:
            return None
        keywords = tuple(keys[0] for role, keys in found if role == "keyword")
        return Arguments(len(roles) - len(keywords) + ("piped" in captures), keywords)


@lru_cache(maxsize=64)
def calls_in(file: SourceFile) -> Calls | None:
    rules = rules_for(file.language)
    return Calls(file, file.language.grammar, rules) if rules and file.language else None
