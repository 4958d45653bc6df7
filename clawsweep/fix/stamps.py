"""Stamps, which tell whether a file has changed without reading it."""

import os
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from clawsweep.repo.git import Git

# Git does not promise this format. Where it differs, nothing matches and every file is stamped and copied.
_PLAIN_ENTRY = re.compile(r"100\d+ (\w+) 0\t([^\0]+)\0(?:.*\n){4}  size: (\d+)\tflags: 0\n")
_STRICT = ("-c", "core.fsmonitor=false", "-c", "core.trustctime=true", "-c", "core.checkStat=default")


class Stamp(NamedTuple):
    """A file's size, with its blob if git stores it byte for byte, and else with its times and inode."""

    size: int
    blob: str = ""
    changed_ns: int = 0
    modified_ns: int = 0
    inode: int = 0


Stamps = dict[str, Stamp]  # by path


def stamps_of(root: Path, paths: Iterable[str]) -> Stamps:
    """Return the stamps of those paths that exist, as the file system gives them."""
    stamps, prefix = {}, f"{root}/"
    for path in paths:
        try:
            status = os.lstat(prefix + path)
        except OSError:
            continue
        stamps[path] = Stamp(status.st_size, "", status.st_ctime_ns, status.st_mtime_ns, status.st_ino)
    return stamps


def stamps_in_index(git: Git) -> Stamps:
    """Return the stamps of the files that were their blobs byte for byte when git last hashed them.

    Such a file has no filter, and is as long as its blob, so no line ending differs. Git watches it for changes.
    """
    with ThreadPoolExecutor() as pool:
        filtered = pool.submit(git.fields, "ls-files", "-z", ".", ":(exclude,attr:!filter)")
        entries = _PLAIN_ENTRY.findall(os.fsdecode(git.raw("ls-files", "-z", "--stage", "--debug")))
        names = "".join([f"{blob}\n" for blob, _, _ in entries]).encode()
        sizes = pool.submit(git.text, "cat-file", "--buffer", "--batch-check=%(objectsize)", stdin=names)
        stamps = {path: Stamp(int(size), blob) for blob, path, size in entries}
    pairs = zip(entries, sizes.result().splitlines(), strict=True)
    resized = (path for (_, path, size), stored in pairs if size != stored)
    for path in (*filtered.result(), *resized):
        stamps.pop(path, None)
    return stamps


def touched_since_hashed(git: Git) -> list[str]:
    """Return the tracked files that may differ from the index. Git finds them three times as fast as `stamps_of`."""
    return git.fields(*_STRICT, "diff-files", "--name-only", "-z", "--relative", "--ignore-submodules")


def differing(old: Stamps, new: Stamps) -> list[str]:
    """Return the paths whose stamps differ, or that only one side has."""
    if old == new:
        return []
    return [path for path, stamp in new.items() if stamp != old.get(path)] + [path for path in old if path not in new]
