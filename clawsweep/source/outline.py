"""The outline of a file: the symbols that it declares and its imports, as a language's symbol query captures them.

Of two patterns that find one name, the earlier counts.

@function @type @value @block   a declaration, with:
  @name         its name, plain or qualified; or @declarator, in the manner of C
  @owner        what qualifies it besides the symbols around it
  @label        the argument that tells a block from its neighbours
  @body         where the signature ends, unless the node has a field of that name
  @content      what a value holds: a closure makes it a function
  @last         its last node, if the declaration is not one node
@import         a statement that brings in names, with an optional @last
@closure        a function without a name; its variables are no symbols
@template       code that a macro copies elsewhere, so that its functions are not local
@preface        a comment or an attribute, which belongs to the declaration right below it
"""

import re
from collections.abc import Iterator
from importlib import import_module
from typing import Literal, NamedTuple, get_args

from clawsweep.secrets import mask
from clawsweep.source import grammars
from clawsweep.source.conditionals import parse_declarations
from clawsweep.source.grammars import Captures, Node, first_line, last_line
from clawsweep.source.languages import Language
from clawsweep.text import squeeze

# `block` groups code without declaring a name that others use: a Rust `impl`, a `describe(...)`, a namespace.
SymbolKind = Literal["function", "type", "value", "block"]


class Symbol(NamedTuple):
    name: str
    qualified: str  # with its enclosing symbols, or a Go method's receiver: `Store.save`
    kind: SymbolKind
    start: int  # first line, with decorators and the comment above; lines count from 1
    line: int  # the line of the name
    header_end: int  # last line of the signature
    end: int
    local: bool  # declared inside a function, so no other file can name it
    has_body: bool = True  # False for a function that is only announced, as in a prototype or an interface
    body_column: int = 0  # where a function's body starts, if that is on the last line of its signature


class Import(NamedTuple):
    start: int
    end: int
    text: str  # the whole statement


class Outline(NamedTuple):
    symbols: list[Symbol]  # in order of position, an outer one before those inside it
    imports: list[Import]


_KINDS: frozenset[SymbolKind] = frozenset(get_args(SymbolKind))
_MAX_NAME = 120
_LONGEST_HEADER = 1000  # bytes
_QUOTES = "\"'`"
_NAME_PART = re.compile(r"operator\b.*|[~$]?\w[\w$-]*[?!=]?")
_TYPE_ARGUMENTS = re.compile(r"(?<=\w)(?<!operator)(<.*>|\[.*\])|'\w+ |\b(mut|dyn) ")


class Declaration(NamedTuple):
    start_byte: int
    end_byte: int
    kind: SymbolKind
    name: Node
    captures: Captures
    node: Node


def extract_outline(language: Language, text: str) -> Outline:
    """Returns the symbols and imports of a file."""
    if (first := language.queries[0]).suffix == ".py":
        found: Outline = import_module(f"clawsweep.mappers.{first.parent.name}.{first.stem}").read_outline(text)
        return found
    return _Reader(language, text).outline()


class _Reader:
    def __init__(self, language: Language, text: str) -> None:
        self.data = grammars.encode(text)
        self.imports: list[Import] = []
        self.closures: dict[int, Node] = {}  # by first byte
        self.templates: list[range] = []  # of bytes
        self.prefaces: dict[int, int] = {}  # first line by last line
        self.declared: list[Captures] = []
        prefaces = []
        for captures in grammars.matches(
            language.grammar, language.queries, parse_declarations(language.grammar, text)
        ):
            if "preface" in captures:
                prefaces.append(captures["preface"])
            elif "closure" in captures:
                self.closures[captures["closure"][0].start_byte] = captures["closure"][0]
            elif "template" in captures:
                self.templates.append(range(*captures["template"][0].byte_range))
            elif "import" in captures:
                self._add_import(captures["import"][0], captures.get("last", captures["import"])[-1])
            else:
                self.declared.append(captures)
        for nodes in prefaces:
            self._add_preface(nodes[0], nodes[-1])

    def outline(self) -> Outline:
        symbols: list[Symbol] = []
        around: list[tuple[Declaration, Symbol]] = []
        closures = sorted(self.closures, reverse=True)
        closure_end = 0
        imported = {entry.start for entry in self.imports}
        for found in sorted(self._declarations(), key=lambda found: (found.start_byte, -found.end_byte)):
            while around and not _encloses(around[-1][0], found):
                around.pop()
            while closures and closures[-1] < found.start_byte:
                closure_end = max(closure_end, self.closures[closures.pop()].end_byte)
            parent = around[-1][1] if around else None
            in_closure = found.start_byte < closure_end
            local = bool(
                parent and (parent.local or parent.kind == "function" or (in_closure and parent.kind == "value"))
            )
            if local and found.kind == "function":
                local = not any(found.start_byte in template for template in self.templates)
            is_member = parent is not None and parent.kind == "type" and parent.local
            if found.kind == "value" and not is_member and (local or in_closure or first_line(found.node) in imported):
                continue
            if local and "declarator" in found.captures and "value" in found.captures:
                continue  # `Lock guard(mutex);` reads like a prototype
            symbols.append(self._symbol(found, parent, local, symbols[-1].line if symbols else 0))
            around.append((found, symbols[-1]))
        return Outline(symbols, sorted(self.imports))

    def _text(self, node: Node) -> str:
        return self.data[node.start_byte : node.end_byte].decode(errors="replace")

    def _add_import(self, first: Node, last: Node) -> None:
        text = self.data[first.start_byte : last.end_byte].decode(errors="replace")
        self.imports.append(Import(first_line(first), last_line(last), text.strip()))

    def _add_preface(self, first: Node, last: Node) -> None:
        start, column = first.start_byte, first.start_point[1]
        if column < 200 and not self.data[start - column : start].strip():
            self.prefaces[last_line(last)] = first_line(first)

    def _declarations(self) -> Iterator[Declaration]:
        seen = set()
        for captures in self.declared:
            (kind,) = _KINDS.intersection(captures)
            node = captures[kind][0]
            if "declarator" in captures:
                name, is_function = declared_by(captures["declarator"][0])
                kind = "function" if is_function and kind == "value" else kind
            else:
                name = captures["name"][0]
            if "content" in captures and self.closures.get((content := captures["content"][0]).start_byte) == content:
                kind = "function"
                captures["body"] = content.children_by_field_name("body") or [content]
            if name.start_byte not in seen and name.end_byte > name.start_byte:
                seen.add(name.start_byte)
                end = captures["last"][0] if "last" in captures else node
                yield Declaration(node.start_byte, end.end_byte, kind, name, captures, node)

    def _symbol(self, found: Declaration, parent: Symbol | None, local: bool, previous_line: int) -> Symbol:
        path = self._path(found)
        line = first_line(found.name)
        start = min(line, first_line(found.node))
        while self.prefaces.get(start - 1, 0) > previous_line:
            start = self.prefaces[start - 1]
        end = last_line(found.captures["last"][0] if "last" in found.captures else found.node)
        qualified = ".".join([parent.qualified, *path] if parent else path)
        body = found.captures["body"][0] if "body" in found.captures else found.node.child_by_field_name("body")
        header_end = line if line == end else min(max(_header_end(found, body, end), line), end)
        # A macro after the parameters ends a C++ declaration early, whether or not a body follows.
        has_body = body is not None or any(child.is_missing for child in found.node.children[-1:])
        column = self._column(body) if body and found.kind == "function" and first_line(body) == header_end else 0
        return Symbol(path[-1], qualified, found.kind, start, line, header_end, end, local, has_body, column)

    def _column(self, node: Node) -> int:
        """Returns how many characters stand before a node on its line, or 0 far into a line of minified code."""
        start, column = node.start_byte, node.start_point[1]
        return len(self.data[start - column : start].decode(errors="replace")) if column < _LONGEST_HEADER else 0

    def _path(self, found: Declaration) -> list[str]:
        """Returns the parts of a declaration's name, with whatever qualifies it in the declaration itself."""
        name = self._text(found.name)
        if "label" in found.captures:
            label = self._text(found.captures["label"][0]).removeprefix("(").removesuffix(")")
            return [f"{_shortened(name)}({_shortened(label)})"]
        if "owner" in found.captures:
            name = f"{self._text(found.captures['owner'][0])}.{name}"
        elif name.isidentifier():
            return [name]
        name = _shortened(name)
        if name[0] in _QUOTES:
            return [name.strip(_QUOTES) or name]
        return _NAME_PART.findall(_TYPE_ARGUMENTS.sub("", name)) or [name]


def _shortened(name: str) -> str:
    """Cuts a long name, masking it first since half a credential would no longer be recognised."""
    return squeeze(name if len(name) <= _MAX_NAME else mask(name))[:_MAX_NAME]


def declared_by(declarator: Node) -> tuple[Node, bool]:
    """Returns the name inside a C declarator, and whether it names a function."""
    node, is_function = declarator, False
    while True:
        if node.type.endswith("declarator") and node.named_child_count:
            if node.type not in ("parenthesized_declarator", "attributed_declarator"):
                is_function = node.type == "function_declarator"
            node = node.child_by_field_name("declarator") or _inner_declarator(node)
        elif node.has_error and (name := node.child_by_field_name("name")):
            node = name  # after an export macro, the return type is taken for a scope
        else:
            return node, is_function


def _inner_declarator(node: Node) -> Node:
    return node.named_children[0 if node.type == "attributed_declarator" else -1]


def _encloses(outer: Declaration, inner: Declaration) -> bool:
    return inner.start_byte < outer.end_byte and outer.node != inner.node


def _header_end(found: Declaration, body: Node | None, end: int) -> int:
    if body is None:
        return end if found.kind == "function" else 0
    if first_line(body) <= first_line(found.name):
        return 0
    before = body.prev_sibling
    while before is not None and before.is_extra:
        before = before.prev_sibling
    return last_line(before) if before else 0
