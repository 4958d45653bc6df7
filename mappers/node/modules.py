"""Following an import to its file."""

import re
from pathlib import Path
from typing import NamedTuple

from clawsweep.mapping.ecosystem import Package, folder_of, join
from clawsweep.mapping.queries import Match, Query, literal
from clawsweep.mapping.routes import written
from clawsweep.mapping.tree import Tree

HERE = Path(__file__).parent
NAMES = Query(HERE / "names.scm")
_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs")


class _Names(NamedTuple):
    imports: dict[str, Match]
    constants: dict[str, str]


def _names(tree: Tree, path: str) -> _Names:
    """Of several with one name, the first counts."""

    def read() -> _Names:
        matches = tree.matches(path, NAMES)[::-1]
        return _Names(
            {match["local"] or match["exported"]: match for match in matches if "from" in match},
            {match["constant"]: match["value"] for match in matches if "constant" in match},
        )

    return tree.once(f"names\0{path}", read)


def resolve(tree: Tree, target: str) -> str | None:
    stem = re.sub(r"\.[cm]?jsx?\Z", "", target)
    return tree.first(target, *(base + suffix for base in (stem, join(target, "index")) for suffix in _SUFFIXES))


def resolve_import(tree: Tree, package: Package, importer: str, specifier: str) -> str | None:
    if specifier.startswith("."):
        return resolve(tree, join(folder_of(importer), specifier))
    aliased = specifier[2:] if specifier.startswith(("@/", "~/")) else None
    return aliased and (resolve(tree, package.path("src", aliased)) or resolve(tree, package.path(aliased)))


def origin(tree: Tree, package: Package, path: str, name: str) -> tuple[str, str] | None:
    """The file that a name is imported from, and its name there, which is empty for the default export."""
    match = _names(tree, path).imports.get(name)
    home = match and resolve_import(tree, package, path, literal(match["from"]) or "")
    return (home, match["exported"]) if match and home else None


def address(tree: Tree, package: Package, path: str, expression: str) -> str:
    """The value of a string, a template, a constant or a sum of those."""

    def constant(name: str) -> str:
        home, there = origin(tree, package, path, name) or (path, name)
        return written(_names(tree, home).constants.get(there, name))

    if (text := literal(expression)) is not None:
        return re.sub(r"\$\{([^}]+)\}", lambda field: constant(field[1]), text)
    return "".join(constant(term.strip()) for term in expression.split("+") if term.strip())
