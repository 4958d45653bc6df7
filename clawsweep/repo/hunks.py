"""Line diffs of decoded text, so that encodings, line endings and git settings play no part."""

import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from clawsweep.repo.git import Git
from clawsweep.text import split_lines

_HEADER = re.compile(rb"^(?:diff --git a/old/(\d+) |@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@)", re.MULTILINE)
_FLAGS = ("--no-index", "--text", "--unified=0", "--histogram", "--no-renames")


class Hunk(NamedTuple):
    """The changed line numbers on each side. An empty range starts at the line that follows the gap."""

    old: range
    new: range


def diff_texts(pairs: Sequence[tuple[str, str]]) -> list[list[Hunk]]:
    """Returns the hunks of each pair of old and new text, from one run of git."""
    hunks = [[] if old == new or (old and new) else [Hunk(_whole(old), _whole(new))] for old, new in pairs]
    edited = {number: pair for number, pair in enumerate(pairs) if all(pair) and pair[0] != pair[1]}
    if not edited:
        return hunks
    with tempfile.TemporaryDirectory(prefix="clawsweep-") as name:
        folder = Path(name)
        for side, label in enumerate(("old", "new")):
            (folder / label).mkdir()
            for number, pair in edited.items():
                (folder / label / str(number)).write_bytes(
                    f"{pair[side].removesuffix(chr(10))}\n".encode(errors="replace")
                )
        bare = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_COUNT": "0"}
        bare |= {"GIT_CONFIG_PARAMETERS": "", "GIT_CEILING_DIRECTORIES": str(folder.parent)}
        done = Git(folder).attempt("diff", *_FLAGS, "old", "new", env=bare)
    if done.returncode not in (0, 1) or (done.returncode and not done.stdout):
        raise OSError(f"git diff failed: {done.stderr.decode(errors='replace').strip()}")
    current: list[Hunk] = []
    for file, old_start, old_count, new_start, new_count in _HEADER.findall(done.stdout):
        if file:
            current = hunks[int(file)]
        else:
            current.append(Hunk(_side(old_start, old_count), _side(new_start, new_count)))
    return hunks


def _whole(text: str) -> range:
    return range(1, len(split_lines(text)) + 1)


def _side(start: bytes, count: bytes) -> range:
    size = int(count or 1)
    first = int(start) + (size == 0)
    return range(first, first + size)
