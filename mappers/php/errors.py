"""Rules for PHP that the grammar accepts and the compiler does not."""

from collections.abc import Iterator

from clawsweep.checks.syntax.faults import Fault, children, declared_twice, names_of
from clawsweep.source.grammars import Node
from clawsweep.source.languages import Language


def faults_in(node: Node, language: Language) -> Iterator[Fault]:
    """Yields the faults in one node of a tree without errors."""
    if node.type == "declaration_list":
        yield from declared_twice(names_of(children(node, "method_declaration")))
        yield from declared_twice(names_of(children(node, "property_declaration", "property_element")))
    elif node.type == "formal_parameters":
        yield from declared_twice(names_of(node.named_children))
    elif node.type == "program" and len(children(node, "namespace_definition")) < 2:
        yield from declared_twice(names_of(children(node, "function_definition")))
