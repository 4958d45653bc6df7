"""What the syntax checks return, and helpers for the rules in a mapper's `errors.py`."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from typing import NamedTuple

from clawsweep.source.grammars import Node, first_line, text_of

# A pattern for some words where a shell reads them as a command or a keyword.
SHELL_COMMAND = r"(?m)(?:^|[;&|(){!]|\b(?:then|do|else|if|elif|time) )[ \t]*(?:%s)(?![\w=-])"


class Fault(NamedTuple):
    """A line that no compiler of its language accepts, and what is wrong there."""

    line: int
    message: str


def children(node: Node, *path: str) -> list[Node]:
    """Returns the nodes reached by a path of node types. A step may list several types, with spaces between."""
    nodes = [node]
    for step in map(str.split, path):
        nodes = [child for parent in nodes for child in parent.named_children if child.type in step]
    return nodes


def field(node: Node, name: str) -> str:
    """Returns the text of a node's field, which is empty if it has none."""
    return "".join(map(text_of, node.children_by_field_name(name)))


def names_of(declarations: Iterable[Node]) -> list[Node]:
    """Returns the nodes in the `name` field of each declaration, without `_`."""
    names = (name for node in declarations for name in node.children_by_field_name("name") if name.is_named)
    return [name for name in names if text_of(name) != "_" and not name.type.endswith("pattern")]


def declared_twice(names: Iterable[Node], detail: Callable[[Node], Hashable] = lambda _: None) -> Iterator[Fault]:
    """Yields a fault for each name that repeats an earlier one. `detail` of a declaration tells overloads apart."""
    seen = set()
    for name in sorted(names, key=lambda node: node.start_byte):
        if (key := (text_of(name), detail(name.parent or name))) in seen:
            yield Fault(first_line(name), f"`{key[0]}` is declared twice")
        seen.add(key)


def nearest(node: Node, types: Collection[str]) -> Node | None:
    """Returns the innermost node of one of the types around a node."""
    outer = node.parent
    while outer is not None and outer.type not in types:
        outer = outer.parent
    return outer


def stray_jump(
    node: Node, functions: Collection[str], loops: Collection[str], switches: Collection[str]
) -> list[Fault]:
    """Returns a fault if the node is a `break` or `continue` without a label that has nothing to leave."""
    if node.type not in ("break_statement", "continue_statement") or node.named_child_count:
        return []
    word = node.type.partition("_")[0]
    outer = nearest(node, {*functions, *loops, *(switches if word == "break" else ())})
    return [] if outer and outer.type not in functions else [Fault(first_line(node), f"`{word}` is outside a loop")]
