"""Rules for PHP that the grammar accepts and the compiler does not."""

import re
from collections.abc import Iterator

from clawsweep.checks.syntax.faults import Fault, children, declared_twice, names_of
from clawsweep.source.grammars import Node, text_of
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
        uses = children(node, "namespace_use_declaration", "namespace_use_clause")
        classes = [one for one in uses if not re.match(r"use +(function|const) ", text_of(one.parent or one), re.I)]
        names = (children(one, "name") or children(one, "qualified_name", "name") for one in classes)
        yield from declared_twice(name for each in names for name in each[-1:])
