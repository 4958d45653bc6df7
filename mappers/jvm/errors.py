"""Rules for Java that the grammar accepts and the compiler does not."""

from collections.abc import Iterator

from clawsweep.checks.syntax.faults import Fault, children, declared_twice, field, names_of, stray_jump
from clawsweep.source.grammars import Node, text_of
from clawsweep.source.languages import Language
from clawsweep.text import compact

_FUNCTIONS = ("method_declaration", "constructor_declaration", "lambda_expression")
_LOOPS = ("for_statement", "enhanced_for_statement", "while_statement", "do_statement")


def faults_in(node: Node, language: Language) -> Iterator[Fault]:
    """Yields the faults in one node of a tree without errors."""
    if language.name != "java":
        return
    if node.type in ("class_body", "interface_body", "block", "constructor_body"):
        yield from declared_twice(
            names_of(children(node, "field_declaration local_variable_declaration", "variable_declarator"))
        )
        yield from declared_twice(names_of(children(node, "method_declaration")), _parameter_types)
    yield from stray_jump(node, _FUNCTIONS, _LOOPS, ["switch_expression"])


def _parameter_types(method: Node) -> tuple[str, ...]:
    parameters = children(method, "formal_parameters", "formal_parameter spread_parameter")
    types = (field(one, "type") + field(one, "dimensions") or text_of(one) for one in parameters)
    return field(method, "type_parameters"), *map(compact, types)
