"""Converting between a patch's text and a file's bytes, keeping encoding, line endings and credentials."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from clawsweep.fix.patch import Edit, Rejected, apply_diff, lines_of, replacements
from clawsweep.fix.worktree import content_of
from clawsweep.repo.private_copy import is_unsafe_path
from clawsweep.secrets import MASK, mask
from clawsweep.text import decode, decode_exactly

Contents = dict[str, bytes | None]  # by path; None where there is no such file
_MOST_PATH_BYTES, _MOST_NAME_BYTES = 800, 255


def read_contents(root: Path, paths: Iterable[str]) -> Contents:
    return {path: content_of(plain_place(root, path)) for path in paths}


def plain_place(root: Path, path: str) -> Path:
    """Return the file for a path, or raise Rejected if it is outside the root, a link, or in a submodule."""
    file = root / path
    encoded = path.encode(errors="replace")
    if len(encoded) > _MOST_PATH_BYTES or max(map(len, encoded.split(b"/"))) > _MOST_NAME_BYTES:
        raise Rejected(f"a path is over the limit of {_MOST_PATH_BYTES} bytes, or {_MOST_NAME_BYTES} for one name")
    if not path.isprintable() or set(path) & set('\\"') or is_unsafe_path(path) or file.resolve() != file:
        raise Rejected(f"{path!r} is not a plain path inside the repository")
    folders = [root / folder for folder in Path(path).parents[:-1]]
    if file.is_dir() or any(folder.is_file() or os.path.lexists(folder / ".git") for folder in folders):
        raise Rejected(f"{path} is a folder, or lies in a file or a submodule")
    return file


def text_of(content: bytes | None) -> str | None:
    return None if content is None else mask(decode(content))


def fit_diff(diff: str, contents: Contents, *, reverse: bool = False) -> list[Edit]:
    return apply_diff(diff, {path: text_of(content) for path, content in contents.items()}, reverse=reverse)


def edited(contents: Mapping[str, bytes | None], edits: Iterable[Edit]) -> Contents:
    return dict(contents) | {edit.path: _edited(contents[edit.path] or b"", edit) for edit in edits}


def _edited(content: bytes, edit: Edit) -> bytes | None:
    if edit.after is None:
        return None
    saved = decode_exactly(content)
    lone_ending = "\r" if "\r" in saved.text and "\n" not in saved.text else "\n"
    lines = lines_of(saved.text.replace(lone_ending, "\n"))
    masks_are_text = MASK in saved.text and saved.text.count(MASK) == (edit.before or "").count(MASK)
    for change in reversed(replacements(edit.before, edit.after)):
        if not masks_are_text and any(MASK in line for line in change.new):
            raise Rejected(f"it would write {MASK}, which stands for a credential, into {edit.path}")
        start, stop = change.at.old.start, change.at.old.stop
        nearby = [line for line in lines[start:stop] if line.endswith("\n")] or lines[max(start - 1, 0) :][:1] or [""]
        endings = ["\r\n" if line.endswith("\r\n") else "\n" for line in nearby]
        lines[start:stop] = [line.replace("\n", endings[: at + 1][-1]) for at, line in enumerate(change.new)]
    try:
        result = encoded_like(content, "".join(lines).replace("\n", lone_ending))
    except UnicodeEncodeError as error:
        raise Rejected(
            f"{edit.path} is saved as {saved.encoding}, which has no {error.object[error.start]!r}"
        ) from error
    if (read_back := text_of(result) or "") != edit.after:
        if read_back.count(MASK) <= edit.after.count(MASK):
            raise Rejected(
                f"{edit.path} would not read back as it was written; add no carriage return or invisible mark"
            )
        raise Rejected(f"it adds what looks like a credential to {edit.path}; use a plain placeholder such as 'test'")
    return result


def encoded_like(content: bytes, text: str, errors: str = "strict") -> bytes:
    """Encode text as `content` is encoded, with the same byte order and mark."""
    _, codec, bom = decode_exactly(content)
    order = ("_le" if content.startswith(b"\xff") else "_be") if codec in ("utf_16", "utf_32") else ""
    return ("\ufeff" * bom + text).encode(codec + order, errors)
