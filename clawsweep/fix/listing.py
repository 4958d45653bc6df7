"""Reusing the list of a work tree's files and the searches of them, which one fix needs a dozen times."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from clawsweep.repo.git import Git
from clawsweep.repo.grep import Hit
from clawsweep.repo.snapshots import Folder, WorkTree
from clawsweep.text import decode, split_lines
from clawsweep.workspace import Workspace

Stamps = dict[str, tuple[int, int, int, int]]  # by path: the size, the times of modification and change, the inode
_MOST_CHANGED = 100  # files; git searches more of them faster than we do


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


class _Searches:
    """The results of searches in a work tree, and the files that have changed since the first."""

    def __init__(self) -> None:
        self.began = time.time_ns()
        self.changed: set[str] = set()
        self.done: dict[frozenset[str], list[tuple[set[str], list[Hit]]]] = defaultdict(list)  # by the suffixes


class _Files(WorkTree):
    """A work tree that searches for a word once, and after that only in the files that changed."""

    def __init__(self, git: Git, searches: _Searches) -> None:
        super().__init__(git)
        self._searches = searches

    def search(self, words: Collection[str], suffixes: Collection[str] = ()) -> Iterator[Hit]:
        done, changed = self._searches.done[frozenset(suffixes)], self._searches.changed
        if len(changed) > _MOST_CHANGED:
            return super().search(words, suffixes)
        if new := set(words).difference(*(known for known, _ in done)):
            done.append((new, list(super().search(new, suffixes))))
        hits: list[Hit] = []
        for known, found in (each for each in done if not each[0].isdisjoint(words)):
            hits.extend(found if known.issubset(words) else filter(_holds(words), found))
        listed = self.paths
        hits = [hit for hit in hits if hit.path not in changed and hit.path in listed]
        for path in (path for path in changed if not suffixes or path.endswith(tuple(suffixes))):
            lines = enumerate(split_lines(decode(self.read(path) or b"")), 1)
            hits.extend(filter(_holds(words), (Hit(path, number, line) for number, line in lines)))
        return iter(dict.fromkeys(sorted(hits)) if words else ())


def _holds(words: Collection[str]) -> Callable[[Hit], object]:
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, words))})(?!\w)", re.ASCII)
    return lambda hit: pattern.search(hit.text)


class _Listing:
    """The files of a work tree, with the stamps of all that decides which files there are."""

    def __init__(self, git: Git, searches: _Searches) -> None:
        self._root, began = git.root, time.time_ns()
        self.files = _Files(git, searches)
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
class ReusingWorkspace(Workspace):
    _searches: _Searches = field(default_factory=_Searches)
    _latest: list[_Listing] = field(default_factory=list)

    def files(self) -> Folder:
        if not self.git:
            return super().files()
        if not (self._latest and self._latest[0].is_current()):
            self._latest[:] = [_Listing(self.git, self._searches)]
        return self._latest[0].files

    def stamps(self) -> Stamps:
        """Return the stamps of the files outside the state folder. Searches learn from this which have changed."""
        ours, since = f"{self.state_folder}/", self._searches.began - 2 * 10**9  # the coarsest step of a file's time
        stamps = stamps_of(self.root, [path for path in self.files().paths if not path.startswith(ours)])
        self.note_changed([path for path, stamp in stamps.items() if stamp[2] > since])
        return stamps

    def note_changed(self, paths: Iterable[str]) -> None:
        self._searches.changed.update(paths)


def reusing_listing(workspace: Workspace) -> ReusingWorkspace:
    """Return the workspace with a `files` that asks git again only after a change.

    It misses a new file in a folder that held no listed file, so it serves for one finding and no longer.
    """
    return workspace if isinstance(workspace, ReusingWorkspace) else ReusingWorkspace(**vars(workspace))
