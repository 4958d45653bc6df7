"""Rules for C# that the grammar accepts and the compiler does not."""

from collections.abc import Iterator

from clawsweep.checks.syntax.faults import Fault, children, declared_twice, names_of
from clawsweep.source.grammars import Node, text_of
from clawsweep.source.languages import Language
from clawsweep.text import compact


def faults_in(node: Node, language: Language) -> Iterator[Fault]:
    """Yields the faults in one node of a tree without errors."""
    if language.name == "csharp" and node.type in ("declaration_list", "block"):
        variables = children(
            node, "field_declaration local_declaration_statement", "variable_declaration", "variable_declarator"
        )
        yield from declared_twice(names_of(variables))
        yield from declared_twice(names_of(children(node, "method_declaration")), _header)


def _header(method: Node) -> tuple[str, ...]:
    """Returns a method's header and its kind of body, which tells the halves of a partial method apart."""
    return tuple(
        child.type if child.type in ("block", "arrow_expression_clause") else compact(text_of(child))
        for child in method.named_children
    )
