"""Reads the uses, variables, signatures and base types of one file, by the captures that all call queries share.

Of two patterns that capture one thing, the earlier counts. In a large grammar, a wildcard for a parent that its fields
identify compiles much faster than its name.

@name @parameters       a function; the children of @parameters have a role, and @key is a parameter's name:
  @required @optional @required_keyword @optional_keyword @rest @keyword_rest @receiver @ignored
  @keywords_follow @positions_end
@opaque                 the name of a function whose parameters say nothing about its calls
@function               the name of a function, with the type that it @returns or the type that it @extends
@returned               an expression that a function returns
@name                   a use, with an optional @qualifier, and @arguments, @bare (none) or @piped (one more)
  @keyword @spread @ignored @tuple      roles of arguments; a @tuple spreads when it stands alone
@variable               a bound name, with its @type, its @value, the @items that it runs over or what is @entered
@field                  the same for a field that a method assigns; @declarator is a variable in the manner of C
@base                   a type that the enclosing type inherits from
@contract               a type whose announced functions the enclosing type implements, without inheriting anything
@member                 a declared name that only a qualifier reaches
@unscoped               a name that is declared inside a type and visible outside it
@label                  a word that refers to nothing, such as a key
@foreign                code in which `self` may be any object; in @anonymous code it is surely another
@prose                  documentation inside a body
"""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from clawsweep.source import grammars
from clawsweep.source.call_rules import CallRules
from clawsweep.source.conditionals import parse_declarations
from clawsweep.source.grammars import Captures, Node, first_line, last_line
from clawsweep.source.outline import Symbol, declared_by
from clawsweep.source.signatures import ANYTHING, Arguments, Parameter, Signature

_MOST_USES = 400  # of one name in one file
_STRETCH_BYTES = 1024
_LONGEST_EXPRESSION = 10_000
_PARAMETERS = ("required", "optional", "required_keyword", "optional_keyword")
_ROLES = frozenset(
    (*_PARAMETERS, "rest", "keyword_rest", "receiver", "ignored", "keywords_follow", "positions_end")
) | {"keyword", "spread", "tuple"}
_ABOUT_A_NAME = ("name", "variable", "field", "function")
_TOKEN = re.compile(rb"[$@]?[A-Za-z_\x80-\xff][\w$\x80-\xff]*[?!]?")
_LETTER = re.compile(rb"[\w$]")
_IDENTIFIER = re.compile(r".*identifier|name|variable_name|constant|alias|instance_variable")
_KEYS = frozenset({"property_identifier", "field_identifier", "statement_identifier"})
_ACCESSORS = frozenset({".", "?.", "&.", "->", "?->", "::", "\\"})


class Use(NamedTuple):
    """One place where code writes a name."""

    name: str
    qualifier: str  # what stands before the name: a module, a type or any expression
    line: int
    node: Node | None = None
    called: bool = False
    arguments: Arguments | None = None  # None where it is not a call, or they cannot be counted
    certain: bool = False  # a pattern knows it for a use; any other word might bind the name instead


@dataclass
class _Stretch:
    """What the query captures in one stretch of the file, by the first byte or the id of a node."""

    about: dict[tuple[str, int], Captures] = field(default_factory=dict)
    roles: dict[int, tuple[str, list[Node]]] = field(default_factory=dict)
    marked: dict[str, list[Node]] = field(default_factory=lambda: defaultdict(list))


class Calls:
    """One parsed file. The query costs more than parsing, so it runs only over the stretches asked about."""

    def __init__(self, text: str, grammar: str, rules: CallRules) -> None:
        self.rules = rules
        self._grammar = grammar
        self._data = grammars.encode(text)
        self._root = parse_declarations(grammar, text)
        self.has_errors = self._root.has_error
        self._line_starts = [0, *(match.end() for match in re.finditer(b"\n", self._data)), len(self._data)]
        self._stretch = cache(self._read_stretch)
        self._node_at = cache(self._root.descendant_for_byte_range)  # which walks down from the root each time
        self.signature = cache(self._signature_of)
        self.occurrences = cache(self._find)

    def text(self, node: Node) -> str:
        """Returns the source of a node, or a stand-in that means nothing if it is very long."""
        too_long = node.end_byte - node.start_byte > _LONGEST_EXPRESSION
        return "?" if too_long else self._data[node.start_byte : node.end_byte].decode(errors="replace")

    def about(self, kind: str, name: Node) -> Captures:
        """Returns what is captured along with a @name, @variable, @field or @function."""
        return self._at(name).about.get((kind, name.start_byte), {})

    def is_marked(self, mark: str, node: Node) -> bool:
        """Says whether the node lies in one that has this capture."""
        return any(one.start_byte <= node.start_byte < one.end_byte for one in self._at(node).marked.get(mark, ()))

    def marked(self, mark: str, first: int, last: int) -> list[Node]:
        """Returns the nodes with this capture that start on these lines."""
        start, end = self._span(first, last)
        stretches = map(self._stretch, range(start // _STRETCH_BYTES, end // _STRETCH_BYTES + 1))
        found = (node for stretch in stretches for node in stretch.marked.get(mark, ()))
        return list(dict.fromkeys(node for node in found if start <= node.start_byte < end))

    def name_of(self, symbol: Symbol) -> Node | None:
        """Returns the token that declares a symbol."""
        tokens = self.tokens(symbol.name, symbol.line, symbol.line)[:4]
        # A field can bear the name of its type, which then comes first.
        bound = (node for node in tokens if len(tokens) > 1 and symbol.kind == "value" and self.about("variable", node))
        return next(chain(bound, tokens), None)

    def tokens(self, name: str, first: int, last: int) -> list[Node]:
        """Returns the tokens that are the name on these lines, also behind the `$` with which PHP declares a field."""
        span = self._span(first, last)
        marked = (node for node in self.occurrences(f"${name}", *span) if node.named_child_count)
        return [*self.occurrences(name, *span), *(node.named_children[0] for node in marked)]

    def uses(self, name: str) -> list[Use]:
        """Returns the uses of one name in the whole file."""
        found = (self._use(node, name) for node in self.occurrences(name, 0, len(self._data)))
        return [*filter(None, found), *self._calls_in_macros(name, 0, len(self._data))]

    def uses_on(self, line: int) -> Iterator[Use]:
        """Yields the uses of any name on one line."""
        start, end = self._span(line, line)
        for word in dict.fromkeys(_TOKEN.findall(self._data, start, min(end, start + _STRETCH_BYTES))):
            written = word.decode(errors="replace")
            for name in dict.fromkeys([written, written.rstrip("?!"), written.rstrip("?!").lstrip("@")]):
                if nodes := self.occurrences(name, start, end):
                    yield from filter(None, (self._use(node, name) for node in nodes[:10]))
                    break
            yield from self._calls_in_macros(written, start, end)

    def scope_of(self, node: Node) -> Node | None:
        """Returns the innermost node around this one that limits variables."""
        scope = node.parent
        while scope and scope.type not in self.rules.scopes:
            scope = scope.parent
        return scope

    def prose(self, symbol: Symbol) -> range:
        """Returns the lines of the documentation at the start of a symbol's body."""
        found = self.marked("prose", symbol.header_end + 1, min(symbol.header_end + 1, symbol.end))
        return range(first_line(found[0]), last_line(found[0]) + 1) if found else range(0)

    def _span(self, first: int, last: int) -> tuple[int, int]:
        final = len(self._line_starts) - 1
        return self._line_starts[min(first - 1, final)], self._line_starts[min(last, final)]

    def _at(self, node: Node) -> _Stretch:
        return self._stretch(node.start_byte // _STRETCH_BYTES)

    def _read_stretch(self, number: int) -> _Stretch:
        stretch = _Stretch()
        span = (number * _STRETCH_BYTES, (number + 1) * _STRETCH_BYTES)
        for captures in grammars.matches(self._grammar, self.rules.queries, self._root, span):
            if "declarator" in captures:
                name, is_function = declared_by(captures["declarator"][0])
                kind, stated = ("function", "returns") if is_function else ("variable", "type")
                captures |= {kind: [name], stated: captures["type"]}
            if roles := _ROLES.intersection(captures):
                role = min(roles)
                known, keys = stretch.roles.setdefault(captures[role][0].id, (role, []))
                keys += [key for key in captures.get("key", ()) if known == role and key not in keys]
                stretch.marked["label"] += captures.get("key", [])
            elif subject := next((one for one in _ABOUT_A_NAME if one in captures), None):
                key = (subject, captures[subject][0].start_byte)
                earlier = stretch.about.get(key, {})
                stretch.about[key] = earlier if earlier and subject == "name" else captures | earlier
            else:
                for mark, nodes in captures.items():
                    stretch.marked[mark] += nodes
        return stretch

    def _role(self, node: Node) -> tuple[str, list[str]]:
        role, keys = self._at(node).roles.get(node.id, ("", []))
        return role, [self.text(key) for key in keys]

    def _signature_of(self, symbol: Symbol) -> Signature:
        for node in self.tokens(symbol.name, symbol.line, symbol.line):
            if (parameters := self.about("name", node).get("parameters")) and not self.is_marked("opaque", node):
                return ANYTHING if parameters[0].has_error else self._signature(parameters[0])
        return ANYTHING

    def _signature(self, node: Node) -> Signature:
        parameters: list[Parameter] = []
        seen: set[str] = set()
        for role, keys in (self._role(child) for child in node.children if not child.is_extra):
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

    def _find(self, name: str, start: int, end: int) -> list[Node]:
        """Returns the tokens that are the name, or a dotted name with it as a part. Comments and strings are none."""
        found = []
        for first, last in islice(self._whole_words(grammars.encode(name), start, end), _MOST_USES):
            node = self._node_at(first, last)
            if node and node.end_byte == last:
                is_part = not node.child_count and _IDENTIFIER.fullmatch(node.type)
                found += [node] if node.start_byte == first or is_part else []
        return found

    def _whole_words(self, word: bytes, start: int, end: int) -> Iterator[tuple[int, int]]:
        data = self._data
        while word and (at := data.find(word, start, end)) >= 0:
            start = at + len(word)
            if not (_LETTER.match(data, start) or (at and _LETTER.match(data, at - 1))):
                yield at, start

    def _calls_in_macros(self, name: str, start: int, end: int) -> Iterator[Use]:
        """Yields the plain calls of a name in the bodies of macros, which a grammar leaves as text."""
        places = self._whole_words(grammars.encode(name), start, end) if self.rules.macro_body else ()
        for first, last in islice(places, _MOST_USES):
            body = self._node_at(first, last)
            if body and body.parent and body.type == self.rules.macro_body and self._data.startswith(b"(", last):
                head, before = self._data[body.parent.start_byte : body.start_byte], self._data[body.start_byte : first]
                is_parameter = self._data[first:last] in _TOKEN.findall(head)
                if not (is_parameter or before.endswith((b".", b"->", b"#")) or before.count(b'"') % 2):
                    yield Use(name, "", bisect(self._line_starts, first), called=True)

    def _use(self, node: Node, name: str) -> Use | None:
        captures = self.about("name", node)
        is_name = _IDENTIFIER.fullmatch(node.type) or "arguments" in captures  # a keyword can be called, as `super` is
        if "parameters" in captures or self.about("variable", node) or not is_name:
            return None
        qualifier = self.text(captures["qualifier"][0]) if "qualifier" in captures else self._qualifier(node, name)
        if not captures and not qualifier and (node.type in _KEYS or self.is_marked("label", node)):
            return None
        called = "arguments" in captures or self._data.startswith((b"(", b"!("), node.end_byte)
        return Use(name, qualifier, first_line(node), node, called, self._arguments(captures), bool(captures))

    def _qualifier(self, node: Node, name: str) -> str:
        """Returns the expression before a name that no pattern captures with one."""
        if dotted := self.text(node).removesuffix(name).removeprefix("#"):
            return dotted.removesuffix(".")
        parent = node.parent
        if parent and parent.start_byte == node.start_byte and parent.type.startswith(("generic", "template")):
            node, parent = parent, parent.parent
        accessor = node.prev_sibling
        if not parent or not accessor or self.text(accessor) not in _ACCESSORS or accessor.end_byte < node.start_byte:
            return ""
        whole = parent.parent if parent.start_byte == accessor.start_byte and "suffix" in parent.type else parent
        start = whole.start_byte if whole else accessor.start_byte
        if whole and whole.type.endswith("token_tree"):
            start = self._start_of_path(accessor)
        is_short = 0 < accessor.start_byte - start <= _LONGEST_EXPRESSION
        return self._data[start : accessor.start_byte].decode(errors="replace") if is_short else "?"

    def _start_of_path(self, accessor: Node) -> int:
        """Returns where the expression before an accessor starts, in the unparsed input of a macro."""
        first = accessor
        while (before := first.prev_sibling) and (
            self.text(before) in _ACCESSORS or self.text(first) in _ACCESSORS or first.type.endswith("token_tree")
        ):
            first = before
        return first.start_byte

    def _arguments(self, captures: Captures) -> Arguments | None:
        if "arguments" not in captures:
            return Arguments(0) if "bare" in captures else None
        node = captures["arguments"][0]
        found = [self._role(child) for child in node.named_children if not child.is_extra]
        roles = [role for role, _ in found if role != "ignored"]
        if node.has_error or "spread" in roles or roles == ["tuple"]:
            return None
        keywords = tuple(keys[0] for role, keys in found if role == "keyword")
        return Arguments(len(roles) - len(keywords) + ("piped" in captures), keywords)
