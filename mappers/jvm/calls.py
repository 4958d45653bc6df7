import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from clawsweep.source.call_rules import CONSTRUCTOR, Binding, CallRules, Supplier, words

HERE = Path(__file__).parent


def _bindings(statement: str) -> Iterator[Binding]:
    if found := re.match(r"import\s+(?:static\s+)?([\w.]*\w)(\.\*)?(?:\s+as\s+(\w+))?", statement):
        path = tuple(found[1].split("."))
        yield Binding("*" if found[2] else found[3] or path[-1], path)


_JAVA = CallRules(
    (HERE / "java-calls.scm",),
    scopes=words("""block method_declaration constructor_declaration lambda_expression for_statement catch_clause
        enhanced_for_statement try_with_resources_statement class_body interface_body enum_body record_declaration"""),
    bindings=_bindings,
    package=r"(?m)^package +([\w.]+)",
    type_keywords=("class", "interface", "enum", "record", "object", "typealias"),
    has_globals=False,
    provided=words("toString equals hashCode clone copy values valueOf name ordinal compareTo wait notify"),
    implicit_self=True,
    constructor_calls=words("super this"),
    overloads=True,
    marks_overrides=True,
    type_suppliers=(
        Supplier(
            r"@(lombok\.)?(Data|Value|Getter|Setter|With|\w*Builder)\b", r"(get|set|is|with)[A-Z].*|(toB|b)uilder"
        ),
        Supplier(r"@(lombok\.)?(Data|Value|\w+Constructor)\b|\brecord \w+[(<]", CONSTRUCTOR),
        Supplier(r"@(Delegate|Accessors)\b"),
    ),
)
_KOTLIN = replace(
    _JAVA,
    queries=(HERE / "kotlin-calls.scm",),
    scopes=words("""statements function_declaration secondary_constructor lambda_literal anonymous_function
        for_statement class_body enum_class_body class_declaration"""),
    has_globals=True,
    file_private=r"(?m)^private\b",
    declares_by_keyword=True,
    provided=_JAVA.provided | words("let run apply also use with to check require error print listOf mapOf setOf it"),
    makers=words("apply also copy"),
    extends_libraries=True,
    imports_extensions=True,
    type_suppliers=(Supplier(r"\b(expect|actual) (class|object)\b"), Supplier(r"\bclass\b[^{]*\w by \w")),
)
RULES = {"java": _JAVA, "kotlin": _KOTLIN}
