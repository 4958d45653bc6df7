"""Divides files into groups of a reviewable size: by folder, then by theme, then by the first word of their names."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from math import ceil
from typing import NamedTuple, TypeVar

from clawsweep.mapping.ecosystem import folder_of, name_of, stem_of, upwards, words_of
from clawsweep.mapping.tree import Tree

T = TypeVar("T")
MAX_FILES = 30
MAX_BYTES = 150_000
_MIN_FILES = 3
_MIN_BYTES = 15_000
_THEMES = {
    "auth": "auth authn authz oauth login credential credentials",
    "webhook": "webhook webhooks",
    "commands": "command commands cli cmd",
    "storage": "storage store db database persistence cache",
    "monitor": "monitor monitoring metrics telemetry health",
    "setup": "setup onboarding install bootstrap",
    "server": "server",
    "client": "client",
    "runtime": "runtime",
}
_THEME_OF = {word: theme for theme, words in _THEMES.items() for word in words.split()}


class Group(NamedTuple):
    folder: str
    key: str  # tells it from the folder's other groups, and lasts while files come and go
    label: str  # the same, for people
    files: list[str]


def group_by(items: Iterable[T], key: Callable[[T], str]) -> dict[str, list[T]]:
    groups: dict[str, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def is_large(tree: Tree, files: Sequence[str]) -> bool:
    return len(files) > MAX_FILES or (len(files) > 1 and tree.size(files) > MAX_BYTES)


def divide(tree: Tree, files: Sequence[str], root: str) -> Iterator[Group]:
    for folder, members in sorted(_by_folder(tree, files, root).items()):
        if is_large(tree, members):
            yield from _split(tree, folder, sorted(members))
        else:
            yield Group(folder, "", "", sorted(members))


def _is_small(tree: Tree, files: Sequence[str]) -> bool:
    return tree.size(files) < _MIN_BYTES / (1 if len(files) < _MIN_FILES else 3)


def _by_folder(tree: Tree, files: Sequence[str], root: str) -> dict[str, list[str]]:
    """Groups files by folder, merging a small folder into its parent.

    Folders directly below the root are merged only if several are tiny.
    """
    groups = group_by(files, folder_of)
    for folder in sorted({above for below in groups for above in upwards(below)}, reverse=True):
        parent = folder_of(folder)
        if folder in groups and len(parent) > len(root) and _is_small(tree, groups[folder]):
            groups.setdefault(parent, []).extend(groups.pop(folder))
    tiny = [folder for folder, members in groups.items() if tree.size(members) < _MIN_BYTES / 3]
    if len(tiny) >= _MIN_FILES:
        gathered = [path for folder in tiny for path in groups.pop(folder)]
        groups.setdefault(root, []).extend(gathered)
    return groups


def _split(tree: Tree, folder: str, files: list[str]) -> Iterator[Group]:
    def name(path: str) -> str:
        return stem_of(path[len(folder) :].lstrip("/").partition("/")[0])

    words = {path: [word for word in words_of(name(path)) if word not in ("test", "tests")] for path in files}
    by_theme = group_by(files, lambda path: next((_THEME_OF[word] for word in words[path] if word in _THEME_OF), ""))
    themes = {theme: members for theme, members in by_theme.items() if theme and len(members) > 1}
    others = sorted(path for theme, members in by_theme.items() if theme not in themes for path in members)
    rest: list[str] = []
    for word, members in group_by(others, lambda path: (words[path] or [""])[0]).items():
        if word and (len(members) > _MIN_FILES + 1 or tree.size(members) > MAX_BYTES / 3):
            themes.setdefault(word, []).extend(members)
        else:
            rest += members
    for word, members in [*sorted(themes.items()), ("", sorted(rest))]:
        chunks = _chunks(tree, members) if is_large(tree, members) else [members] * bool(members)
        for number, chunk in enumerate(chunks, 1):
            span = " to ".join(dict.fromkeys([name(chunk[0])[:24], name(chunk[-1])[:24]]))
            label = name_of(chunk[0]) if len(chunk) == 1 else word if word and len(chunks) == 1 else span
            is_subfolder = len(chunk) > 1 and common_folder(chunk) != folder and len(chunks) == 1
            yield Group(folder, f"{word}#{number}" if number > 1 else word, "" if is_subfolder else label, chunk)


def _chunks(tree: Tree, files: list[str]) -> list[list[str]]:
    """Splits files into runs of about equal size, each within the limits."""
    weights = [min(max(tree.size([path]) / MAX_BYTES, 1 / MAX_FILES), 1) for path in files]
    share = sum(weights) / max(ceil(sum(weights) - 1e-9), 1)
    chunks: list[list[str]] = []
    for path, weight, total in zip(files, weights, accumulate(weights), strict=True):
        if total - weight / 2 > share * len(chunks) or is_large(tree, [*chunks[-1], path]):
            chunks.append([])
        chunks[-1].append(path)
    return chunks


def common_folder(files: list[str]) -> str:
    return folder_of(posixpath.commonprefix(files))


def place(folder: str, root: str) -> str:
    """Returns a folder's path, shortened to fit in a title."""
    parts = folder[len(root) :].strip("/").split("/")
    if len(folder) > 48 and len(parts) > 4:
        return "/".join([*parts[:2], "...", *parts[-2:]])
    return folder or "at the root"
