"""Rules for Protocol Buffers that the grammar accepts and the compiler does not."""

from collections.abc import Iterator

from clawsweep.checks.syntax.faults import Fault, children, declared_twice
from clawsweep.source.grammars import Node
from clawsweep.source.languages import Language


def faults_in(node: Node, language: Language) -> Iterator[Fault]:
    """Yields the faults in one node of a tree without errors."""
    if node.type == "message_body":
        fields = children(node, "field map_field") + children(node, "oneof", "oneof_field")
        yield from declared_twice(name for one in fields for name in children(one, "identifier"))
        yield from declared_twice(number for one in fields for number in children(one, "field_number"))
