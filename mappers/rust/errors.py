"""Rules for Rust that the grammar accepts and the compiler does not."""

import re
from collections.abc import Iterator

from clawsweep.checks.syntax.faults import Fault, declared_twice, names_of
from clawsweep.source.grammars import Node, text_of
from clawsweep.source.languages import Language

_ITEMS = ("function_item", "struct_item", "enum_item", "trait_item", "const_item", "mod_item", "field_declaration")
_PLAIN_ATTRIBUTE = re.compile(r"#\[(?:derive|test|inline|allow|must_use)\b")


def faults_in(node: Node, language: Language) -> Iterator[Fault]:
    """Yields the faults in one node of a tree without errors."""
    if node.type in ("source_file", "declaration_list", "field_declaration_list"):
        items, is_plain = [], True
        for child in node.named_children:
            if child.type == "attribute_item":  # a condition or a macro can take the item away
                is_plain &= bool(_PLAIN_ATTRIBUTE.match(text_of(child)))
            elif "comment" not in child.type:
                items += [child] if is_plain and child.type in _ITEMS and "#![cfg" not in text_of(child) else []
                is_plain = True
        yield from declared_twice(names_of(items), lambda item: item.type)
