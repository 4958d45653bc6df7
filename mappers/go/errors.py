"""Rules for Go that the grammar accepts and the compiler does not."""

import re
from collections import Counter
from collections.abc import Iterator

from clawsweep.checks.syntax.faults import Fault, children, declared_twice, field, names_of, stray_jump
from clawsweep.source.grammars import Node, first_line, last_line, text_of
from clawsweep.source.languages import Language

# Only of the standard library is it certain that a package bears the name of its folder.
_STANDARD = re.compile(
    r"(archive|bufio|bytes|cmp|compress|container|context|crypto|database|embed|encoding|errors|flag|fmt|hash|html|io|iter"
    r"|log|maps|math|mime|net|os|path|reflect|regexp|runtime|slices|sort|strconv|strings|sync|syscall|testing|text|time"
    r"|unicode|unsafe)(/[a-z]+(32|64|256|512)?)*"
)
_FUNCTIONS = ("function_declaration", "method_declaration", "func_literal")
_SWITCHES = ("expression_switch_statement", "type_switch_statement", "select_statement")


def faults_in(node: Node, language: Language) -> Iterator[Fault]:
    """Yields the faults in one node of a tree without errors."""
    if node.type == "source_file":
        yield from _unused_imports(node)
        functions = [name for name in names_of(children(node, "function_declaration")) if text_of(name) != "init"]
        others = children(node, "type_declaration var_declaration const_declaration", "type_spec var_spec const_spec")
        yield from declared_twice(functions + names_of(others))
        yield from declared_twice(names_of(children(node, "method_declaration")), _receiver)
        for statement in children(node, "short_var_declaration block") if children(node, "package_clause") else ():
            yield Fault(first_line(statement), "a statement is outside a function")
    elif node.type in _FUNCTIONS[:2]:
        yield from _unused_variables(node)
    elif node.type == "statement_list":
        yield from _without_new_variables(node)
    elif node.type in ("literal_value", "argument_list", "parameter_list"):
        *_, last, closing = (child for child in node.children if child.type != "comment")
        if last.is_named and last_line(last) < first_line(closing):
            yield Fault(last_line(last), "`,` is missing before the line break")
    yield from stray_jump(node, _FUNCTIONS, ["for_statement"], _SWITCHES)


def _receiver(method: Node) -> str:
    return "".join(re.findall(r"\w+", field(method, "receiver").partition("[")[0])[-1:])


def _unused_imports(file: Node) -> Iterator[Fault]:
    specs = children(file, "import_declaration", "import_spec")
    specs += children(file, "import_declaration", "import_spec_list", "import_spec")
    code = "\n".join(
        text_of(child) for child in file.named_children if child.type not in ("import_declaration", "comment")
    )
    for spec in specs:
        path = field(spec, "path")[1:-1]
        name = field(spec, "name") or (path.rpartition("/")[2] if _STANDARD.fullmatch(path) else "_")
        if name not in "._" and not re.search(rf"{re.escape(name)}\s*[./]", code):
            yield Fault(first_line(spec), f"`{path}` is imported and not used")


def _unused_variables(function: Node) -> Iterator[Fault]:
    """Yields each variable whose name appears nowhere else in the function."""
    words, pending = Counter(re.findall(r"\w+", text_of(function))), [function]
    while pending:
        pending += (node := pending.pop()).named_children
        declared = names_of([node]) if node.type == "var_spec" else []
        if node.type == "short_var_declaration":
            declared = node.named_children[0].named_children
        for name in declared:
            if text_of(name) != "_" and words[text_of(name)] == 1:
                yield Fault(first_line(name), f"`{text_of(name)}` is declared and not used")


def _without_new_variables(block: Node) -> Iterator[Fault]:
    declared: set[str] = set()
    for statement in children(block, "short_var_declaration"):
        names = set(map(text_of, statement.named_children[0].named_children))
        if names <= declared:
            yield Fault(first_line(statement), "`:=` declares no new variable")
        declared |= names
