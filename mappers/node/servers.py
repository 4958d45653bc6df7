"""Express, Fastify and Hono routes, with the prefixes under which their routers are mounted."""

import re
from collections.abc import Iterator

from clawsweep.mapping.ecosystem import Entry, Package, Seed, folder_of, join
from clawsweep.mapping.grouping import group_by
from clawsweep.mapping.queries import Match, Query, chains, literals
from clawsweep.mapping.routes import METHODS, Mounts, route_seeds, url
from clawsweep.mapping.tree import Tree

from .modules import HERE, address, origin, resolve_import

_CALL = (
    rb"\.(?:(?:get|post|put|patch|delete|all|use|route)(?:<[^(]*>)?\(\s*\[?(?:[\"'`][/*]|`\$)"
    rb"|on\(\s*\[?[\"'][A-Z]|register\(|route\(\{|(?:use|route)\([\w.]+ ?[,+])"
)
SERVERS = Query(HERE / "servers.scm", (_CALL, rb"Router\("))
_LABELS = {"express": "Express", "fastify": "Fastify", "hono": "Hono"}
# A router that arrives as a parameter is known only by its name: `axios.get("/x", options)` is no route.
_ROUTER_NAME = re.compile(r"app|fastify|\w*[rR]outer")
_ROUTER_OR_CLIENT = ("server", "instance")
_HANDLER = re.compile(r"\.\.\.\Z|(?:async\s*)?(?:function\b|(?:\w+\s*|\(.*?\)[^=]*)=>)", re.DOTALL)
# `use(x, router)` takes a prefix or a middleware.
_PREFIX = re.compile(r"[\"'`].*|.*\+.*|[\w.]*(?:(?i:prefix|path|base|root|url|version)|\b[A-Z_\d]+)", re.DOTALL)
Router = tuple[str, str]  # its file, and its name there; the empty name stands for the file's default export


def server_routes(tree: Tree, package: Package) -> Iterator[Seed]:
    server = _Server(tree, package)
    by_framework = group_by(package.files, lambda path: _framework(tree, package, path))
    routes = {name: [one for path in by_framework.get(name, ()) for one in server.read(path)] for name in _LABELS}
    server.link_exports()
    for framework, members in routes.items():
        entries = [
            Entry(router[0], route=f"{method.upper()} {url(*way, own).rstrip('/') or '/'}")
            for router, method, own in members
            for way in server.mounts.prefixes(router)
        ]
        yield from route_seeds(f"{_LABELS[framework]} routes", f"{framework}-route", entries)


def _framework(tree: Tree, package: Package, path: str) -> str:
    imports = facts.imports if (facts := tree.facts(path)) else ""
    imported = [name for name in _LABELS if f"'{name}'" in imports or f'"{name}"' in imports]
    return next(iter(imported or [name for name in _LABELS if name in package.frameworks]), "")


class _Server:
    def __init__(self, tree: Tree, package: Package) -> None:
        self._tree, self._package = tree, package
        self.mounts = Mounts()
        self._bases: dict[Router, str] = {}  # every declared router, with Hono's `basePath`

    def read(self, path: str) -> Iterator[tuple[Router, str, str]]:
        """Yields the router, method and address of each route in a file, and records the file's mounts."""
        matches = self._tree.matches(path, SERVERS)
        self._bases |= {(path, match["router"]): "" for match in matches if "router" in match}
        clients = {match["client"] for match in matches if "client" in match}
        for chain, around in chains(matches):
            first = chain[0]
            holder = next((match["router"] for match in around if "router" in match), "")
            name = first["receiver"] or (first["field"] if _ROUTER_NAME.fullmatch(first["field"]) else holder)
            # Of a chain's calls, which all start at one place, the last that encloses this one is the innermost.
            plugins = {one.start: one for one in around if one["method"] == "register" and one.arguments}
            prefix = url(*(self._option(path, one.arguments[-1], "prefix") for one in plugins.values()))
            if (path, name) in self._bases:
                yield from self._follow((path, name), prefix, chain, is_certain=True)
            elif name not in clients and (plugins or self._may_be_router(path, name)):
                is_certain = bool(_ROUTER_NAME.fullmatch(name)) or name in _ROUTER_OR_CLIENT
                yield from self._follow((path, ""), prefix, chain, is_certain=is_certain)

    def _may_be_router(self, path: str, name: str) -> bool:
        if name in _ROUTER_OR_CLIENT:
            home = origin(self._tree, self._package, path, name)
            return not home or bool(self._routers_in(home[0]))
        return not name or bool(_ROUTER_NAME.fullmatch(name))

    def _routers_in(self, path: str) -> set[str]:
        def find() -> set[str]:
            return {match["router"] for match in self._tree.matches(path, SERVERS) if "router" in match}

        return self._tree.once(f"routers\0{path}", find)

    def link_exports(self) -> None:
        """Links each router that is mounted nowhere by name to its file's default export."""
        for router in self._bases:
            if router not in self.mounts:
                self.mounts.add((router[0], ""), "", router)

    def _follow(
        self, router: Router, prefix: str, chain: list[Match], *, is_certain: bool
    ) -> Iterator[tuple[Router, str, str]]:
        path, latest = router[0], []  # a chained call without an address takes that of the call before it
        for call in filter(lambda call: call.arguments, chain):
            method, first, base = call["method"], call.arguments[0], url(self._bases.get(router, ""), prefix)
            if method == "basePath":
                self._bases[router] = self._address(path, first)
            elif method == "route" and first.startswith("{"):
                if own := self._option(path, first, "url"):
                    yield from ((router, verb, url(base, own)) for verb in _described_methods(first))
            elif method == "route" and len(call.arguments) == 1:
                latest = self._addresses(path, first)
            elif method == "on":  # Hono's has methods, addresses and a handler; an emitter's has two arguments
                for own in self._addresses(path, call.arguments[1]) if len(call.arguments) > 2 else ():
                    yield from ((router, verb, url(base, own)) for verb in literals(first))
            elif method not in (*METHODS, "all"):
                self._mount(router, base, call)
            elif is_certain or _HANDLER.match(call.arguments[-1]):
                latest = (len(call.arguments) > 1 and self._addresses(path, first)) or latest
                # An address of which nothing is written belongs to a helper that registers routes for its callers.
                yield from ((router, method, url(base, own)) for own in latest if "/" in own or own == "*")

    def _mount(self, router: Router, base: str, call: Match) -> None:
        path, last = router[0], call.arguments[-1]
        if call["method"] == "register":
            prefixes = [self._option(path, last, "prefix")]
            for file, folder in self._autoloaded(path, last):
                self.mounts.add(router, url(base, *prefixes, folder), (file, ""))
        else:
            prefixes = (len(call.arguments) > 1 and self._addresses(path, call.arguments[0])) or [""]
        for child in self._mounted(path, call):
            for prefix in prefixes:
                self.mounts.add(router, url(base, prefix), child)

    def _autoloaded(self, path: str, options: str) -> Iterator[tuple[str, str]]:
        """Yields the files that `@fastify/autoload` registers, each with the prefix that its folder gives."""
        if named := re.search(r"\bdir:([^}]*?\))", options):
            top = join(folder_of(path), *literals(named[1]))
            for file in self._package.below(top):
                folder = folder_of(file)[len(top) :]
                yield file, folder.replace("/_", "/:") if "routeParams" in options else folder

    def _addresses(self, path: str, argument: str) -> list[str]:
        """Returns the addresses in an argument, of which a middleware or the like has none."""
        if argument.startswith("["):
            return [one for one in literals(argument) if one.startswith(("/", "*"))]
        value = self._address(path, argument) if re.fullmatch(r"[\"'`].*|[\w.]+(?: *\+.*)?", argument) else ""
        return [value] if value.startswith(("/", "*")) or (value[:1] == "{" and _PREFIX.fullmatch(argument)) else []

    def _address(self, path: str, expression: str) -> str:
        return address(self._tree, self._package, path, expression)

    def _option(self, path: str, options: str, name: str) -> str:
        found = re.search(rf"""\A\{{.*?\b{name}:\s*((["'`]).*?\2|[\w.]+)""", options, re.DOTALL)
        return self._address(path, found[1]) if found else ""

    def _mounted(self, path: str, call: Match) -> Iterator[Router]:
        for argument in call.arguments:
            if (path, argument) in self._bases:
                yield path, argument
            elif argument.isidentifier() and (found := origin(self._tree, self._package, path, argument)):
                yield found if found[1] in self._routers_in(found[0]) else (found[0], "")
            elif argument.startswith(("require(", "import(")) and (specifiers := literals(argument)):
                yield resolve_import(self._tree, self._package, path, specifiers[0]) or "", ""


def _described_methods(options: str) -> list[str]:
    """Returns the HTTP methods in the options of Fastify's `route({method, url})`."""
    found = re.search(r"\bmethod:\s*(\[[^]]*]|\S+)", options)
    return literals(found[1]) if found else []
