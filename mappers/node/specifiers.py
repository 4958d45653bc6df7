"""Finds the file that an import names: by a relative path, a tsconfig's path mapping or a workspace package's name."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache, cached_property

from clawsweep.mapping.manifests import Data, parse_json
from clawsweep.repo.paths import folder_of, join, name_of, upwards
from clawsweep.repo.snapshots import Snapshot
from clawsweep.source.call_rules import Module, Modules

_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", "", ".vue")
_OUTPUT = re.compile(r"^(\./)?(dist|build|lib|out)/((esm?|cjs|modern|legacy|types|src)/)?")
_MOST_EXTENDS = 8


class Specifiers(Modules):
    def __init__(self, snapshot: Snapshot, paths: Collection[str]) -> None:
        super().__init__(snapshot, paths)
        self._json = cache(self._read_json)

    def locate(self, user: str, specifier: str) -> Module | None:
        for target in self._targets(folder_of(user), specifier):
            # TypeScript is imported under the name of its output.
            stems = (re.sub(r"(\.d)?\.[cm]?[jt]sx?$", "", target), join(target, "index"))
            candidates = [target, *(stem + ending for stem in stems for ending in _ENDINGS)]
            if path := next(filter(self.paths.__contains__, candidates), None):
                return self.own(path)
        return None

    def _targets(self, folder: str, specifier: str) -> Iterator[str]:
        if specifier.startswith("."):
            yield (target := join(folder, specifier))
            package = folder_of(self._nearest(folder_of(target), "package.json") or "")
            yield from _sources(package, target.removeprefix(package).lstrip("/"))  # tests may import what is built
            return
        yield from self._mapped(folder, specifier)
        package = folder_of(self._nearest(folder, "package.json") or "")
        if specifier.startswith("#"):
            yield from _entries(package, self._json(join(package, "package.json"))["imports"], specifier)
        if usual := re.match(r"([@~]|\$(?=lib))/?(?<=[/$])(.*)", specifier):  # aliases that frameworks set up
            yield from (join(package, source, usual[2]) for source in ("src", "app", "."))
        yield from self._in_workspace(specifier)

    def _mapped(self, folder: str, specifier: str) -> Iterator[str]:
        """Yields the targets under `paths` and `baseUrl` of the nearest tsconfig and of those that it extends."""
        configs = list(filter(None, [self._nearest(folder, "tsconfig.json", "jsconfig.json")]))
        for config in configs:
            own = self._json(config)
            others = (*own["extends"].texts, *own["references"].texts)
            named = (join(folder_of(config), text.removesuffix(".json") + ".json") for text in others)
            configs += [path for path in named if path in self.paths and path not in configs][
                : _MOST_EXTENDS - len(configs)
            ]
        options = [(folder_of(config), self._json(config)["compilerOptions"]) for config in configs]
        bases = [join(place, own["baseUrl"].text) for place, own in options if own["baseUrl"]]
        for place, own in options:
            yield from _entries(bases[0] if bases else place, own["paths"], specifier)
        yield from (join(base, specifier) for base in bases[:1])

    def _in_workspace(self, specifier: str) -> Iterator[str]:
        parts = specifier.split("/")
        size = 2 if specifier.startswith("@") else 1
        if (root := self._packages.get("/".join(parts[:size]))) is not None:
            package, inner = self._json(join(root, "package.json")), "/".join(parts[size:])
            exports = package["exports"]
            yield from _entries(root, exports, f"./{inner}" if inner else ".")
            if not inner:
                texts = (text for key in ("source", "exports", "module", "main") for text in package[key].texts)
                yield from (path for text in texts for path in _sources(root, text) if "." not in exports.names)
            yield from (join(root, source, inner) for source in ("src", "."))

    @cached_property
    def _packages(self) -> dict[str, str]:
        manifests = sorted((path for path in self.paths if name_of(path) == "package.json"), key=len, reverse=True)
        return {self._json(path)["name"].text: folder_of(path) for path in manifests}

    def _nearest(self, folder: str, *names: str) -> str | None:
        return next(filter(self.paths.__contains__, (join(at, name) for at in upwards(folder) for name in names)), None)

    def _read_json(self, path: str) -> Data:
        with suppress(ValueError, RecursionError):
            return Data(parse_json(self.snapshot.text(path) or "", path))
        return Data()


def _entries(root: str, table: Data, specifier: str) -> Iterator[str]:
    """Yields the targets that a table of patterns, each with at most one star, has for a specifier."""
    for pattern in sorted(table.names, key=lambda pattern: -len(pattern.partition("*")[0])):
        start, star, end = pattern.partition("*")
        if specifier == pattern or (star and specifier.startswith(start) and specifier.endswith(end)):
            matched = specifier.removeprefix(start).removesuffix(end)
            yield from (path for text in table[pattern].texts for path in _sources(root, text.replace("*", matched)))


def _sources(root: str, target: str) -> list[str]:
    """Returns the paths that may hold the source of a target, since built files are seldom committed."""
    return [join(root, _OUTPUT.sub("src/", target)), join(root, target)]
