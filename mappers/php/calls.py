import re
from collections.abc import Iterator
from pathlib import Path

from clawsweep.source.call_rules import Binding, CallRules, Supplier, words


def _bindings(statement: str) -> Iterator[Binding]:
    if found := re.match(r"use\s+(?:function\s+|const\s+)?(?:([\w\\]+)\{)?([^;}]+)", statement):
        is_type = not re.search(r"\b(function|const)\s", statement)
        for written, alias in re.findall(r"([\w\\]*\w)(?:\s+as\s+(\w+))?", found[2]):
            path = tuple(re.findall(r"\w+", (found[1] or "") + written))
            yield Binding(alias or path[-1], path, is_type=is_type)


RULES = {
    "php": CallRules(
        (Path(__file__).with_name("calls.scm"),),
        scopes=words("function_definition method_declaration anonymous_function arrow_function"),
        bindings=_bindings,
        package=r"(?m)^(?:<\?php )?namespace +([\w\\]+) *;",
        type_keywords=("class", "interface", "trait", "enum"),
        declares_by_keyword=True,
        provided=words("from tryFrom cases isset empty count sprintf is_array is_string strlen array_merge"),
        selves=words("$this self static"),
        supers=words("parent"),
        member_accessors=words(":: ->"),
        namespace_separator="\\",
        constructor="__construct",
        constructor_calls=words("__construct"),
        bases_in_body=True,
        dynamic=True,
        allows_extra_arguments=True,
        ignores_case=True,
        type_suppliers=(Supplier(r"function __call|\buse Macroable\b", r"\w+"),),
        module_suppliers=(Supplier(r"function_exists\("),),
    )
}
