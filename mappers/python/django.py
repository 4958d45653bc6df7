"""Django's URL patterns, followed through `include`, each with the view that answers it."""

import re
from collections.abc import Iterator

from clawsweep.mapping.ecosystem import Entry, Package, Seed, folder_of, join
from clawsweep.mapping.queries import Match, Query, literals, nested
from clawsweep.mapping.routes import Mounts, route_seeds
from clawsweep.mapping.tree import Tree

from .modules import HERE, Modules

URLS = Query(HERE / "django.scm", (rb"urlpatterns\b[^\n=]{0,200}=", rb"outer\.register\("))


def django_routes(tree: Tree, package: Package) -> Iterator[Seed]:
    modules, mounts = Modules(tree, package), Mounts()
    views = []
    for path in (path for path in package.files if path.endswith(".py")):
        for match, around in nested(tree.matches(path, URLS)):
            holder = next(((path, outer["list"]) for outer in around if "list" in outer), None)
            address = "".join(_address(modules, path, call) for call in (*around, match))
            view = match.argument(1, "view")
            if "router" in match:
                if (viewset := match.argument(1, "viewset")) and not _nests_routers(tree, path):
                    prefix = modules.string(path, match.argument(0, "prefix"))
                    router = modules.locate(path, f"{match['router']}.urls")
                    views.append((router, prefix and f"{prefix}/", _view(modules, path, viewset)))
            elif holder and (match["function"] == "include" or "urls" in match):
                if included := _included(modules, path, match["urls"] or match.argument(0)):
                    mounts.add(holder, address, included)
            elif holder and "function" in match and not re.match(r"include\(|\.\.\.|[\w.]+\.urls\Z", view):
                views.append((holder, address, _view(modules, path, view)))
    entries = [
        Entry(path, symbol or None, f"/{''.join(way)}{address}")
        for holder, address, (path, symbol) in views
        for way in mounts.prefixes(holder)
    ]

    def url_file(path: str) -> list[str]:
        return [join(folder_of(path), "urls.py")]

    yield from route_seeds("Django routes", "python-django-route", entries, url_file)


def _nests_routers(tree: Tree, path: str) -> bool:
    """Tells whether a file nests one router in another, which gives it a prefix that is not written out."""
    return bool((facts := tree.facts(path)) and "rest_framework_nested" in facts.imports)


def _address(modules: Modules, path: str, call: Match) -> str:
    if call["function"] in ("", "include"):
        return ""
    address = modules.string(path, call.argument(0, "route"))
    return address if call["function"] == "path" else address.removeprefix("^").removesuffix("$")


def _included(modules: Modules, path: str, target: str) -> tuple[str, str] | None:
    """Returns the file and name of an included list of patterns, or None for a list that is written in place."""
    if target.startswith(("[", "([", "...")):
        return None
    names = literals(target) if target.lstrip("( \n")[:1] in "\"'" else []
    found = modules.split(path, names[0]) if names else modules.locate(path, target.strip("(").partition(",")[0])
    return found and (found[0], found[1] or "urlpatterns")


def _view(modules: Modules, path: str, expression: str) -> tuple[str, str]:
    """Returns the file and name of a view: the first name in the expression that the project defines."""
    for name in re.findall(r"[A-Za-z_][\w.]*", re.sub(r"\.as_view\(.*|([\"']).*?\1", "", expression, flags=re.DOTALL)):
        if (found := modules.locate(path, name))[0] != path:
            return found
    return path, expression if expression.isidentifier() else ""
