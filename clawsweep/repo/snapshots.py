"""Lists, reads and searches the files of a commit, the index, the work tree or a plain folder."""

import os
import re
import threading
import weakref
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from subprocess import Popen
from typing import NamedTuple

from clawsweep.errors import ClawsweepError
from clawsweep.repo.git import Git
from clawsweep.repo.grep import PATHS_PER_SEARCH, Hit, files_holding, grep
from clawsweep.repo.notebooks import code_of, is_notebook
from clawsweep.repo.patterns import Matcher, git_patterns
from clawsweep.text import decode, split_lines

MAX_FILE_BYTES = 2_000_000
MAX_WHOLE_BYTES = 200_000_000  # of a file of which little is used, such as a notebook with its outputs
REGULAR_FILE = "100"


class Snapshot(ABC):
    """One version of a project's files, without links and submodules. Paths are relative, with forward slashes."""

    @property
    @abstractmethod
    def paths(self) -> Collection[str]: ...

    @abstractmethod
    def read(self, path: str, most: int = MAX_FILE_BYTES) -> bytes | None:
        """Return the file's content, cut one byte past `most`, or None if there is no such file."""

    @abstractmethod
    def search(self, words: Collection[str], suffixes: Collection[str] = ()) -> Iterator[Hit]:
        """Yield the lines that hold any of the words whole, in files whose names end in one of the suffixes."""

    @abstractmethod
    def files_holding(self, texts: Collection[str]) -> list[str]:
        """Return the sorted paths of the text files that hold any of the strings, ignoring case."""

    @abstractmethod
    def link_target(self, path: str) -> str | None:
        """Return the target of a symbolic link as it is written, or None if the path is not a link."""

    def tracks(self, path: str) -> bool:
        """Return whether git tracks this file of the snapshot."""
        return True

    def above(self, name: str) -> list[tuple[str, str]]:
        """Return the files of this name in the repository's folders above the root, outermost first.

        Each is given as the path from its folder down to the root, and its text.
        """
        return []

    def content(self, path: str) -> bytes | None:
        """Return what `read` does, except that a notebook's content is its code cells. Never write it back."""
        if is_notebook(path) and (code := code_of(decode(self.read(path, MAX_WHOLE_BYTES) or b""))) is not None:
            return code.encode()
        return self.read(path)

    def text(self, path: str) -> str | None:
        """Return the decoded, unmasked `content`, or None for a missing, binary or oversized file."""
        data = self.content(path)
        if data is None or is_too_large(path, data):
            return None
        text = decode(data)
        return None if is_binary(text) else text


def is_too_large(path: str, content: bytes) -> bool:
    """Return whether content is over the limit. The blank lines that stand for a notebook's outputs do not count."""
    is_code = is_notebook(path) and len(content) != MAX_FILE_BYTES + 1  # not cut off by `read`
    return len(content) - (content.count(b"\n") if is_code else 0) > MAX_FILE_BYTES


def is_binary(text: str) -> bool:
    return "\0" in text[:8000]


class _GitObjects(Snapshot):
    """A snapshot of content that git stores, read through one long-lived process."""

    sha = ""  # git's name for the index

    def __init__(self, git: Git) -> None:
        self.git = git
        self._lock = threading.Lock()

    @property
    @abstractmethod
    def blobs(self) -> dict[str, str]: ...

    @property
    def paths(self) -> Collection[str]:
        return self.blobs.keys()

    def above(self, name: str) -> list[tuple[str, str]]:
        files = ((way, f"{self.sha}:{'../' * way.count('/')}{name}") for way in self.git.ways_down)
        return [(way, decode(self.git.attempt("cat-file", "blob", file).stdout)) for way, file in files]

    def link_target(self, path: str) -> str | None:
        return None if path in self.blobs else self.git.optional("cat-file", "blob", f"{self.sha}:./{path}")

    @cached_property
    def _reader(self) -> Popen[bytes]:
        process = self.git.start("cat-file", "--batch")
        weakref.finalize(self, process.communicate)
        return process

    def read(self, path: str, most: int = MAX_FILE_BYTES) -> bytes | None:
        if path not in self.blobs:
            return None
        with self._lock:
            requests, answers = self._reader.stdin, self._reader.stdout
            assert requests and answers
            requests.write(f"{self.blobs[path]}\n".encode())
            requests.flush()
            size = answers.readline().rpartition(b" ")[2].strip()
            if not size.isdigit():
                hint = "A partial clone needs its remote for this. In any other, run `git fsck`."
                raise ClawsweepError(f"git cannot read {path} ({self.blobs[path]})", hint=hint, code="git")
            data = answers.read(min(int(size), most + 1))
            left = int(size) - len(data) + 1
            while left and (chunk := answers.read(min(left, 1 << 20))):
                left -= len(chunk)
            return data


class Revision(_GitObjects):
    """The files of one commit."""

    def __init__(self, git: Git, sha: str) -> None:
        super().__init__(git)
        self.sha = sha

    @cached_property
    def blobs(self) -> dict[str, str]:
        entries = (entry.partition("\t") for entry in self.git.fields("ls-tree", "-r", "-z", self.sha))
        return {path: about[12:] for about, _, path in entries if about.startswith(REGULAR_FILE)}

    def changed_since(self, commit: str) -> list[str] | None:
        """Return the paths that differ from those of a commit, or None if the clone lacks it."""
        return self.git.differing_paths("diff-tree", "-r", commit, self.sha)

    def read_whole(self, path: str) -> bytes | None:
        return self.git.raw("cat-file", "blob", self.blobs[path]) if path in self.blobs else None

    def search(self, words: Collection[str], suffixes: Collection[str] = ()) -> Iterator[Hit]:
        for hit in grep(self.git, self.sha, words, suffixes):
            yield hit._replace(path=hit.path[len(self.sha) + 1 :])

    def files_holding(self, texts: Collection[str]) -> list[str]:
        return sorted(path[len(self.sha) + 1 :] for path in files_holding(self.git, self.sha, texts))


class Earlier(Revision):
    """The files of a commit, derived from a later commit and the differences, to avoid listing a large tree twice."""

    def __init__(self, later: Revision, sha: str, differences: Mapping[str, str | None]) -> None:
        super().__init__(later.git, sha)
        self._later, self._differences, self._lock = later, differences, later._lock

    @cached_property
    def blobs(self) -> dict[str, str]:
        return {path: blob for path, blob in {**self._later.blobs, **self._differences}.items() if blob}

    @cached_property
    def _reader(self) -> Popen[bytes]:
        return self._later._reader


class Staged(_GitObjects):
    """The files in git's index."""

    @cached_property
    def blobs(self) -> dict[str, str]:
        entries = (entry.partition("\t") for entry in self.git.fields("ls-files", "--stage", "-z"))
        return {path: about.split()[1] for about, _, path in entries if about.startswith(REGULAR_FILE)}

    def search(self, words: Collection[str], suffixes: Collection[str] = ()) -> Iterator[Hit]:
        return grep(self.git, "--cached", words, suffixes)

    def files_holding(self, texts: Collection[str]) -> list[str]:
        return sorted(files_holding(self.git, "--cached", texts))


class Folder(Snapshot):
    """A folder without git. Its `.gitignore` files still keep private files out."""

    def __init__(self, root: Path) -> None:
        self.root = root

    @cached_property
    def paths(self) -> Collection[str]:
        found: list[str] = []
        waiting: list[tuple[str, list[tuple[str, Matcher]]]] = [("", [])]
        while waiting:
            prefix, rules = waiting.pop()
            if (own := self.root / prefix / ".gitignore").is_file():
                rules = [*rules, (prefix, git_patterns(split_lines(decode(own.read_bytes()))))]
            for entry in os.scandir(self.root / prefix):
                is_folder = entry.is_dir(follow_symlinks=False)
                path = prefix + entry.name + "/" * is_folder
                if entry.name == ".git" or any(spec(path.removeprefix(at)) for at, spec in rules):
                    continue
                if is_folder and not os.path.lexists(f"{entry.path}/.git"):
                    waiting.append((path, rules))
                elif entry.is_file(follow_symlinks=False):
                    found.append(path)
        return dict.fromkeys(sorted(found)).keys()

    def tracks(self, path: str) -> bool:
        return False

    def read(self, path: str, most: int = MAX_FILE_BYTES) -> bytes | None:
        return read_plain_file(self.root, path, most) if path in self.paths else None

    def link_target(self, path: str) -> str | None:
        return os.readlink(self.root / path) if (self.root / path).is_symlink() else None

    def search(self, words: Collection[str], suffixes: Collection[str] = ()) -> Iterator[Hit]:
        if not words:
            return
        pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, words))})(?!\w)")
        for path in self.paths:
            if not suffixes or path.endswith(tuple(suffixes)):
                lines = enumerate(split_lines(self.text(path) or ""), 1)
                yield from (Hit(path, number, line) for number, line in lines if pattern.search(line))

    def files_holding(self, texts: Collection[str]) -> list[str]:
        contents = ((path, (self.text(path) or "").lower()) for path in self.paths)
        return [path for path, content in contents if any(text.lower() in content for text in texts)]


class _Listing(NamedTuple):
    paths: dict[str, None]
    untracked: frozenset[str]
    untracked_others: frozenset[str]  # links and nested repositories
    sparse: frozenset[str]  # left out of a sparse checkout
    skip_worktree: frozenset[str]  # those, and files on disk with the same mark; git grep finds them only in the index


class WorkTree(Folder):
    """The tracked files as they are on disk, and the untracked files that git does not ignore.

    Files that a sparse checkout leaves out are read from the index.
    """

    def __init__(self, git: Git) -> None:
        super().__init__(git.root)
        self.git = git

    @cached_property
    def _listing(self) -> _Listing:
        with ThreadPoolExecutor() as pool:  # each of the two walks the whole tree, on one core
            others = pool.submit(self.git.fields, "ls-files", "-z", "--others", "--exclude-standard")
            entries = self.git.fields("ls-files", "-z", "-t", "--stage", "--cached", "--deleted")
        tracked: dict[str, None] = {}
        tagged: dict[str, set[str]] = defaultdict(set)
        for entry in entries:
            if entry.startswith(REGULAR_FILE, 2):
                tagged[entry[0]].add(path := entry.partition("\t")[2])
                tracked[path] = None
        untracked, skip_worktree = set(others.result()), frozenset(tagged["S"])
        absent = {path for path in tagged["R"] | skip_worktree if not (self.root / path).is_file()}
        deleted = absent - skip_worktree
        files = frozenset(path for path in untracked if not path.endswith("/") and not (self.root / path).is_symlink())
        return _Listing(
            paths=dict.fromkeys(path for path in [*tracked, *sorted(files)] if path not in deleted),
            untracked=files,
            untracked_others=frozenset(path.removesuffix("/") for path in untracked - files),
            sparse=skip_worktree & absent,
            skip_worktree=skip_worktree,
        )

    @cached_property
    def _staged(self) -> Staged:
        return Staged(self.git)

    def read(self, path: str, most: int = MAX_FILE_BYTES) -> bytes | None:
        return self._staged.read(path, most) if path in self.sparse else super().read(path, most)

    @property
    def paths(self) -> Collection[str]:
        return self._listing.paths.keys()

    @property
    def sparse(self) -> frozenset[str]:
        return self._listing.sparse

    @property
    def untracked(self) -> frozenset[str]:
        return self._listing.untracked

    @property
    def untracked_others(self) -> frozenset[str]:
        return self._listing.untracked_others

    def tracks(self, path: str) -> bool:
        return path not in self.untracked

    @cached_property
    def dirty(self) -> list[str]:
        """The staged, unstaged and untracked paths. The listing has the last, so git need not walk the tree again."""
        with ThreadPoolExecutor() as pool:
            tracked = pool.submit(self.git.dirty_paths, untracked=False)
            others = sorted(self.untracked | self.untracked_others)
        return [*tracked.result(), *others]

    def changed_since(self, commit: str) -> list[str] | None:
        """Return the paths that may differ from those of a commit, or None if the clone lacks it."""
        staged = self.git.differing_paths("diff-index", "--cached", commit)
        return None if staged is None else [*staged, *self.dirty]

    def above(self, name: str) -> list[tuple[str, str]]:
        folders = ((way, self.root.parents[way.count("/") - 1]) for way in self.git.ways_down)
        return [(way, decode(read_plain_file(folder, name) or b"")) for way, folder in folders]

    def search(self, words: Collection[str], suffixes: Collection[str] = ()) -> Iterator[Hit]:
        # Two searches, since `--untracked` leaves out tracked files that an ignore rule matches.
        yield from grep(self.git, "--no-cached", words, suffixes)
        if new := {path for path in self.untracked if not suffixes or path.endswith(tuple(suffixes))}:
            named = new if len(new) <= PATHS_PER_SEARCH else ()
            yield from (hit for hit in grep(self.git, "--untracked", words, suffixes, named) if hit.path in new)
        if self._listing.skip_worktree:
            yield from (hit for hit in self._staged.search(words, suffixes) if hit.path in self._listing.skip_worktree)

    def files_holding(self, texts: Collection[str]) -> list[str]:
        found = files_holding(self.git, "--no-cached", texts)
        for where, paths in (("--untracked", self.untracked), ("--cached", self._listing.skip_worktree)):
            found |= files_holding(self.git, where, texts) & paths if paths else set()
        return sorted(found)


def read_plain_file(root: Path, path: str, most: int = MAX_FILE_BYTES) -> bytes | None:
    """Return the content of a regular file below the (resolved) root, or None if it is missing or behind a link."""
    full = os.path.join(root, *path.split("/"))
    if not os.path.isfile(full) or os.path.realpath(full) != full:
        return None
    with open(full, "rb") as file:
        return file.read(min(most, os.fstat(file.fileno()).st_size) + 1)
