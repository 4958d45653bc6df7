"""Helpers for the mappers of web frameworks: addresses, mounted routers, and features for files of handlers."""

import posixpath
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice

from clawsweep.mapping.ecosystem import Entry, Seed, folder_of, name_of, stem_of
from clawsweep.mapping.grouping import group_by
from clawsweep.mapping.queries import literal
from clawsweep.text import compact

METHODS = ("get", "post", "put", "patch", "delete", "head", "options")
_MOST_ROUTES = 15  # in one file's feature, before it is split by symbol
_MOST_MOUNTS = 20  # of one router
_DEEPEST_MOUNT = 30
_IRREGULAR = {"people": "person", "children": "child", "movies": "movie", "series": "series", "news": "news"}
_GENERIC_NAMES = ("routes", "router", "views", "urls", "index", "main", "app", "__init__", "program")


def url(*parts: str) -> str:
    """Joins parts of an address with single slashes. The last part decides on a closing slash."""
    present = [part for part in parts if part]
    path = "/" + "/".join(filter(None, (part.strip("/") for part in present)))
    return f"{path}/" if present and present[-1].endswith("/") and path != "/" else path


def written(expression: str) -> str:
    """Returns the text of a string literal, or any other expression in braces, so that no route is invented."""
    return expression and f"{{{compact(expression)}}}" if (text := literal(expression)) is None else text


class Mounts:
    """Records which router is mounted on which, and under what prefix."""

    def __init__(self) -> None:
        self._parents: dict[Hashable, dict[tuple[Hashable, str], None]] = {}
        self._known_ways: dict[Hashable, list[tuple[str, ...]]] = {}

    def add(self, parent: Hashable, prefix: str, child: Hashable) -> None:
        self._parents.setdefault(child, {})[parent, prefix] = None
        self._known_ways.clear()

    def __contains__(self, router: Hashable) -> bool:
        return router in self._parents

    def prefixes(self, router: Hashable) -> list[tuple[str, ...]]:
        """Returns one sequence of prefixes for each way in which the router is reached."""
        if router not in self._known_ways:
            self._known_ways[router] = list(islice(self._ways(router, (router,)), _MOST_MOUNTS))
        return self._known_ways[router]

    def _ways(self, router: Hashable, seen: tuple[Hashable, ...]) -> Iterator[tuple[str, ...]]:
        parents = list(islice((edge for edge in self._parents.get(router, ()) if edge[0] not in seen), _MOST_MOUNTS))
        if not parents:
            yield ()
        elif len(seen) > _DEEPEST_MOUNT:
            yield ("{...}/",)
        else:
            for parent, prefix in parents:
                yield from ((*way, prefix) for way in self._ways(parent, (*seen, parent)))


def resource_routes(base: str, one: str, actions: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yields each action of a REST resource with its route.

    `actions` are the framework's words for list, form, add, show, edit, change and remove.
    """
    listing, form, add, show, edit, change, remove = actions
    yield from [(listing, f"GET {base}"), (form, f"GET {url(base, form)}"), (add, f"POST {base}"), (show, f"GET {one}")]
    yield from [(edit, f"GET {url(one, edit)}"), (change, f"PUT {one}"), (change, f"PATCH {one}")]
    yield remove, f"DELETE {one}"


def route_seeds(
    label: str, source: str, entries: Iterable[Entry], companions: Callable[[str], Sequence[str]] = lambda _: ()
) -> Iterator[Seed]:
    """Yields a seed for each file of handlers and its companions, and several for a file with many routes."""
    for path, routes in group_by(dict.fromkeys(entries), lambda entry: entry.path).items():
        prefix = _common_prefix(routes)
        sections = _sections(routes, prefix) if len(routes) > _MOST_ROUTES else {}
        apart = {entry for members in sections.values() for entry in members}
        rest = [entry for entry in routes if entry not in apart]
        yield Seed(
            f"{label} {_subject(path, prefix)}", "route", source, path, [path, *companions(path)], rest, shares=True
        )
        for section, members in sections.items():
            yield Seed(f"{label} {url(prefix, section)}", "route", source, path, [path], members, section, shares=True)


def _address(entry: Entry) -> str:
    return (entry.route or "").rpartition(" ")[2]


def _common_prefix(routes: Sequence[Entry]) -> str:
    return folder_of(posixpath.commonprefix([f"{_address(entry)}/" for entry in routes])).rstrip("/")


def _sections(routes: Sequence[Entry], prefix: str) -> dict[str, list[Entry]]:
    """Groups named handlers by the next segment of their address, where several share one."""
    handlers = group_by((entry for entry in routes if entry.symbol), lambda entry: entry.symbol or "")
    by_segment = group_by(handlers.values(), lambda one: _address(one[0])[len(prefix) + 1 :].partition("/")[0])
    return {
        segment: [entry for handler in members for entry in handler]
        for segment, members in by_segment.items()
        if segment[:1].isalpha() and len(members) > 2 and len(members) < len(handlers)
    }


def _subject(path: str, prefix: str) -> str:
    """Returns the end of a title: the routes' prefix, unless the file's name says more."""
    stem = stem_of(path).lower()
    if prefix and (stem in _GENERIC_NAMES or stem[:4] in prefix.lower()):
        return prefix
    return f"in {'/'.join(path.split('/')[-2:]) if stem in _GENERIC_NAMES else name_of(path)}"


def singular(name: str) -> str:
    """Returns the singular of an English noun, well enough to name a resource's parameter."""
    regular = re.sub(r"(?:(?<=ss|ch|sh|us)e|(?<=x)e)?s\Z", "", re.sub(r"ies\Z", "y", name))
    return _IRREGULAR.get(name, regular)
