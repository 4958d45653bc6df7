import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from clawsweep.mapping.grouping import group_by
from clawsweep.repo.paths import folder_of, join, name_of
from clawsweep.source.call_rules import WILDCARD, Binding, CallRules, Module, Modules, words


def _bindings(statement: str) -> Iterator[Binding]:
    *alias, quoted = statement.split()
    path = quoted.strip('"`')
    name = alias[0] if alias else posixpath.basename(re.sub(r"[/.]v\d+$", "", path)).removeprefix("go-")
    yield Binding(WILDCARD if name == "." else name, (), path)


class _Packages(Modules):
    """A package is a folder, and its import path starts with the one that a go.mod above it declares."""

    def locate(self, user: str, specifier: str) -> Module | None:
        hosted = [("/".join(specifier.split("/")[:3]), "")]  # without a go.mod, the root is `host/owner/name`
        for name, root in self._roots or (hosted if specifier.count("/") > 2 else []):
            if f"{specifier}/".startswith(f"{name}/"):
                folder = join(root, specifier.removeprefix(name).lstrip("/"))
                if files := self._folders.get(folder):
                    return Module(folder, tuple(files))
        return None

    def own(self, path: str) -> Module:
        return Module(folder_of(path), tuple(self._folders.get(folder_of(path), [path])))

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        return group_by((path for path in self.paths if path.endswith(".go")), folder_of)

    @cached_property
    def _roots(self) -> list[tuple[str, str]]:
        texts = ((path, self.snapshot.text(path) or "") for path in self.paths if name_of(path) == "go.mod")
        found = ((re.search(r'(?m)^module\s+"?([^\s"]+)', text), folder_of(path)) for path, text in texts)
        return sorted(((name[1], folder) for name, folder in found if name), reverse=True)


RULES = {
    "go": CallRules(
        (Path(__file__).with_name("calls.scm"),),
        scopes=words("""block function_declaration method_declaration func_literal function_type method_elem
            if_statement for_statement expression_switch_statement type_switch_statement expression_case
            communication_case field_declaration_list"""),
        bindings=_bindings,
        modules=_Packages,
        declares_by_keyword=True,
        provided=words("""min max clear copy close delete new len cap make append panic print println any error string
            int int64 uint64 byte bool float64"""),
        selves=frozenset(),
        supers=frozenset(),
        bases_in_body=True,
        scattered_members=True,
        opaque_libraries=True,
        structural=True,
    )
}
