"""Laravel routes, each with the controller that answers it."""

import re
from collections.abc import Iterator
from pathlib import Path

from clawsweep.mapping.ecosystem import Entry, Package, Seed, folder_of, join, name_of, stem_of
from clawsweep.mapping.grouping import group_by
from clawsweep.mapping.queries import Match, Query, literal, literals
from clawsweep.mapping.routes import METHODS, Mounts, resource_routes, route_seeds, singular, url, written
from clawsweep.mapping.tree import Tree

HERE = Path(__file__).parent
ROUTES = Query(HERE / "routes.scm", (b"Route::",))
_ACTIONS = ("index", "create", "store", "show", "edit", "update", "destroy")
_STARTERS = ("bootstrap/app.php", "app/Providers/RouteServiceProvider.php")
Chain = dict[str, Match]  # the calls of one statement, by method


def laravel_routes(tree: Tree, package: Package) -> Iterator[Seed]:
    if "laravel" not in package.frameworks:
        return
    classes = group_by((path for path in package.files if path.endswith(".php")), stem_of)
    mounts, entries = Mounts(), []
    files = [*map(package.path, _STARTERS), *package.below(package.path("routes"))]
    routes = {path: list(_routes(package, path, tree.matches(path, ROUTES), mounts)) for path in files}
    if (api := package.path("routes/api.php")) not in mounts:
        chosen = re.search(r"apiPrefix:\s*([^,)\s]+)", tree.text(files[0]))
        mounts.add(None, written(chosen[1]) if chosen else "api", api)
    for path in files:
        used = {name_of(name): name for one in tree.matches(path, ROUTES) if (name := one["used"].replace("\\", "/"))}
        for controller, action, route in routes[path]:
            tail = used.get(controller, controller.replace("\\", "/")).strip("/").removeprefix("App/")
            home = next((file for file in classes.get(name_of(tail), ()) if file.endswith(f"/{tail}.php")), path)
            verb, _, address = route.partition(" ")
            for way in mounts.prefixes(path):
                entries.append(Entry(home, action or None, f"{verb} {url(*way, address).rstrip('/') or '/'}"))
    for seed in route_seeds("Laravel routes", "laravel-route", entries):
        # Controllers with a single action are many and tiny, so they are left to be grouped.
        yield seed._replace(files=[]) if len(seed.entries) == 1 and not seed.entries[0].symbol else seed


def _routes(package: Package, path: str, matches: list[Match], mounts: Mounts) -> Iterator[tuple[str, str, str]]:
    """Yields the controller, action and route of each call, and records the route files that are included."""

    def include(expression: str, prefix: str) -> None:
        if name := next((name for name in literals(expression) if name.endswith(".php")), None):
            file = (
                package.path(name.lstrip("/")) if "base_path" in expression else join(folder_of(path), name.lstrip("/"))
            )
            mounts.add(path, prefix, file)

    groups: list[tuple[int, str, str]] = []  # the end, the prefix and the controller of each open group
    for calls in group_by(matches, lambda call: str(call.start)).values():
        chain = {call["method"]: call for call in calls}
        groups = [group for group in groups if group[0] > calls[0].start]
        _, prefix, controller = groups[-1] if groups else (0, "", "")
        include(calls[0]["included"], prefix)
        if "facade" not in calls[-1]:
            continue
        prefix = url(prefix, written(_setting(chain, "prefix", chain.get("group"), 0)))
        controller = _handler(chain["controller"].argument(0))[0] if "controller" in chain else controller
        if "group" in chain:
            groups.append((calls[0].end, prefix, controller))
            if (body := "".join(chain["group"].arguments[-1:])).startswith(("base_path", "__DIR__")):
                include(body, prefix)
        elif kind := next((kind for kind in chain if re.fullmatch(r"(?:r|apiR)esources?", kind)), None):
            yield from _resources(chain, chain[kind], prefix)
        else:
            yield from _plain(chain, prefix, controller)


def _setting(chain: Chain, name: str, call: Match | None, position: int) -> str:
    """Returns the source text of a route's setting, from its own call or from the options that `call` is given."""
    if name in chain:
        return ", ".join(chain[name].arguments)
    options = "".join(call.arguments[position : position + 1]) if call else ""
    found = re.search(rf"""\A\[.*?["']{name}["']\s*=>\s*(\[[^]]*]|[^,\]]+)""", options, re.DOTALL)
    return found[1].strip() if found else ""


def _handler(text: str) -> tuple[str, str]:
    """Returns the class and the method in `[A::class, 'b']`, `A::class`, `'A@b'` or `'b'`."""
    if found := re.fullmatch(r"""\[?\s*([\w\\]+)::class(?:,\s*["'](\w+)["'])?[\s,]*\]?""", text):
        return found[1], found[2] or ""
    controller, _, action = (literal(text) or "").rpartition("@")
    return controller, action


def _plain(chain: Chain, prefix: str, group_controller: str) -> Iterator[tuple[str, str, str]]:
    for method in chain.keys() & {*METHODS, "any", "match", "view", "redirect"}:
        call, shift = chain[method], int(method == "match")
        verbs = (
            literals(call.argument(0))
            if shift
            else [{"view": "get", "any": "all", "redirect": "all"}.get(method, method)]
        )
        controller, action = ("", "") if method in ("view", "redirect") else _handler(call.argument(shift + 1))
        if (address := literal(call.argument(shift))) is not None:
            for verb in verbs:
                yield controller or group_controller, action, f"{verb.upper()} {url(prefix, address)}"


def _resources(chain: Chain, call: Match, prefix: str) -> Iterator[tuple[str, str, str]]:
    is_list = call["method"].endswith("s")
    only, without, renamed = (
        literals(_setting(chain, name, call, 1 if is_list else 2)) for name in ("only", "except", "parameters")
    )
    forms = {"create", "edit"} if call["method"].startswith("api") else set()
    wanted = (set(only) or set(_ACTIONS) - forms).difference(without)

    def member(name: str) -> str:
        parameter = dict(zip(renamed[::2], renamed[1::2], strict=False)).get(name) or singular(name_of(name))
        return f"{name}/{{{parameter.replace('-', '_')}}}"

    listed = re.findall(r"([^\s\[,]+)\s*=>\s*([^\s\],]+)", "".join(call.arguments[:1]))
    for given, handler in listed if is_list else [(call.argument(0), call.argument(1))]:
        *parents, name = (literal(given) or "").split(".")
        parent = url(prefix, *map(member, parents))
        one = url(prefix if "shallow" in chain else parent, member(name))
        for action, route in resource_routes(url(parent, name), one, _ACTIONS):
            if name and action in wanted:
                yield _handler(handler)[0], action, route
