"""Keeps what mapping computed from each file between runs, so that only changed files are read again."""

import json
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


class ScanCache:
    """JSON values by path and topic, each valid while its file keeps its size and times."""

    def __init__(self, workspace: Workspace) -> None:
        self._root = str(workspace.root)
        self._key = f"{workspace.root}\0{workspace.store.folder}"
        self._real_folders = {"": True}
        self._stamps: dict[str, list[int]] = {}
        self._entries: dict[str, dict[str, Any]] = {}
        self._started = time.time_ns()
        self._dirty: set[str] = set()

    @property
    def summary(self) -> Any:
        """The summary of its map that the last run gave to `save`."""
        return self._saved["summary"]

    def get_or_compute(self, path: str, topic: str, compute: Callable[[], Any]) -> Any:
        """Returns the saved value of a topic if the file is unchanged, and else what `compute` gives."""
        if path not in self._entries:
            stamp, values = self._saved["files"].get(path, (None, ""))
            self._entries[path] = json.loads(values) if stamp == self.stamp(path) else {}
        entry = self._entries[path]
        if topic not in entry:
            entry[topic] = compute()
            self._dirty.add(path)
        return entry[topic]

    def outdated(self) -> Iterator[tuple[str, str, Any]]:
        """Yields the path, topic and old value of each entry whose file has changed since the last run."""
        for path, (stamp, values) in self._saved["files"].items():
            if stamp != self.stamp(path):
                yield from ((path, topic, value) for topic, value in json.loads(values).items())

    def save(self, summary: Any) -> None:
        """Stores the entries that this run used. Each is a string, so that the next run parses only those it needs."""
        if self._dirty or summary != self.summary:
            settled, saved = self._started - _SETTLED_NS, self._saved["files"]
            files = {
                path: (
                    self.stamp(path) if max(self.stamp(path)[1:]) < settled else None,
                    json.dumps(entry) if path in self._dirty else saved[path][1],
                )
                for path, entry in self._entries.items()
            }
            Cache("file-scans").put(self._key, {"summary": summary, "files": files})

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
        return Cache("file-scans").get(self._key) or {"summary": None, "files": {}}

    def _is_real(self, folder: str) -> bool:
        unknown = []
        while folder not in self._real_folders:
            unknown.append(folder)
            folder = folder_of(folder)
        is_real = self._real_folders[folder]
        for below in reversed(unknown):
            is_real = self._real_folders[below] = is_real and not os.path.islink(f"{self._root}/{below}")
        return is_real
