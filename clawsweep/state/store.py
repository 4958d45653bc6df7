"""The state folder: one JSON file per record."""

import json
import logging
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TypeVar

from filelock import BaseFileLock, FileLock
from pydantic import ValidationError

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.state.base import Dated, Record, describe, now
from clawsweep.state.files import write_atomically
from clawsweep.state.runs import Run
from clawsweep.text import json_text

R = TypeVar("R", bound=Record)
_GITIGNORE = (
    "# Local review state. Teams commit the files named below.\n*\n!config.json\n!dismissals.json\n!.gitattributes\n"
)
_FEW = 20
log = logging.getLogger(__name__)


class Store:
    """Reads and writes the records of one state folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.invalid: dict[Path, str] = {}  # records that were met and could not be read, with the cause

    def path(self, *parts: str) -> Path:
        """Returns a path in the folder. It refuses links, since a checked-in one could lead out of the folder."""
        path = self.folder
        for part in filter(None, parts):
            if (path := path / part).is_symlink():
                raise ClawsweepError(f"{path} is a link", Exit.USAGE, "Remove it: state is kept in plain files.")
        return path

    def ids(self, kind: type[Record]) -> list[str]:
        folder = self.path(kind.FOLDER)
        names = os.listdir(folder) if folder.is_dir() else []
        return sorted(name.removesuffix(".json") for name in names if name.endswith(".json"))

    def all(self, kind: type[R]) -> list[R]:
        """Returns every readable record of a kind. An unreadable one gets a warning and is left alone."""
        folder = self.path(kind.FOLDER)
        return [record for name in self.ids(kind) if (record := self._load(kind, f"{folder}{os.sep}{name}.json"))]

    def mentioning(self, kind: type[R], texts: Collection[str]) -> list[R]:
        """Returns at least the records that hold one of these strings, without parsing the others."""
        needles = [json.dumps(text).encode() for text in texts]
        if len(needles) > _FEW or not all(text.isascii() for text in texts):  # writers differ in what they escape
            return self.all(kind)
        files = self.path(kind.FOLDER).glob("*.json")
        found = (file for file in files if file.is_file() and any(map(file.read_bytes().__contains__, needles)))
        return [record for file in found if (record := self._load(kind, str(file)))]

    def has(self, kind: type[Record], record_id: str) -> bool:
        return self._path_of(kind, record_id).exists()

    def get(self, kind: type[R], record_id: str) -> R | None:
        path = self._path_of(kind, record_id)
        return self._load(kind, str(path)) if path.exists() else None

    def find(self, kind: type[R], prefix: str, missing: Exit = Exit.FAILURE) -> R:
        """Returns the record with this id, or with the only id that starts so, or whose hash does."""
        ids = self.ids(kind)
        starts = [name for name in ids if prefix and any(each.startswith(prefix) for each in _spellings(name))]
        matches = [prefix] if prefix in ids else starts
        if len(matches) > 1:
            hint = f"Type more of it: {', '.join(matches[:5])}"
            raise ClawsweepError(f"{prefix} fits {len(matches)} {kind.NOUN} ids", Exit.USAGE, hint)
        if not matches:
            lister = {"finding": "list", "feature": "map", "patch": "show ID"}.get(kind.NOUN, "status")
            raise ClawsweepError(f"{kind.NOUN} not found: {prefix}", missing, f"`clawsweep {lister}` lists the ids.")
        if record := self.get(kind, matches[0]):
            return record
        raise ClawsweepError(f"{kind.NOUN} {matches[0]} cannot be read", Exit.USAGE, "Repair or remove its file.")

    def runs(self) -> Iterator[Run]:
        """Yields the runs, newest first. Their ids sort by time only to the second."""
        for _, names in groupby(reversed(self.ids(Run)), key=lambda name: name.partition("-")[0]):
            runs = filter(None, (self.get(Run, name) for name in names))
            yield from sorted(runs, key=lambda run: run.started_at, reverse=True)

    def save(self, record: Record) -> None:
        """Writes a record. To change one that exists, read and save it inside `locked`, or use `editing`."""
        if isinstance(record, Dated):
            record.updated_at = now()
        path = self._path_of(type(record), record.id)
        if path in self.invalid:
            path.replace(path.with_suffix(f".invalid-{os.urandom(3).hex()}"))
            del self.invalid[path]
        self.write(path, json_text(record.model_dump()))

    def write(self, path: Path, content: str | bytes) -> None:
        _ = self._prepared
        write_atomically(path, content)

    def check_writable(self) -> None:
        _ = self._prepared
        if not os.access(self.folder, os.W_OK):
            raise ClawsweepError(f"the state folder {self.folder} is read-only", hint="Name another with --state-dir.")

    @contextmanager
    def editing(self, kind: type[R], record_id: str) -> Iterator[R]:
        """Yields a record to change, and saves it, with the store locked."""
        with self.locked():
            record = self.find(kind, record_id)
            yield record
            self.save(record)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Locks the store for a short read, change and write. It is reentrant. Never hold it across a model call."""
        with self._lock:
            yield

    def lock(self, name: str) -> BaseFileLock:
        """Returns a lock that the operating system releases when its process dies."""
        _ = self._prepared
        return FileLock(self.path("locks", f"{name}.lock"))

    @cached_property
    def _lock(self) -> BaseFileLock:
        return self.lock("state")

    @cached_property
    def _prepared(self) -> bool:
        if not (ignore := self.path(".gitignore")).exists():
            write_atomically(ignore, _GITIGNORE)
        return True

    def _path_of(self, kind: type[Record], record_id: str) -> Path:
        return self.path(kind.FOLDER, f"{os.path.basename(record_id)}.json")

    def _load(self, kind: type[R], path: str) -> R | None:
        try:
            with open(path, "rb", buffering=0) as file:
                record = kind.model_validate(json.loads(file.readall()))
            if not path.endswith(f"{os.sep}{record.id}.json"):
                raise ValueError(f"its id is {record.id}")
            return record
        except (OSError, ValueError, RecursionError) as error:
            cause = describe(error) if isinstance(error, ValidationError) else str(error)
            if Path(path) not in self.invalid:
                log.warning("skipped unreadable %s %s: %s", kind.NOUN, path, cause)
            self.invalid[Path(path)] = cause
            return None


def _spellings(record_id: str) -> tuple[str, ...]:
    """Returns the id whole, without its kind, and as its hash alone."""
    return record_id, record_id.partition("_")[2], record_id.rpartition("_")[2]
