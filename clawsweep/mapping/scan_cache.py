"""Keeps what was computed from each file between runs, so that only changed files are read again."""

import json
import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

from clawsweep.repo.paths import folder_of
from clawsweep.state.cache import Cache
from clawsweep.text import digest
from clawsweep.workspace import Workspace

_SETTLED_NS = 2_000_000_000  # a file newer than this could change again within the same timestamp


class Stamps:
    """The sizes and times of the files below a root, each asked for once."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._real_folders = {"": True}
        self._known: dict[str, list[int]] = {}
        self._started = time.time_ns()

    def of(self, path: str) -> list[int]:
        """Returns a file's size and times, or zeros if it is no plain file or is reached through a link."""
        if path not in self._known:
            try:
                about = os.lstat(f"{self._root}/{path}")
                plain = stat.S_ISREG(about.st_mode) and self._is_real(folder_of(path))
            except OSError:
                plain = False
            self._known[path] = [about.st_size, about.st_mtime_ns, about.st_ctime_ns] if plain else [0, 0, 0]
        return self._known[path]

    def settled(self, path: str) -> list[int] | None:
        """Returns a file's stamp, or None if it is too new to prove later that the file is unchanged."""
        return self.of(path) if max(self.of(path)[1:]) < self._started - _SETTLED_NS else None

    def _is_real(self, folder: str) -> bool:
        unknown = []
        while folder not in self._real_folders:
            unknown.append(folder)
            folder = folder_of(folder)
        is_real = self._real_folders[folder]
        for below in reversed(unknown):
            is_real = self._real_folders[below] = is_real and not os.path.islink(f"{self._root}/{below}")
        return is_real


class ScanCache:
    """JSON values by path and topic, each valid while its file keeps its stamp, and a summary of them all.

    The summary is stored apart, so that a run in which no file has changed loads nothing else.
    """

    def __init__(self, workspace: Workspace, stamps: Stamps, purpose: str) -> None:
        self._key = f"{workspace.root}\0{workspace.store.folder}\0{purpose}"
        self._stamps = stamps
        self._entries: dict[str, dict[str, Any]] = {}
        self._dirty: set[str] = set()

    @property
    def summary(self) -> Any:
        """What the last run gave to `save`."""
        return self._head["summary"]

    def get_or_compute(self, path: str, topic: str, compute: Callable[[], Any]) -> Any:
        """Returns the saved value of a topic if the file is unchanged, and else what `compute` gives."""
        if path not in self._entries:
            stamp, values = self._saved.get(path, (None, ""))
            self._entries[path] = json.loads(values) if stamp == self._stamps.of(path) else {}
        entry = self._entries[path]
        if topic not in entry:
            entry[topic] = compute()
            self._dirty.add(path)
        return entry[topic]

    @cached_property
    def is_current(self) -> bool:
        """Whether no file that the last run used has changed."""
        return bool(self._head["stamps"] == self._stamps_now)

    def tolerates(self, are_harmless: Callable[[], bool]) -> bool:
        """Tells whether the edits since the last run leave its summary valid. A yes stands until the next edit."""
        if self.is_current or self._head.get("tolerated") == self._stamps_now:
            return True
        if not are_harmless():
            return False
        if all(map(self._stamps.settled, self._head["paths"])):
            Cache("scan-summaries").put(self._key, self._head | {"tolerated": self._stamps_now})
        return True

    def outdated(self) -> Iterator[tuple[str, str, Any]]:
        """Yields the path, topic and old value of each entry whose file has changed. A lost entry has no topic."""
        for path in () if self.is_current else self._head["paths"]:
            stamp, values = self._saved.get(path, (None, '{"": null}'))
            if stamp != self._stamps.of(path):
                yield from ((path, topic, value) for topic, value in json.loads(values).items())

    def save(self, summary: Any) -> None:
        """Stores the entries that this run used. Each is a string, so that the next run parses only those it needs."""
        if self._dirty or summary != self.summary:
            files = {
                path: (self._stamps.settled(path), json.dumps(entry) if path in self._dirty else self._saved[path][1])
                for path, entry in self._entries.items()
            }
            stamps = _digest(stamp for stamp, _ in files.values())
            Cache("scans").put(f"{self._key}\0files", {"stamps": stamps, "files": files})
            Cache("scan-summaries").put(self._key, {"summary": summary, "paths": list(files), "stamps": stamps})

    @cached_property
    def _stamps_now(self) -> str:
        return _digest(map(self._stamps.of, self._head["paths"]))

    @cached_property
    def _head(self) -> dict[str, Any]:
        return Cache("scan-summaries").get(self._key) or {"summary": None, "paths": [], "stamps": None}

    @cached_property
    def _saved(self) -> dict[str, Any]:
        """The stamp and the values of each file, unless another run saved them than the one that saved the summary."""
        saved = Cache("scans").get(f"{self._key}\0files")
        return saved["files"] if saved and saved["stamps"] == self._head["stamps"] else {}


def _digest(stamps: Iterable[list[int] | None]) -> str:
    return digest(json.dumps(list(stamps)))
