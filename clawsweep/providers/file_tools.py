"""Tools that read and edit a private copy, for an agent whose own way to do that reaches every file of the user."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from clawsweep.providers.base import Access, Answer, Tool
from clawsweep.text import decode, split_lines

_MOST_LINES = 400
_WIDEST_HIT = 200  # characters
_OUTSIDE = "Give a path inside the working folder."


class Reading(Answer):
    path: str
    first_line: int | None


class Searching(Answer):
    text: str
    folder: str | None


class Editing(Answer):
    path: str
    find: str
    replace: str


def file_tools(copy: Path, access: Access) -> list[Tool]:
    """Returns the tools for the folder `copy`. Only with WRITE access can one of them change it."""
    root = copy.resolve()
    editing = "Replace text that occurs once in a file. With an empty `find`, add to the file's end, or create it."
    return [
        Tool("read_file", "Read a file of the working folder, or list a folder (`.`).", Reading, partial(_read, root)),
        Tool("search_files", "Find the paths and lines that hold a plain text.", Searching, partial(_search, root)),
        *([Tool("edit_file", editing, Editing, partial(_edit, root))] if access is Access.WRITE else []),
    ]


def _inside(root: Path, path: str) -> Path | None:
    full = Path(os.path.realpath(root / path.replace("\0", "")))
    return full if full.is_relative_to(root) else None


def _read(root: Path, asked: Reading) -> str:
    if not (path := _inside(root, asked.path)):
        return _OUTSIDE
    if os.path.isdir(path):
        rows = sorted(each.name + "/" * each.is_dir() for each in path.iterdir())
    elif os.path.isfile(path):
        rows = [f"{number}  {line}" for number, line in enumerate(split_lines(decode(path.read_bytes())), 1)]
    else:
        return "There is no such file."
    start = max(asked.first_line or 1, 1) - 1
    end = start + _MOST_LINES
    return "\n".join([*rows[start:end], *[f"[For the rest, set firstLine to {end + 1}.]"] * (end < len(rows))])


def _search(root: Path, asked: Searching) -> str:
    if not (folder := _inside(root, asked.folder or ".")):
        return _OUTSIDE
    hits = list(islice(_hits(root, folder, asked.text), _MOST_LINES + 1))
    more = ["[There are more. Name a folder, or search for a longer text.]"] * (len(hits) > _MOST_LINES)
    return "\n".join([*hits[:_MOST_LINES], *more]) or "Nothing matches."


def _hits(root: Path, folder: Path, text: str) -> Iterator[str]:
    wanted = text.encode(errors="replace")
    for path in sorted(each for each in (folder, *folder.rglob("*")) if each.is_file() and not each.is_symlink()):
        name = path.relative_to(root).as_posix()
        if text in name:
            yield name
        if wanted in (content := path.read_bytes()):
            lines = enumerate(split_lines(decode(content)), 1)
            yield from (f"{name}:{number}: {line.strip()[:_WIDEST_HIT]}" for number, line in lines if text in line)


def _edit(root: Path, asked: Editing) -> str:
    if not (path := _inside(root, asked.path)):
        return _OUTSIDE
    try:
        text = decode(path.read_bytes()) if path.exists() else ""
        if asked.find and (count := text.count(asked.find)) != 1:
            return f"The text to find occurs {count} times, and must occur once."
        path.parent.mkdir(parents=True, exist_ok=True)
        edited = text.replace(asked.find, asked.replace) if asked.find else text + asked.replace
        path.write_bytes(edited.encode(errors="replace"))
    except OSError as error:
        return f"It cannot be written: {error.strerror}."
    return "Done."
