"""Keeping the earlier contents of a work tree's files, without copying those that git already stores."""

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from clawsweep.fix.listing import Stamps, index_path, stamps_of
from clawsweep.fix.worktree import content_of
from clawsweep.repo.git import Git
from clawsweep.repo.snapshots import Staged
from clawsweep.workspace import Workspace

MAX_COPIED_BYTES = 20_000_000
# Git does not promise this format. Where it differs, nothing matches and every file is copied.
_INDEX_ENTRY = re.compile(
    r"100\d+ (\w+) 0\t([^\0]+)\0  ctime: (\d+):(\d+)\n  mtime: (\d+):(\d+)\n.*\n.*\n  size: (\d+)\t"
)


class Copies:
    """The contents of many files. Copies are appended to one file, which is several times faster than one for each."""

    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self._file, self._places_file = folder / "copies", folder / "places.jsonl"
        self._git = workspace.git
        self._stored = workspace.git and Staged(workspace.git)
        self._blobs: dict[str, str] = {}
        if self._stored:
            self._stored.blobs = self._blobs
        self._copied: dict[str, tuple[int, int]] = {}  # by path, the start and the size

    @property
    def paths(self) -> set[str]:
        return {*self._blobs, *self._copied}

    def start(self, root: Path, stamps: Stamps) -> None:
        """Keep the contents of all these files."""
        blobs = dict(_stored_exactly(self._git, stamps)) if self._git else {}
        self.update(root, [path for path in stamps if path not in blobs], blobs=blobs)

    def update(
        self, root: Path, paths: Iterable[str], gone: Collection[str] = (), blobs: dict[str, str] | None = None
    ) -> None:
        """Copy these files as they are now, and forget those that are `gone`."""
        self._file.parent.mkdir(parents=True, exist_ok=True)
        copied = {}
        with self._file.open("ab") as output:
            for path in paths:
                with suppress(FileNotFoundError, PermissionError), open(f"{root}/{path}", "rb", buffering=0) as source:
                    copied[path] = (output.tell(), output.write(source.readall()))
        self._apply(*(step := (list(gone), blobs or {}, copied)))
        with self._places_file.open("a", encoding="ascii") as places:
            places.write(f"{json.dumps(step)}\n")

    def load(self) -> None:
        """Read what a killed run kept."""
        for line in (content_of(self._places_file) or b"").split(b"\n")[:-1]:
            self._apply(*json.loads(line))

    def get(self, path: str) -> bytes | None:
        if path not in self._copied:
            return self._stored.read(path, MAX_COPIED_BYTES) if self._stored else None
        start, size = self._copied[path]
        with self._file.open("rb") as source:
            source.seek(start)
            return source.read(size)

    def _apply(self, gone: list[str], blobs: dict[str, str], copied: dict[str, tuple[int, int]]) -> None:
        for path in gone:
            self._blobs.pop(path, None)
            self._copied.pop(path, None)
        self._blobs |= blobs
        self._copied |= copied


def _stored_exactly(git: Git, stamps: Stamps) -> Iterator[tuple[str, str]]:
    """Yield the path and blob of each file that git stores byte for byte.

    Such a file is untouched since git hashed it, has no filter, and is as long as its blob, so no line ending differs.
    """
    if not (index := [*stamps_of(git.root, [index_path(git)]).values()]):
        return
    listed = os.fsdecode(git.raw("ls-files", "-z", "--stage", "--debug", "--", ":(attr:!filter)"))
    untouched = [
        (path, blob, size)
        for blob, path, changed, changed_ns, modified, modified_ns, size in _INDEX_ENTRY.findall(listed)
        if (stamp := stamps.get(path))
        and stamp[:3] == (int(size), int(modified) * 10**9 + int(modified_ns), int(changed) * 10**9 + int(changed_ns))
        and stamp[1] < index[0][1]  # or it may have been written again within one step of the clock
    ]
    names = "".join(f"{blob}\n" for _, blob, _ in untouched).encode()
    sizes = git.text("cat-file", "--buffer", "--batch-check=%(objectsize)", stdin=names).splitlines()
    yield from ((path, blob) for (path, blob, size), stored in zip(untouched, sizes, strict=True) if size == stored)
