"""What mapping learnt from each file, kept between runs so that only changed files are read again."""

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


class Lessons:
    """By path and topic, as JSON data."""

    def __init__(self, workspace: Workspace) -> None:
        self._root = str(workspace.root)
        self._key = f"{workspace.root}\0{workspace.store.folder}"
        self._real_folders = {"": True}
        self._stamps: dict[str, list[int]] = {}
        self._learnt: dict[str, dict[str, Any]] = {}
        self._started = time.time_ns()
        self._has_news = False

    @property
    def outcome(self) -> Any:
        """What the last run gave to `keep`."""
        return self._kept["outcome"]

    def recall(self, path: str, topic: str, learn: Callable[[], Any]) -> Any:
        if path not in self._learnt:
            stamp, known = self.stamp(path), self._kept["files"].get(path)
            self._learnt[path] = known if known and known[_STAMP] == stamp else {_STAMP: stamp}
        entry = self._learnt[path]
        if topic not in entry:
            entry[topic], self._has_news = learn(), True
        return entry[topic]

    def outdated(self) -> Iterator[tuple[str, str, Any]]:
        """The path, topic and old value of all that the last run learnt from files that have changed since."""
        for path, entry in self._kept["files"].items():
            if entry[_STAMP] != self.stamp(path):
                yield from ((path, topic, value) for topic, value in entry.items() if topic != _STAMP)

    def keep(self, outcome: Any) -> None:
        if self._has_news or outcome != self.outcome:
            settled = self._started - _SETTLED_NS
            files = {
                path: entry if max(entry[_STAMP][1:]) < settled else entry | {_STAMP: None}
                for path, entry in self._learnt.items()
            }
            Cache("maps").put(self._key, {"outcome": outcome, "files": files})

    def stamp(self, path: str) -> list[int]:
        """Size and times, or zeros for what is not a plain file reached through no link."""
        if path not in self._stamps:
            try:
                about = os.lstat(f"{self._root}/{path}")
                plain = stat.S_ISREG(about.st_mode) and self._is_real(folder_of(path))
            except OSError:
                plain = False
            self._stamps[path] = [about.st_size, about.st_mtime_ns, about.st_ctime_ns] if plain else [0, 0, 0]
        return self._stamps[path]

    @cached_property
    def _kept(self) -> dict[str, Any]:
        return Cache("maps").get(self._key) or {"outcome": None, "files": {}}

    def _is_real(self, folder: str) -> bool:
        unknown = []
        while folder not in self._real_folders:
            unknown.append(folder)
            folder = folder_of(folder)
        is_real = self._real_folders[folder]
        for below in reversed(unknown):
            is_real = self._real_folders[below] = is_real and not os.path.islink(f"{self._root}/{below}")
        return is_real
