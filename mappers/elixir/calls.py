import re
from collections.abc import Iterator
from pathlib import Path

from clawsweep.source.call_rules import WILDCARD, Binding, CallRules, Supplier, words

_STATEMENT = re.compile(
    r"(alias|import|require)[ (]+([\w.]*\w)(?:\.\{([^}]*)\})?(?:,\s*as: (\w+))?(,\s*only: \[[^]]*)?"
)


def _bindings(statement: str) -> Iterator[Binding]:
    if found := _STATEMENT.match(statement):
        verb, module, several, alias, only = found.groups()
        for member in re.findall(r"[\w.]+", several) if several else [""]:
            path = tuple(filter(None, f"{module}.{member}".split(".")))
            if verb == "import" and only:
                yield from (Binding(name, (*path, name), relative=True) for name in re.findall(r"(\w+[?!]?): \d", only))
            elif verb != "require" or alias:
                yield Binding(WILDCARD if verb == "import" else alias or path[-1], path, relative=True)


RULES = {
    "elixir": CallRules(
        (Path(__file__).with_name("calls.scm"),),
        scopes=frozenset(),
        bindings=_bindings,
        types_are_namespaces=True,
        type_keywords=("defmodule", "defprotocol"),
        has_globals=False,
        declares_by_keyword=True,
        provided=words("""abs apply binary_part div elem hd inspect is_nil is_struct length max min node raise rem round
            self send spawn struct tap then tl to_string trunc get_in put_in update_in exception message child_spec def
            defp defmodule defmacro defstruct if unless case cond for with quote unquote alias import require use"""),
        selves=words("__MODULE__"),
        implicit_self=True,
        bases_in_body=True,
        overloads=True,
        marks_overrides=True,
        type_suppliers=(Supplier(r"\bdef\w*[ (]unquote|\bdefrecord|\bfunction_from_", after_a_rename=False),),
    )
}
