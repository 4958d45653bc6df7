"""Reusing the list of a work tree's files and the searches of them, which one fix needs a dozen times."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from clawsweep.fix.stamps import Stamps, differing, stamps_in_index, stamps_of, touched_since_hashed
from clawsweep.repo.git import Git
from clawsweep.repo.grep import Hit
from clawsweep.repo.snapshots import Folder, WorkTree
from clawsweep.text import decode, split_lines
from clawsweep.workspace import Workspace

_MOST_CHANGED = 100  # files; git searches more of them faster than we do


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
        self._changed_since: dict[str, list[str] | None] = {}

    def changed_since(self, commit: str) -> list[str] | None:
        if commit not in self._changed_since:
            self._changed_since[commit] = super().changed_since(commit)
        known = self._changed_since[commit]
        return None if known is None else [*known, *self._searches.changed]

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

    def __init__(self, git: Git, searches: _Searches, state_folder: str) -> None:
        self._git, self._root, self._ours, began = git, git.root, f"{state_folder}/", time.time_ns()
        self.is_checked = True  # nothing has been run or written since it was seen to be current
        self.files = _Files(git, searches)
        _ = self.files.dirty  # before the paths, so that git finds both at once
        self._index_stamps: Future[Stamps] | None = None
        self._names: dict[str, set[str]] = defaultdict(set, {"": set()})  # by folder
        rules = [index := os.path.relpath(git.root / git.text("rev-parse", "--git-path", "index"), git.root)]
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
        self.index_stamp = self._stamps.get(index)
        # These may have changed between the listing and their stamp.
        times = ((path, stamp.changed_ns) for path, stamp in self._stamps.items())
        self._unsure = {path for path, changed in times if changed + _clock_step(changed) > began}

    def is_current(self) -> bool:
        changed = differing(self._stamps, stamps_of(self._root, self._watched))
        return all(map(self._holds_only_what_is_listed, self._unsure.union(changed)))

    def read_index(self) -> Future[Stamps]:
        """Start, once, to read the stamps in git's index in the background."""
        if not self._index_stamps:
            pool = ThreadPoolExecutor(1)
            self._index_stamps = pool.submit(stamps_in_index, self._git)
            pool.shutdown(wait=False)
        return self._index_stamps

    @cached_property
    def in_index(self) -> Stamps:
        stamps = self.read_index().result()
        return {path: stamps[path] for path in self.files.paths if path in stamps and not path.startswith(self._ours)}

    @cached_property
    def unwatched(self) -> list[str]:
        """The files whose changes git would not report."""
        return [path for path in self.files.paths if path not in self.in_index]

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
        return self._listing(self.git).files if self.git else super().files()

    def prepare_stamps(self) -> None:
        """Start the slow part of the first `stamps`, which then runs while the prompt is made and answered."""
        if self.git:
            self._listing(self.git).read_index()

    def stamps(self) -> Stamps:
        """Return the stamps of the files outside the state folder. Searches learn from this which have changed."""
        self.note_changed([])
        stamps: Stamps = {}
        if self.git:
            with ThreadPoolExecutor() as pool:
                touched = pool.submit(touched_since_hashed, self.git)
                listing = self._listing(self.git)
                stamps = listing.in_index.copy()
            others = [*listing.unwatched, *(path for path in touched.result() if path in stamps)]
        else:
            others = list(self.files().paths)
        for path in others:
            stamps.pop(path, None)
        ours, since = f"{self.state_folder}/", self._searches.began - 2 * 10**9  # the coarsest step of a file's time
        found = stamps_of(self.root, [path for path in others if not path.startswith(ours)])
        self.note_changed([path for path, stamp in found.items() if stamp.changed_ns > since])
        return stamps | found

    def note_changed(self, paths: Iterable[str]) -> None:
        """Have these files searched again, and the list of files checked before its next use."""
        self._searches.changed.update(paths)
        for listing in self._latest:
            listing.is_checked = False

    def _listing(self, git: Git) -> _Listing:
        if self._latest and (self._latest[0].is_checked or self._latest[0].is_current()):
            self._latest[0].is_checked = True
            return self._latest[0]
        listing = _Listing(git, self._searches, self.state_folder)
        if self._latest and self._latest[0].index_stamp != listing.index_stamp:
            self._searches.done.clear()  # an edit that was staged no longer shows as a change
        self._latest[:] = [listing]
        return listing


def reusing_listing(workspace: Workspace) -> ReusingWorkspace:
    """Return the workspace with a `files` that asks git again only after a change.

    It misses a new file in a folder that held no listed file, so it serves for one finding and no longer.
    """
    return workspace if isinstance(workspace, ReusingWorkspace) else ReusingWorkspace(**vars(workspace))
