"""Matches paths against the globs in manifests."""

import re
from collections.abc import Iterable

import wcmatch.glob

from clawsweep.mapping.ecosystem import folder_of, join, upwards
from clawsweep.mapping.grouping import group_by

_FLAGS = wcmatch.glob.GLOBSTAR | wcmatch.glob.DOTGLOB | wcmatch.glob.FORCEUNIX


class Globs:
    """A list of globs, such as a workspace's members, in which a leading `!` excludes paths."""

    def __init__(self, globs: Iterable[str]) -> None:
        self._by_start = group_by(globs, lambda glob: fixed_start(_plain(glob)))

    def __contains__(self, path: str) -> bool:
        near = (glob for start in upwards(path) for glob in self._by_start.get(start, ()))
        verdicts = [not glob.startswith("!") for glob in near if fits(path, _plain(glob))]
        return bool(verdicts) and all(verdicts)


def fixed_start(glob: str) -> str:
    """Returns the part of a glob before the first name with a wildcard."""
    start, *wild = re.split(r"[*?[]", glob, maxsplit=1)
    return folder_of(start) if wild else glob


def fits(path: str, pattern: str) -> bool:
    """Tells whether a path matches a glob, in which `**` stands for any number of folders."""
    return wcmatch.glob.globmatch(f"{path}/", pattern, flags=_FLAGS)


def _plain(glob: str) -> str:
    return join(glob.removeprefix("!"))
