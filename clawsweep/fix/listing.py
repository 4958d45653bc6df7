"""Reusing the list of a work tree's files, which one fix needs a dozen times, until a folder changes."""

import os
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from clawsweep.repo.git import Git
from clawsweep.repo.snapshots import Folder, WorkTree
from clawsweep.workspace import Workspace

Stamps = dict[str, tuple[int, int, int, int]]  # by path: the size, the times of modification and change, the inode


def stamps_of(root: Path, paths: Iterable[str]) -> Stamps:
    """Return the stamps of those paths that exist."""
    stamps, prefix = {}, f"{root}/"
    for path in paths:
        try:
            status = os.lstat(prefix + path)
        except OSError:
            continue
        stamps[path] = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
    return stamps


def index_path(git: Git) -> str:
    """Return the path of git's index from the root."""
    return os.path.relpath(git.root / git.text("rev-parse", "--git-path", "index"), git.root)


def _clock_step(time_ns: int) -> int:
    """Return how coarse a file's time may be, in nanoseconds. Some file systems count in steps of two seconds."""
    return 50_000_000 if time_ns % 10**9 else 2 * 10**9


class _Listing:
    """The files of a work tree, with the stamps of all that decides which files there are."""

    def __init__(self, git: Git) -> None:
        self._root, began = git.root, time.time_ns()
        self.files = WorkTree(git)
        self._names: dict[str, set[str]] = defaultdict(set, {"": set()})  # by folder
        rules = [index_path(git)]
        for path in self.files.paths:
            if path.endswith(".gitignore"):
                rules.append(path)
            while path:
                path, _, name = path.rpartition("/")
                is_known = path in self._names
                self._names[path].add(name)
                if is_known:
                    break
        self._watched = [*rules, *self._names]
        self._stamps = stamps_of(self._root, self._watched)
        # These may have changed between the listing and their stamp.
        self._unsure = {path for path, stamp in self._stamps.items() if stamp[2] + _clock_step(stamp[2]) > began}

    def is_current(self) -> bool:
        stamps = stamps_of(self._root, self._watched)
        changed = {path for path, _ in stamps.items() ^ self._stamps.items()}
        return all(map(self._holds_only_what_is_listed, changed | self._unsure))

    def _holds_only_what_is_listed(self, folder: str) -> bool:
        """Say whether a folder has just its listed names, as it has after one of its files was replaced."""
        with suppress(OSError):
            return set(os.listdir(self._root / folder)) == self._names.get(folder)
        return False


@dataclass(frozen=True)
class _ReusingWorkspace(Workspace):
    _latest: list[_Listing] = field(default_factory=list)

    def files(self) -> Folder:
        if not self.git:
            return super().files()
        if not (self._latest and self._latest[0].is_current()):
            self._latest[:] = [_Listing(self.git)]
        return self._latest[0].files


def reusing_listing(workspace: Workspace) -> Workspace:
    """Return the workspace with a `files` that asks git again only after a change.

    It misses a new file in a folder that held no listed file, so it serves for one run of `fix` and no longer.
    """
    return workspace if isinstance(workspace, _ReusingWorkspace) else _ReusingWorkspace(**vars(workspace))
