"""Finds the lines that hold any of many words, with git grep."""

import os
import re
from collections.abc import Collection, Iterator
from tempfile import TemporaryFile
from typing import NamedTuple

from clawsweep.repo.git import Git

# These keep a command line within the limit on Windows.
_WORDS_PER_SEARCH = 600
PATHS_PER_SEARCH = 50


class Hit(NamedTuple):
    path: str
    line: int
    text: str


def grep(
    git: Git, where: str, words: Collection[str], suffixes: Collection[str], paths: Collection[str] = ()
) -> Iterator[Hit]:
    """Yield the matching lines of `where`, which is a commit id or a flag such as `--cached`."""
    ordered = sorted(words)
    pathspecs = [f":(literal){path}" for path in paths] or [f"*{suffix}" for suffix in sorted(suffixes)]
    binaries = "--text" if suffixes else "-I"  # source is searched even where an attribute calls it binary
    for start in range(0, len(ordered), _WORDS_PER_SEARCH):
        # One alternation is several times faster than a pattern a word.
        pattern = "|".join(
            re.sub(r"[][\\.*+?(){}|^$]", r"\\\g<0>", word) for word in ordered[start : start + _WORDS_PER_SEARCH]
        )
        output = _run(git, "-znwE", binaries, "-e", pattern, where, "--", *pathspecs, env={"LC_ALL": "C"})
        for path, line, text in re.findall(rb"([^\0]+)\0(\d+)\0([^\n]*)\n", output):
            yield Hit(os.fsdecode(path), int(line), text.decode(errors="replace").removesuffix("\r"))


def files_holding(git: Git, where: str, texts: Collection[str]) -> set[str]:
    """Return the text files of `where` that hold any of the strings, ignoring case."""
    patterns = [part for text in texts if text and "\0" not in text for part in ("-e", text)]
    return set(os.fsdecode(_run(git, "-zliFI", *patterns, where, "--")).split("\0")[:-1]) if patterns else set()


def _run(git: Git, *args: str, env: dict[str, str] | None = None) -> bytes:
    with TemporaryFile() as output:  # at a pipe, git would wait for us after each file that matches
        done = git.attempt("grep", *args, env=env, output=output)
        if done.returncode > 1:
            raise OSError(f"git grep failed: {done.stderr.decode(errors='replace').strip()}")
        output.seek(0)
        return output.read()
