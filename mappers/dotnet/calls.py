import re
from collections.abc import Iterator
from pathlib import Path

from clawsweep.source.call_rules import CONSTRUCTOR, WILDCARD, Binding, CallRules, Supplier, words


def _bindings(statement: str) -> Iterator[Binding]:
    if used := re.match(r"(?:global )?using (?:static )?(?:(\w+) *= *)?(?:global::)?([\w.]+)", statement):
        yield Binding(used[1] or WILDCARD, tuple(used[2].split(".")))


# F# has none: a call with fewer arguments is a partial application, and any `open` can supply a name.
RULES = {
    "csharp": CallRules(
        (Path(__file__).with_name("csharp-calls.scm"),),
        scopes=words("""block method_declaration constructor_declaration local_function_statement lambda_expression
            for_statement foreach_statement using_statement declaration_list class_declaration record_declaration
            operator_declaration indexer_declaration delegate_declaration"""),
        bindings=_bindings,
        package=r"(?m)^namespace +([\w.]+) *;",
        shared_import="global",
        nested_namespaces=True,
        type_keywords=("class", "struct", "interface", "enum", "record"),
        has_globals=False,
        provided=words("ToString Equals GetHashCode GetType MemberwiseClone ReferenceEquals nameof"),
        supers=words("base"),
        constructor_calls=words("base this"),
        implicit_self=True,
        wrappers=words("Task ValueTask Nullable"),
        scattered_members=True,
        extends_libraries=True,
        overloads=True,
        marks_overrides=True,
        type_suppliers=(
            # Each member of an extension block is also a static method that takes the receiver first.
            Supplier(r"\bextension(<.{0,200}>)? *\(", after_a_rename=False),
            Supplier(r"\brecord ", "Deconstruct|PrintMembers"),
            Supplier(r"\b(record|struct|partial) |\bclass \w+(<.{0,200}>)?\(", CONSTRUCTOR),
        ),
    )
}
