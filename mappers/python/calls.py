import ast
import builtins
import re
import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from clawsweep.repo.paths import folder_of, join, name_of, upwards
from clawsweep.source.call_rules import CONSTRUCTOR, Binding, CallRules, Module, Modules, Supplier, words

from .hints import only_adds_hints


def _bindings(statement: str) -> Iterator[Binding]:
    try:
        node = ast.parse(statement).body[0]
    except (SyntaxError, ValueError, IndexError):
        return
    if isinstance(node, ast.ImportFrom):
        module = "." * node.level + (node.module or "")
        for alias in node.names:
            yield Binding(alias.asname or alias.name, () if alias.name == "*" else (alias.name,), module)
    elif isinstance(node, ast.Import):
        for alias in node.names:
            module = alias.name if alias.asname else alias.name.partition(".")[0]
            yield Binding(alias.asname or module, (), module)


class _Modules(Modules):
    def locate(self, user: str, specifier: str) -> Module | None:
        parts = [part for part in specifier.split(".") if part]
        if dots := len(specifier) - len(specifier.lstrip(".")):
            return self._at(join(folder_of(user), *[".."] * (dots - 1), *parts))
        if parts[0] in sys.stdlib_module_names:
            return None
        # A folder that is a package is not on the import path.
        own = [folder for folder in upwards(folder_of(user)) if join(folder, "__init__.py") not in self.paths]
        found = [module for root in own + self._roots.get(parts[0], []) if (module := self._at(join(root, *parts)))]
        return max(found, key=lambda module: bool(module.files), default=None)

    def child(self, module: Module, name: str) -> Module | None:
        return self._at(join(module.place, name))

    def _at(self, place: str) -> Module | None:
        for path in (join(place, "__init__.py"), f"{place}.py", join(place, "__init__.pyi"), f"{place}.pyi"):
            if path in self.paths:
                return Module(place, (path,))
        return Module(place, ()) if place in self._folders else None

    @cached_property
    def _folders(self) -> set[str]:
        direct = {folder_of(path) for path in self.paths if path.endswith(".py")}
        return {folder for deepest in direct for folder in upwards(deepest)}

    @cached_property
    def _roots(self) -> dict[str, list[str]]:
        """Returns the folders from which each top-level package or module is installed, as in a `src` layout."""
        roots: dict[str, list[str]] = {}
        for path in sorted((path for path in self.paths if path.endswith(".py")), key=len):
            place = path.removesuffix(".py").removesuffix("/__init__")
            # A namespace package below `src` has no `__init__.py`.
            tops = re.findall(r"^(?:.*/)?src/[^/]+", place)
            for top in (*tops, *[place] * path.endswith("/__init__.py")):
                known, root = roots.setdefault(name_of(top), []), folder_of(top)
                known += [] if root in known or join(root, "__init__.py") in self.paths else [root]
        return roots


RULES = {
    "python": CallRules(
        (Path(__file__).with_name("calls.scm"),),
        scopes=words("""function_definition class_definition lambda list_comprehension set_comprehension
            dictionary_comprehension generator_expression"""),
        bindings=_bindings,
        modules=_Modules,
        declares_by_keyword=True,
        provided=frozenset(dir(builtins)),
        selves=words("self cls"),
        constructor="__init__",
        constructor_calls=words("__init__"),
        wrappers=words("Optional Final ClassVar Annotated Type type Awaitable"),
        containers=words("Generator AsyncGenerator"),
        enter_methods=("__enter__", "__aenter__"),
        call_method="__call__",
        library_methods=frozenset(dir(Path)),
        dynamic=True,
        only_adds_hints=only_adds_hints,
        type_suppliers=(
            Supplier(r"def __(getattr|getattribute)__", r"\w+"),
            Supplier(r"\bsetattr\((self|cls), *[^'\" ]|metaclass=(?!(abc\.)?ABC)", r"\w+", after_a_rename=False),
            Supplier(r"def __new__|metaclass=(?!(abc\.)?ABC)", CONSTRUCTOR),
        ),
        module_suppliers=(
            Supplier(r"(?m)^def __getattr__|\bglobals\(\)(\.update|\[[^]]*\] *=[^=])|\bsetattr\(sys\.modules"),
            Supplier(r"sys\.modules\[__name__\](\.\w+)? *=[^=]"),
        ),
        compiled_suffixes=(".pyx",),
    )
}
