"""Copies of many files in one, since creating a file for each takes several times as long as reading them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Copies:
    """The file only grows, so `places` that were saved earlier stay true."""

    file: Path
    places: dict[str, tuple[int, int]] = field(default_factory=dict)  # by path, the start and the size

    def add(self, root: Path, paths: Iterable[str]) -> None:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        with self.file.open("ab") as output:
            for path in paths:
                with suppress(FileNotFoundError, PermissionError), open(f"{root}/{path}", "rb", buffering=0) as source:
                    self.places[path] = (output.tell(), output.write(source.readall()))

    def get(self, path: str) -> bytes | None:
        if path not in self.places:
            return None
        start, size = self.places[path]
        with self.file.open("rb") as source:
            source.seek(start)
            return source.read(size)
