"""One tool's clone, with a last commit that adds a marked line to a source file of median size."""

import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from bench.measure import Cost, git, timed
from clawsweep.repo.policy import is_test
from clawsweep.source.index import SourceFile
from clawsweep.source.languages import language_of

MOCK = ("--provider", "mock")
# They end at once, so that a fix shows its own time.
VALIDATION = {kind: f"true {kind}" for kind in ("format", "typecheck", "lint", "test")}
# A child's peak memory counts from its parent's, so commands are started by a process that stays small.
LAUNCHER = ProcessPoolExecutor(1)


class Row(NamedTuple):
    name: str
    arguments: Sequence[object]
    before: Callable[[], object] = lambda: None  # before each run, and not timed
    peer_has_it: bool = True


class Clone:
    def __init__(self, program: list[str], source: Path, scratch: Path) -> None:
        self.program, self.scratch = program, scratch
        self.root, self.cache = scratch / "clone", scratch / "cache"
        self.folder = self.root  # where the tool runs
        self.variables = {"XDG_CACHE_HOME": str(self.cache), "XDG_STATE_HOME": str(self.cache)}
        git(scratch, "clone", "-q", "-c", "user.name=bench", "-c", "user.email=b@example.invalid", str(source), "clone")
        git(self.root, "checkout", "-qB", "main")
        paths = git(self.root, "ls-files", "-z").split("\0")
        sources = (path for path in paths if language_of(path) and not is_test(path))
        self.sources = sorted(sources, key=lambda path: (self.root / path).stat().st_size)
        files = (SourceFile(path, self.read(path)) for path in self.sources[len(self.sources) // 2 :])
        self.file, self.line = next(
            (file, symbol.header_end + 2)
            for file in files
            for symbol in file.outline.symbols
            if symbol.kind == "function" and symbol.end > symbol.header_end + 2
        )
        self._edits = 0
        git(self.root, "commit", "-qm", "Edit", "--allow-empty")
        self.edit()

    def read(self, path: str) -> str:
        return (self.root / path).read_text("utf-8", "replace")

    def edit(self) -> str:
        """Rewrites the marked comment, and the commit with it. Returns the comment."""
        self._edits += 1
        lines, sign = self.file.text.split("\n"), "#" if self.file.path.endswith((".py", ".rb", ".ex")) else "//"
        lines.insert(self.line - 1, comment := f"{sign} TODO_BUG {self._edits}")
        (self.root / self.file.path).write_text("\n".join(lines), "utf-8")
        git(self.root, "commit", "-qam", "Edit", "--amend")
        return comment

    @cached_property
    def remote(self) -> Path:
        """A bare `origin` that has the marked line."""
        git(self.scratch, "clone", "-q", "--bare", "clone", remote := str(self.scratch / "remote.git"))
        git(self.root, "remote", "set-url", "origin", remote)
        git(self.root, "fetch", "-q")
        return Path(remote)

    def run(self, *arguments: object) -> Cost:
        command = [*self.program, "-q", *map(str, arguments)]
        return LAUNCHER.submit(timed, command, self.folder, self.variables).result()


def remove(*folders: Path) -> None:
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
