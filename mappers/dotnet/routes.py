"""ASP.NET Core: the attribute routes of controllers, and minimal APIs."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from clawsweep.mapping.ecosystem import Entry, Package, Seed, name_of
from clawsweep.mapping.grouping import group_by
from clawsweep.mapping.queries import Match, Query, chains, literal, nested
from clawsweep.mapping.routes import METHODS, route_seeds, url, written
from clawsweep.mapping.tree import Tree

ROUTES = Query(Path(__file__).with_name("routes.scm"), (rb"\[(?:Http[A-Z]|Route\b)", rb"\.Map[GPD]"))
_VERBS = {f"Http{method.title()}": method.upper() for method in METHODS}
_MOST_BASES = 20


class _Class(NamedTuple):
    path: str
    name: str
    base: str
    attributes: dict[str, list[str]]  # their first arguments, by name
    on_actions: list[Match]


def aspnet_routes(tree: Tree, package: Package) -> Iterator[Seed]:
    found = {path: tree.matches(path, ROUTES) for path in package.files if path.endswith(".cs")}
    classes = [one for path, matches in found.items() for one in _classes(path, matches)]
    by_name = {one.name: one for one in classes}
    actions = (entry for one in classes for entry in _controller_routes(one, by_name))
    yield from route_seeds("ASP.NET routes", "dotnet-controller", actions)
    endpoints = (entry for path, matches in found.items() for entry in _minimal_routes(path, matches))
    yield from route_seeds("Minimal API", "dotnet-minimal-api", endpoints)
    for path in found:
        if path.endswith("Controller.cs") and "aspnetcore" in package.frameworks:  # routed by convention
            yield Seed(f"ASP.NET routes in {name_of(path)}", "route", "dotnet-controller", path, [path])


def _classes(path: str, matches: list[Match]) -> list[_Class]:
    classes: dict[Match, _Class] = {}
    for match, around in nested(matches):
        if "class" in match:
            classes[match] = _Class(path, match["class"], match["base"].partition("<")[0].partition("(")[0], {}, [])
        elif holder := next((classes[outer] for outer in reversed(around) if outer in classes), None):
            if "action" in match:
                holder.on_actions.append(match)
            elif "on_class" in match:
                holder.attributes.setdefault(match["on_class"], []).append(_template(match))
    return list(classes.values())


def _controller_routes(controller: _Class, by_name: dict[str, _Class]) -> Iterator[Entry]:
    prefixes, areas = (_inherited(name, controller, by_name) or [""] for name in ("Route", "Area"))
    for attributes in group_by(controller.on_actions, lambda match: str(match.end)).values():
        name = attributes[0]["action"].removesuffix("Async")
        for verb, template in _verbs_and_templates(attributes):
            for prefix in [""] if template.startswith(("/", "~/")) else prefixes:
                address = url(prefix, template.removeprefix("~")).replace("[action]", name)
                address = address.replace("[controller]", controller.name.removesuffix("Controller"))
                if prefix or template:
                    yield Entry(controller.path, route=f"{verb} {address.replace('[area]', areas[0] or '{area}')}")


def _inherited(attribute: str, controller: _Class, by_name: dict[str, _Class]) -> list[str]:
    """Returns the arguments of a class's attribute, or else those of its nearest base class that has it."""
    for _ in range(_MOST_BASES):
        if attribute in controller.attributes or controller.base not in by_name:
            break
        controller = by_name[controller.base]
    return controller.attributes.get(attribute, [])


def _verbs_and_templates(attributes: list[Match]) -> list[tuple[str, str]]:
    routes = [_template(one) for one in attributes if one["on_method"] == "Route"]
    verbs = [(_VERBS[one["on_method"]], _template(one)) for one in attributes if one["on_method"] in _VERBS]
    pairs = [(verb, route) for verb, own in verbs for route in ([own] if own else routes or [""])]
    return pairs or [("ALL", route) for route in routes]


def _template(match: Match) -> str:
    return written(match.argument(0, "template", "pattern", "prefix"))


def _minimal_routes(path: str, matches: list[Match]) -> Iterator[Entry]:
    groups = {match["group"]: written(match["group"]) for match in matches if "group" in match}
    for chain, around in chains(matches):
        prefix = groups.get(chain[0]["receiver"], "")
        for call in chain:
            if call["method"] == "MapGroup":
                prefix = url(prefix, _template(call))
                groups |= {one["variable"]: prefix for one in around if "variable" in one}
            elif literal(call.argument(0, "pattern")) is not None:
                address = url(prefix, _template(call)).rstrip("/") or "/"
                yield Entry(path, route=f"{call['method'].removeprefix('Map').upper()} {address}")
