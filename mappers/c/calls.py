import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from clawsweep.source.call_rules import WILDCARD, Binding, CallRules, words

from .conditions import stands_in

HERE = Path(__file__).parent


def _bindings(statement: str) -> Iterator[Binding]:
    if used := re.match(r"using (namespace )?([\w:]+);", statement):
        path = tuple(re.findall(r"\w+", used[2]))
        yield from [Binding(WILDCARD if used[1] else path[-1], path)] if path else []


_C = CallRules(
    (HERE / "c-calls.scm", HERE / "calls.scm"),
    scopes=words(
        "compound_statement function_definition for_statement for_range_loop lambda_expression field_declaration_list"
    )
    | words("declaration_list"),
    bindings=_bindings,
    nested_namespaces=True,
    file_private=r"(?m)^\s*static\b|#\s*define\b",
    has_prototypes=True,
    macro_body="preproc_arg",
    stands_in=stands_in,
    provided=words("""NULL std size_t ssize_t malloc calloc realloc free memcpy memmove memset memcmp strlen strcmp
        strncmp strchr printf fprintf snprintf assert errno"""),
    selves=frozenset(),
    supers=frozenset(),
)
_CPP = replace(
    _C,
    queries=(HERE / "cpp-calls.scm", HERE / "calls.scm"),
    selves=words("this"),
    implicit_self=True,
    wrappers=words("unique_ptr shared_ptr"),
    scattered_members=True,
    overloads=True,
    copies_implicitly=True,
)
RULES = {"c": _C, "cpp": _CPP, "cuda": _CPP}
