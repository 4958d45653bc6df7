"""Keeps what mapping computed from each file between runs, so that only changed files are read again."""

import os
import stat
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from clawsweep.repo.paths import folder_of
from clawsweep.state.cache import Cache
from clawsweep.workspace import Workspace

_SETTLED_NS = 2_000_000_000  # a file newer than this could change again within the same timestamp
_STAMP = "stamp"


class ScanCache:
    """JSON values by path and topic, each valid while its file keeps its size and times."""

    def __init__(self, workspace: Workspace) -> None:
        self._root = str(workspace.root)
        self._key = f"{workspace.root}\0{workspace.store.folder}"
        self._real_folders = {"": True}
        self._stamps: dict[str, list[int]] = {}
        self._entries: dict[str, dict[str, Any]] = {}
        self._started = time.time_ns()
        self._dirty = False

    @property
    def summary(self) -> Any:
        """The summary of its map that the last run gave to `save`."""
        return self._saved["summary"]

    def get_or_compute(self, path: str, topic: str, compute: Callable[[], Any]) -> Any:
        if path not in self._entries:
            stamp, known = self.stamp(path), self._saved["files"].get(path)
            self._entries[path] = known if known and known[_STAMP] == stamp else {_STAMP: stamp}
        entry = self._entries[path]
        if topic not in entry:
            entry[topic], self._dirty = compute(), True
        return entry[topic]

    def outdated(self) -> Iterator[tuple[str, str, Any]]:
        """Yields the path, topic and old value of each entry whose file has changed since the last run."""
        for path, entry in self._saved["files"].items():
            if entry[_STAMP] != self.stamp(path):
                yield from ((path, topic, value) for topic, value in entry.items() if topic != _STAMP)

    def save(self, summary: Any) -> None:
        if self._dirty or summary != self.summary:
            settled = self._started - _SETTLED_NS
            files = {
                path: entry if max(entry[_STAMP][1:]) < settled else entry | {_STAMP: None}
                for path, entry in self._entries.items()
            }
            Cache("scans").put(self._key, {"summary": summary, "files": files})

    def stamp(self, path: str) -> list[int]:
        """Returns a file's size and times, or zeros if it is no plain file or is reached through a link."""
        if path not in self._stamps:
            try:
                about = os.lstat(f"{self._root}/{path}")
                plain = stat.S_ISREG(about.st_mode) and self._is_real(folder_of(path))
            except OSError:
                plain = False
            self._stamps[path] = [about.st_size, about.st_mtime_ns, about.st_ctime_ns] if plain else [0, 0, 0]
        return self._stamps[path]

    @cached_property
    def _saved(self) -> dict[str, Any]:
        return Cache("scans").get(self._key) or {"summary": None, "files": {}}

    def _is_real(self, folder: str) -> bool:
        unknown = []
        while folder not in self._real_folders:
            unknown.append(folder)
            folder = folder_of(folder)
        is_real = self._real_folders[folder]
        for below in reversed(unknown):
            is_real = self._real_folders[below] = is_real and not os.path.islink(f"{self._root}/{below}")
        return is_real
