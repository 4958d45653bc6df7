"""The patterns for paths in manifests. As one regular expression, a pattern could take exponential time."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from clawsweep.mapping.ecosystem import folder_of, join, upwards
from clawsweep.mapping.grouping import group_by


class Globs:
    """A list such as a workspace's members, where `!` takes paths out."""

    def __init__(self, globs: Iterable[str]) -> None:
        self._by_start = group_by(globs, lambda glob: fixed_start(_plain(glob)))

    def __contains__(self, path: str) -> bool:
        near = (glob for start in upwards(path) for glob in self._by_start.get(start, ()))
        verdicts = [not glob.startswith("!") for glob in near if fits(path, _plain(glob))]
        return bool(verdicts) and all(verdicts)


def fixed_start(glob: str) -> str:
    """The path before the first name with a wildcard."""
    start, *wild = re.split(r"[*?[]", glob, maxsplit=1)
    return folder_of(start) if wild else glob


def fits(path: str, glob: str) -> bool:
    names = path.split("/")
    taken: Sequence[int] = [0]  # how many names the parts so far can stand for
    for part in glob.split("/"):
        if part == "**":
            taken = range(taken[0], len(names) + 1)
        elif not (taken := [count + 1 for count in taken if count < len(names) and fnmatchcase(names[count], part)]):
            return False
    return len(names) in taken


def _plain(glob: str) -> str:
    return join(glob.removeprefix("!"))
