"""Copies a snapshot to a folder of its own, so that a provider's tools never run in the user's checkout."""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from clawsweep import __version__
from clawsweep.repo.policy import Policy, Skip
from clawsweep.repo.snapshots import Snapshot, Staged, WorkTree
from clawsweep.secrets import SECRET_VARIABLE, mask
from clawsweep.text import digest

# What an agent would load as settings, hooks, plugins or instructions.
_AGENT_CONFIGURATION = re.compile(
    r"(?:^|/)(?:\.(?:agents|claude|codex|cursor|gemini|grok|opencode|pi)/"
    r"|(?:(?:AGENTS?|CLAUDE|GEMINI|GROK)(?:\.\w+)?\.md|opencode\.jsonc?|\.(?:acpxrc|claude|mcp)\.json|\.cursorrules)\Z)",
    re.IGNORECASE,
)
# A crafted commit can hold such names, though git would never check them out.
_UNSAFE_PATH = re.compile(r"(?:^|[/\\])(?:\.{0,2}|\.git)(?:[/\\]|\Z)|^[a-z]:", re.IGNORECASE)
_NOT_REVIEWED_BUT_READABLE = (None, Skip.GENERATED, Skip.VENDORED, Skip.LOCK_FILE)


class PrivateCopy:
    """A folder that holds a snapshot's text files as `shown_text` gives them, and no git data."""

    def __init__(self, folder: Path, policy: Policy) -> None:
        self.folder, self._policy = folder, policy
        self.stamps: dict[str, str] = {}  # of its files, as they were written
        self._written: dict[str, str] = {}

    def touched(self) -> list[str]:
        """Return the paths that have been written, added or removed since the copy was made."""
        return sorted({path for path, _ in _stamps(self.folder).items() ^ self.stamps.items()})

    def original(self, path: str) -> str | None:
        """Return the text that a file had when the copy was made, or None if the copy did not have it."""
        if path in self._written or path not in self.stamps:
            return self._written.get(path)
        return shown_text(self._policy, path)

    def add(self, path: str) -> None:
        """Write the file into the copy, unless tools may not see it."""
        if (text := shown_text(self._policy, path)) is not None:
            (file := self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text.encode())
            os.utime(file, (time.time() - 10,) * 2)  # so that an edit changes its time, however coarse the clock
            self.stamps[path], self._written[path] = _stamp(file.stat()), text


@contextmanager
def private_copy(snapshot: Snapshot, policy: Policy, kept: Path | None = None) -> Iterator[PrivateCopy]:
    """Yield a temporary copy of the snapshot, or bring the one that is `kept` in that folder up to date and yield it.

    The caller must have a kept folder, and its work tree, to itself.
    """
    if kept and isinstance(snapshot, WorkTree):
        yield _updated(kept, snapshot, policy)
        return
    with TemporaryDirectory(prefix="clawsweep-copy-", ignore_cleanup_errors=True) as name:
        copy = PrivateCopy(Path(name).resolve(), policy)
        for path in snapshot.paths:
            copy.add(path)
        yield copy


def _updated(folder: Path, files: WorkTree, policy: Policy) -> PrivateCopy:
    """Return the copy in `folder`, after scanning and writing each file that is not known to be right.

    A file stays only if it was made from the same blob, under the same masking, and nothing has touched it since.
    """
    copy, manifest = PrivateCopy(folder, policy), folder.with_suffix(".json")
    masking = digest(__version__, *sorted(value for name, value in os.environ.items() if SECRET_VARIABLE.search(name)))
    known: dict[str, list[str | None]] = {}  # by path, the blob and the stamp; a binary file has no stamp
    with suppress(OSError, ValueError):
        known = json.loads(manifest.read_bytes()).get(masking, {})
    dirty, stored = set(files.git.dirty_paths()), Staged(files.git).blobs
    blobs = {path: None if path in dirty else stored.get(path) for path in files.paths if not is_withheld(policy, path)}
    folder.mkdir(exist_ok=True)
    found = _stamps(folder)
    right = {path for path, blob in blobs.items() if blob and known.get(path) == [blob, found.get(path)]}
    for path in found.keys() - right:
        (folder / path).unlink()
    _remove_empty_folders(str(folder))
    copy.stamps = {path: found[path] for path in right if path in found}
    for path in blobs.keys() - right:
        copy.add(path)
    if right != known.keys() or right != blobs.keys():
        manifest.write_text(json.dumps({masking: {path: [blobs[path], copy.stamps.get(path)] for path in blobs}}))
    return copy


def _remove_empty_folders(folder: str) -> None:
    for entry in list(os.scandir(folder)):
        if entry.is_dir(follow_symlinks=False):
            _remove_empty_folders(entry.path)
            with suppress(OSError):  # it is not empty
                os.rmdir(entry.path)


def _stamps(folder: Path) -> dict[str, str]:
    """Return the stamp of everything below the folder that is not a folder. Links are not followed."""
    stamps, waiting = {}, [""]
    while waiting:
        prefix = waiting.pop()
        for entry in os.scandir(f"{folder}/{prefix}"):
            if entry.is_dir(follow_symlinks=False):
                waiting.append(f"{prefix}{entry.name}/")
            else:
                stamps[prefix + entry.name] = _stamp(entry.stat(follow_symlinks=False))
    return stamps


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def shown_text(policy: Policy, path: str) -> str | None:
    """Return the file's text with LF endings and masked credentials, or None if tools may not see it."""
    if is_withheld(policy, path):
        return None
    text = policy.read_content(path, trust_marks=False)
    return None if isinstance(text, Skip) else mask(text)


def is_withheld(policy: Policy, path: str) -> bool:
    """Return whether the path is kept out of the private copy."""
    if is_unsafe_path(path) or _AGENT_CONFIGURATION.search(path):
        return True
    return policy.skip_by_name(path) not in _NOT_REVIEWED_BUT_READABLE


def is_unsafe_path(path: str) -> bool:
    """Return whether the path could lead out of the root, or into git's own files."""
    return bool(_UNSAFE_PATH.search(path))
