"""Finds the files that seem to declare each type. That reads every source file, so a large repository keeps it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from clawsweep.repo.snapshots import Revision, Snapshot, WorkTree
from clawsweep.source.name_table import LARGE, is_name
from clawsweep.state.cache import Cache
from clawsweep.text import split_lines

Types = dict[str, list[str]]  # by name, the sorted paths
_MOST_CHANGED = 500  # files; git searches them all sooner than we read more


def declared_types(files: Snapshot, keywords: Collection[str], suffixes: Collection[str]) -> Types:
    """Returns the files in which each name follows one of the keywords."""
    search = _Search(files, sorted(keywords), tuple(suffixes))
    if isinstance(files, Revision | WorkTree) and len(files.paths) >= LARGE:
        return search.with_cache(files)
    return search.everywhere()


class _Search:
    def __init__(self, files: Snapshot, keywords: list[str], suffixes: tuple[str, ...]) -> None:
        self._files, self._keywords, self._suffixes = files, keywords, suffixes
        self._declaration = re.compile(rf"\b(?:{'|'.join(keywords)})[ (]+(?=(?:\w+(?:\.|::))*(\w+))")

    def everywhere(self) -> Types:
        return self._joined({}, ((hit.path, hit.text) for hit in self._files.search(self._keywords, self._suffixes)))

    def with_cache(self, files: Revision | WorkTree) -> Types:
        """Returns the types that were kept for some commit, after reading the files that differ from it."""
        cache, key = Cache("types"), repr((str(files.git.root), self._declaration.pattern, self._suffixes))
        if (kept := cache.get(key)) and (changed := files.changed_since(kept["commit"])) is not None:
            stale = {path for path in (*changed, *kept["changed"]) if path.endswith(self._suffixes)}
            if len(stale) <= _MOST_CHANGED:
                known = {name: [path for path in paths if path not in stale] for name, paths in kept["types"].items()}
                lines = ((path, line) for path in stale for line in split_lines(files.text(path) or ""))
                return self._joined(known, lines)
        commit = files.sha if isinstance(files, Revision) else files.git.commit("HEAD")
        types = self.everywhere()
        if commit and (changed := files.changed_since(commit)) is not None:
            cache.put(key, {"commit": commit, "changed": changed, "types": types})
        return types

    def _joined(self, known: Types, lines: Iterable[tuple[str, str]]) -> Types:
        """Returns the known types with those that these lines, each given with its path, declare."""
        found = defaultdict(set)
        for path, line in lines:
            for name in filter(is_name, self._declaration.findall(line[:1000])):
                found[name].add(path)
        joined = known | {name: sorted(paths.union(known.get(name, ()))) for name, paths in found.items()}
        return {name: paths for name, paths in joined.items() if paths}
