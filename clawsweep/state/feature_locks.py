"""The feature locks that clawpatch writes and leaves behind when it is killed. Ours die with their process."""

import json
import os
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from clawsweep.state.features import Feature
from clawsweep.state.store import Store


def lock_files(store: Store) -> list[Path]:
    return sorted(store.path("locks").glob("*.json"))


def clear_locks(store: Store, *, stale_only: bool) -> tuple[int, int]:
    """Clears the locks, and returns the numbers of features and of lock files that it cleared."""
    with store.locked():
        features = [each for each in store.all(Feature) if each.lock and (not stale_only or _is_stale(each.lock))]
        for feature in features:
            feature.lock = None
            feature.status = "pending" if feature.status == "claimed" else feature.status
            store.save(feature)
        files = [path for path in lock_files(store) if not stale_only or _is_stale(_read(path))]
        for path in files:
            path.unlink()
    return len(features), len(files)


def _read(path: Path) -> dict[str, Any]:
    with suppress(ValueError, TypeError):
        return dict(json.loads(path.read_bytes()))
    return {}


def _is_stale(lock: dict[str, Any]) -> bool:
    pid = lock.get("pid")
    # On Windows, signal 0 is not a probe.
    if sys.platform == "win32" or lock.get("hostname") != socket.gethostname() or not isinstance(pid, int) or pid < 1:
        return False
    try:
        os.kill(pid, 0)
    except (PermissionError, ProcessLookupError, OverflowError) as error:
        return not isinstance(error, PermissionError)
    return False
