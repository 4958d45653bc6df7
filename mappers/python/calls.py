import ast
import builtins
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from clawsweep.source.call_rules import Binding, CallRules, Lookup, Modules


def _bindings(statement: str) -> Iterator[Binding]:
    try:
        node = ast.parse(statement).body[0]
    except SyntaxError:
        return
    if isinstance(node, ast.ImportFrom):
        start = tuple(filter(None, ["." * node.level, *(node.module or "").split(".")]))
        yield from (Binding(alias.asname or alias.name, (*start, alias.name)) for alias in node.names)
    elif isinstance(node, ast.Import):
        for alias in node.names:
            path = tuple(alias.name.split("."))
            yield Binding(alias.asname, path) if alias.asname else Binding(path[0], path[:1])


def _locate(lookup: Lookup, module: tuple[str, ...]) -> str | None:
    if not module:
        return lookup.user.path
    folders = list(PurePosixPath(lookup.user.path).parents)
    if module[0].startswith("."):
        roots, module = folders[len(module[0]) - 1 :][:1], module[1:]
    elif module[0] in sys.stdlib_module_names:
        return None
    else:
        # Beside the user's own folders: where the home's package starts, as in a `src` layout.
        home = PurePosixPath(lookup.home)
        folders += [folder.parent for folder in home.parents if folder.name == module[0]]
        folders += [home.parent] if home.parent.name == "src" else []
        roots = [folder for folder in folders if str(folder / "__init__.py") not in lookup.snapshot.paths]
    stems = [root.joinpath(*module) for root in roots]
    return lookup.first(path for stem in stems for path in (str(stem / "__init__.py"), f"{stem}.py"))


RULES = {
    "python": CallRules(
        (Path(__file__).with_name("calls.scm"),),
        Modules(_bindings, _locate),
        constructor="__init__",
        dynamic=True,
        open_scope=r"import \*|def __(getattr|getattribute|new)__|\bsetattr\(|\bglobals\(\)"
        r"|sys\.modules\[|metaclass=(?!(abc\.)?ABC)",
        provided=frozenset(dir(builtins)),
    )
}
