"""Paths as git writes them: from the root, which is the empty string, with forward slashes."""

import posixpath
from collections.abc import Iterator


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def stem_of(path: str) -> str:
    name = name_of(path)
    return name.partition(".")[0] or name


def join(*parts: str) -> str:
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def upwards(folder: str) -> Iterator[str]:
    """The folder and those above it, ending with the root, which is the empty string."""
    while folder:
        yield folder
        folder = folder_of(folder)
    yield ""
