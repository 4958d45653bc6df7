"""Rules for JavaScript and TypeScript that the grammar accepts and the compiler does not."""

import re
from collections.abc import Iterator

from clawsweep.checks.syntax.faults import Fault, children, declared_twice, field, names_of, nearest, stray_jump
from clawsweep.source.components import COMPONENT_GRAMMARS
from clawsweep.source.grammars import Node, first_line, text_of
from clawsweep.source.languages import Language

_FUNCTIONS = {
    "function_declaration",
    "function_expression",
    "arrow_function",
    "method_definition",
    "generator_function",
    "generator_function_declaration",
}
_LOOPS = ("for_statement", "for_in_statement", "while_statement", "do_statement")


def faults_in(node: Node, language: Language) -> Iterator[Fault]:
    """Yields the faults in one node of a tree without errors."""
    # The scripts of a component share a tree, but not a scope.
    if node.type == "statement_block" or (
        node.type == "program" and (language.name not in COMPONENT_GRAMMARS or "</script" not in text_of(node))
    ):
        yield from _redeclared(node, is_typed=language.name != "javascript")
    elif node.type == "lexical_declaration" and field(node, "kind") == "const":
        if (
            any(one.named_child_count == 1 for one in children(node, "variable_declarator"))
            and language.name == "javascript"
        ):
            yield Fault(first_line(node), "a `const` has no value")
    elif node.type == "await_expression" and re.match(r"await +\w", text_of(node)):
        function = nearest(node, _FUNCTIONS)
        if function and all(child.type != "async" for child in function.children):
            yield Fault(first_line(node), "`await` is in a function that is not `async`")
    elif node.type == "try_statement" and not children(node, "catch_clause finally_clause"):
        yield Fault(first_line(node), "`try` has no `catch` or `finally`")
    elif node.type == "class_body":
        methods = names_of(one for one in children(node, "method_definition") if one.children[0].type != "static")
        yield from declared_twice(name for name in methods if text_of(name) == "constructor")
    elif node.type == "arrow_function":
        yield from declared_twice(children(node, "formal_parameters", "identifier"))
    elif node.type == "import_statement" and nearest(node, _FUNCTIONS):
        yield Fault(first_line(node), "`import` is inside a function")
    elif node.type == "jsx_element":
        opening, closing = (field(tag, "name") for tag in (node.children[0], node.children[-1]))
        if opening != closing:
            yield Fault(first_line(node.children[-1]), f"`</{closing}>` does not close `<{opening}>`")
    yield from stray_jump(node, _FUNCTIONS, _LOOPS, ["switch_statement"])


def _redeclared(scope: Node, *, is_typed: bool) -> Iterator[Fault]:
    holders = [scope, *children(scope, "export_statement")]
    variables = [one for holder in holders for one in children(holder, "lexical_declaration", "variable_declarator")]
    classes = [one for holder in holders for one in children(holder, "class_declaration")]
    functions = names_of(one for holder in holders for one in children(holder, "function_declaration"))
    specifiers = children(scope, "import_statement", "import_clause", "named_imports", "import_specifier")
    imported = children(scope, "import_statement", "import_clause", "identifier")
    imported += [one.child_by_field_name("alias") or one.named_children[0] for one in specifiers]
    if is_typed:  # an imported name may be a type, which can share its name with a value
        yield from declared_twice(imported)
        yield from declared_twice([*names_of(variables + classes), *functions])
    else:  # a script may declare a function again
        once = {text_of(name): name for name in functions}
        yield from declared_twice([*names_of(variables + classes), *once.values(), *imported])
    defaults = [one for one in holders[1:] if re.match(r"export default (?!interface|(async )?function)", text_of(one))]
    if len(defaults) > 1:
        yield Fault(first_line(defaults[1]), "there are two default exports")
