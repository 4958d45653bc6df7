"""Keeping the earlier contents of a work tree's files, without copying those that git already stores."""

import json
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from clawsweep.fix.stamps import Stamps
from clawsweep.fix.worktree import content_of
from clawsweep.repo.snapshots import Staged
from clawsweep.workspace import Workspace

MAX_COPIED_BYTES = 20_000_000


class Copies:
    """The contents of many files. Copies are appended to one file, which is several times faster than one for each."""

    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self._file, self._places_file = folder / "copies", folder / "places.jsonl"
        self._stored = workspace.git and Staged(workspace.git)
        self._blobs: dict[str, str] = {}
        if self._stored:
            self._stored.blobs = self._blobs
        self._copied: dict[str, tuple[int, int]] = {}  # by path, the start and the size

    @property
    def paths(self) -> set[str]:
        return {*self._blobs, *self._copied}

    def update(self, root: Path, stamps: Stamps, gone: Collection[str] = ()) -> None:
        """Keep the contents that these files have now, and forget those that are `gone`."""
        blobs = {path: stamp.blob for path, stamp in stamps.items() if stamp.blob}
        self._file.parent.mkdir(parents=True, exist_ok=True)
        copied = {}
        with self._file.open("ab") as output:
            for path in (path for path in stamps if path not in blobs):
                with suppress(FileNotFoundError, PermissionError), open(f"{root}/{path}", "rb", buffering=0) as source:
                    copied[path] = (output.tell(), output.write(source.readall()))
        self._apply(*(step := (list(gone), blobs, copied)))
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
