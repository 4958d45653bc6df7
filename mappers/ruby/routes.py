"""Rails routes, each with the controller that answers it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from clawsweep.mapping.ecosystem import Entry, Package, Seed, join
from clawsweep.mapping.queries import Match, Query, literal, nested
from clawsweep.mapping.routes import METHODS, resource_routes, route_seeds, singular, url, written
from clawsweep.mapping.tree import Tree

HERE = Path(__file__).parent
ROUTES = Query(HERE / "routes.scm")
_ACTIONS = ("index", "new", "create", "show", "edit", "update", "destroy")
_DEEPEST_INCLUDE = 4  # files or concerns within one another
_MOST_INCLUDED = 50_000  # calls in all, since they can include themselves


class Scope(NamedTuple):
    """The prefixes and controller that the blocks around a route give it."""

    path: str = ""
    module: str = ""
    controller: str = ""
    collection: str = ""  # of the nearest resource
    member: str = ""
    outside: str = ""  # the path without the resources, where shallow members go
    is_shallow: bool = False


def rails_routes(tree: Tree, package: Package) -> Iterator[Seed]:
    routes_file = package.path("config/routes.rb")
    entries = []
    for controller, action, route in _Routes(tree, package).within(tree.matches(routes_file, ROUTES), Scope(), 0):
        path = package.path("app/controllers", f"{controller}_controller.rb")
        entries.append(Entry(path, action or None, route) if path in tree else Entry(routes_file, route=route))

    def views(path: str) -> list[str]:
        name = package.inside(path).removeprefix("app/controllers/").removesuffix("_controller.rb")
        return [package.path(f"app/helpers/{name}_helper.rb"), *package.below(package.path("app/views", name))]

    yield from route_seeds("Rails routes", "rails-route", entries, views)


class _Routes:
    def __init__(self, tree: Tree, package: Package) -> None:
        self._tree, self._package = tree, package
        self._concerns: dict[str, list[Match]] = {}
        self._calls_included = 0

    def within(self, calls: list[Match], top: Scope, depth: int) -> Iterator[tuple[str, str, str]]:
        """Yields the controller, action and route of each call in a scope."""
        scopes: dict[Match, Scope] = {}
        for call, around in nested(calls if depth <= _DEEPEST_INCLUDE else []):
            if concern := next((block for block in around if block["method"] == "concern"), None):
                self._concerns.setdefault(_word(concern.argument(0)), []).append(call)
                continue
            outer = scopes[around[-1]] if around else top
            several = filter(None, map(_word, call.arguments)) if call["method"] == "resources" else ()
            for name in [*several] or [_word(call.argument(0))]:
                scopes[call] = _scope_inside(call, name, outer)
                yield from _routes(call, outer, scopes[call])
                for included in self._included(call):
                    yield from self.within(included, scopes[call], depth + 1)

    def _included(self, call: Match) -> Iterator[list[Match]]:
        names = " ".join(call.arguments) if call["method"] == "concerns" else call.argument(None, "concerns")
        for name in [_word(call.argument(0))] if call["method"] == "draw" else re.findall(r"\w+", names):
            if self._calls_included > _MOST_INCLUDED:
                return
            calls = self._drawn(name) if call["method"] == "draw" else list(self._concerns.get(name, ()))
            self._calls_included += len(calls)
            yield calls

    def _drawn(self, name: str) -> list[Match]:
        return self._tree.matches(self._package.path("config/routes", f"{name}.rb"), ROUTES)


def _word(text: str) -> str:
    """Returns the text of a string or a symbol."""
    return literal(text) or (text[1:] if text.startswith(":") else "")


def _segment(text: str) -> str:
    return "" if text == "nil" or text.startswith("{") else text[1:] if text.startswith(":") else written(text)


def _option(call: Match, name: str) -> str:
    return _word(call.argument(None, name))


def _scope_inside(call: Match, name: str, outer: Scope) -> Scope:
    module, given = join(outer.module, _option(call, "module")), call.argument(None, "path")
    segment = _segment(given) if given else name or _segment(call.argument(0))
    is_shallow = {"true": True, "false": False}.get(call.argument(None, "shallow"), outer.is_shallow)
    outer = outer._replace(is_shallow=is_shallow or call["method"] == "shallow")
    base, outside = url(outer.path, segment), url(outer.outside, segment)
    match call["method"]:
        case "namespace":
            module = join(outer.module, _option(call, "module") or name)
            return Scope(base, module, outside=outside, is_shallow=is_shallow)
        case "scope":
            controller = _option(call, "controller") or outer.controller
            return outer._replace(path=base, module=module, controller=controller, outside=outside)
        case "controller":
            return outer._replace(controller=name)
        case "member" | "collection":
            return outer._replace(path=outer.member if call["method"] == "member" else outer.collection)
        case "resource":
            controller = _option(call, "controller") or _plural(name)
            return Scope(base, module, controller, base, base, outer.outside, is_shallow)
        case "resources":
            home, key = outside if is_shallow else base, _option(call, "param") or "id"
            nesting, member = url(home, f":{singular(name)}_{key}"), url(home, f":{key}")
            return Scope(nesting, module, _option(call, "controller") or name, base, member, outer.outside, is_shallow)
    return outer


def _routes(call: Match, outer: Scope, inner: Scope) -> Iterator[tuple[str, str, str]]:
    if call["method"] in ("resources", "resource") and _word(call.argument(0)):
        only, without = call.argument(None, "only"), re.findall(r"\w+", call.argument(None, "except"))
        wanted = set(re.findall(r"\w+", only) if only else _ACTIONS).difference(without)
        wanted -= {"index"} if call["method"] == "resource" else set()
        for action, route in resource_routes(inner.collection, inner.member, _ACTIONS):
            if action in wanted:
                yield join(inner.module, inner.controller), action, route
    elif call["method"] in (*METHODS, "match", "root") and call.arguments:
        yield from _plain_routes(call, outer)


def _plain_routes(call: Match, scope: Scope) -> Iterator[tuple[str, str, str]]:
    first, _, target = (part.strip() for part in call.arguments[0].partition("=>"))
    is_root = call["method"] == "root"
    name = "" if is_root else _word(first)
    if not (is_root or name or literal(first) == "") or "#{" in name:
        return
    controller, _, action = (_option(call, "to") or _word(target or is_root * first)).rpartition("#")
    controller = controller or _option(call, "controller") or scope.controller or name.rpartition("/")[0].strip("/")
    action = action or _option(call, "action") or name.rpartition("/")[2]
    base = {"member": scope.member, "collection": scope.collection}.get(_option(call, "on"), scope.path)
    verbs = (
        re.findall(rf"\b(?:all|{'|'.join(METHODS)})\b", call.argument(None, "via")) if call["method"] == "match" else []
    )
    for verb in verbs or ["get" if is_root else call["method"]]:
        route = f"{verb.upper()} {url(base, _option(call, 'path') or name).rstrip('/') or '/'}"
        yield join(scope.module, controller), action if action.isidentifier() else "", route


def _plural(name: str) -> str:
    return name if name.endswith("s") else re.sub(r"(?<![aeiou])y\Z", "ie", re.sub(r"(ch|sh|x)\Z", r"\1e", name)) + "s"
