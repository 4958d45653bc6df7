"""The cache of results. It is in the user's cache folder, where a checkout cannot forge an entry."""

import contextlib
import json
import os
from pathlib import Path
from typing import Any

import platformdirs

from clawsweep import __version__
from clawsweep.state.files import write_atomically
from clawsweep.text import digest

MAX_BYTES_PER_KIND = 256_000_000
_BUCKETS = 256
_BLOCK = 4096  # what even the smallest file takes on disk


def cache_folder() -> Path:
    return platformdirs.user_cache_path("clawsweep", appauthor=False)


class Cache:
    """JSON values by key. A cache that cannot be read or written is simply a miss."""

    def __init__(self, kind: str) -> None:
        self._folder = cache_folder() / kind
        self._trimmed: set[Path] = set()

    def get(self, key: str) -> Any:
        path = self._path(key)
        with contextlib.suppress(OSError, ValueError):
            value = json.loads(path.read_bytes())
            with contextlib.suppress(OSError):
                os.utime(path)
            return value
        return None

    def put(self, key: str, value: Any) -> None:
        path = self._path(key)
        with contextlib.suppress(OSError):
            if not self._trimmed:
                self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(path, json.dumps(value, separators=(",", ":")))
            if path.parent not in self._trimmed:
                self._trimmed.add(path.parent)
                _trim(path.parent)

    def _path(self, key: str) -> Path:
        name = digest(__version__, key)
        return self._folder / name[:2] / name[2:40]


def _trim(bucket: Path) -> None:
    """Deletes a bucket's least recently used entries. Keys spread evenly, so that bounds the whole cache."""
    room = MAX_BYTES_PER_KIND // _BUCKETS
    for entry in sorted(os.scandir(bucket), key=lambda entry: -entry.stat().st_mtime_ns)[1:]:
        room -= max(entry.stat().st_size, _BLOCK)
        if room < 0:
            os.unlink(entry)
