"""The routes of Next.js, which are in its file names, and of React Router."""

import re
from collections.abc import Iterator

from clawsweep.mapping.ecosystem import Entry, Package, Seed, folder_of
from clawsweep.mapping.grouping import group_by
from clawsweep.mapping.queries import Match, Query, literals, nested
from clawsweep.mapping.routes import route_seeds, url
from clawsweep.mapping.tree import Tree

from .modules import HERE, origin, resolve_import

# The TSX grammar reads JavaScript too, and has the nodes for JSX that the TypeScript one lacks.
PAGES = Query(HERE / "pages.scm", (rb"<Route\b", rb"path:"), "tsx")
_APP_ROUTE = re.compile(r"(?:src/)?app/((?:(?!_)[^/]+/)*)(?:page|route)\.[jt]sx?")
_PAGES_ROUTE = re.compile(r"(?:src/)?pages/((?:[^/]+/)*(?!_)[^/]+?)(?<!\.d)\.[jt]sx?")


def next_routes(_: Tree, package: Package) -> Iterator[Seed]:
    if "next" not in package.frameworks:
        return
    by_folder = group_by(package.files, folder_of)
    for path in package.files:
        if match := _APP_ROUTE.fullmatch(package.inside(path)):
            address, source, files = _app_address(match[1]), "next-app-route", by_folder[folder_of(path)]
        elif match := _PAGES_ROUTE.fullmatch(package.inside(path)):
            address, source, files = url(f"/{match[1]}".removesuffix("/index")), "next-pages-route", [path]
        else:
            continue
        yield Seed(f"Next.js route {address}", "route", source, path, files, [Entry(path, route=address)], address)


def _app_address(folder: str) -> str:
    """Returns the address of a folder of Next.js's app router.

    `(groups)` and `@slots` are no part of it. `(..)name` intercepts the route of that name one level up.
    """
    segments: list[str] = []
    for part in filter(None, folder.split("/")):
        name = re.sub(r"\A(?:\(\.{1,3}\))+", "", part)
        del segments[0 if "(...)" in part else max(len(segments) - part.count("(..)"), 0) :]
        segments += [] if name.startswith(("(", "@")) else [name]
    return url(*segments)


def react_routes(tree: Tree, package: Package) -> Iterator[Seed]:
    entries = []
    for path in package.files:
        if (facts := tree.facts(path)) and "react-router" in facts.imports:
            for route, around in nested(tree.matches(path, PAGES)):
                view = route.argument(None, "element", "Component", "component", "lazy")
                if view and (_segment(route) or any(part.startswith("index") for part in route.arguments)):
                    address = ""
                    for segment in map(_segment, (*around, route)):
                        address = url(segment) if segment.startswith("/") else url(address, segment)
                    entries.append(Entry(_component_file(tree, package, path, view), route=address))
    yield from route_seeds("React route", "react-router-route", entries)


def _segment(route: Match) -> str:
    """Returns a route's part of the address, with what cannot be known in braces."""
    text = route.argument(None, "path").strip("{}")
    return next(iter(literals(text)), text and f"{{{text}}}")


def _component_file(tree: Tree, package: Package, path: str, view: str) -> str:
    """Returns the file of a route's innermost component. Those around it are guards and layouts."""
    for specifier in literals(view) if "import(" in view else ():
        return resolve_import(tree, package, path, specifier) or path
    origins = (origin(tree, package, path, name) for name in reversed(re.findall(r"\b[A-Z]\w*", view)))
    return next((found[0] for found in origins if found), path)
