"""Patches as text, and their diffs. The text has LF endings and masked credentials, so it can be stored."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from clawsweep.repo.git import Git
from clawsweep.repo.hunks import Hunk, diff_texts

_CONTEXT = 3  # lines


class Rejected(Exception):
    """The refusal of a patch. Its message goes to both the user and the provider's next attempt."""


class Edit(NamedTuple):
    path: str
    before: str | None  # None where there is no such file
    after: str | None


class Replacement(NamedTuple):
    at: Hunk  # indexes from 0
    old: list[str]
    new: list[str]


def lines_of(text: str | None) -> list[str]:
    """Split text into lines that keep their endings."""
    return re.findall(r"[^\n]*\n|[^\n]+", text or "")


@lru_cache(maxsize=128)
def replacements(before: str | None, after: str | None) -> Sequence[Replacement]:
    """Return the changed regions between two texts. git finds them, since difflib takes quadratic time."""
    old, new = lines_of(before), lines_of(after)
    (hunks,) = diff_texts([("".join(map(_ended, old)), "".join(map(_ended, new)))])
    places = (Hunk(*(range(side.start - 1, side.stop - 1) for side in hunk)) for hunk in hunks)
    return [Replacement(at, old[at.old.start : at.old.stop], new[at.new.start : at.new.stop]) for at in places]


def _ended(line: str) -> str:
    """Mark a line that has no ending, so that it differs from the same line with one."""
    return line if line.endswith("\n") else f"{line}\0unended\n"


def part_of(edit: Edit, wanted: Callable[[Replacement], bool]) -> Edit:
    lines = lines_of(edit.before)
    for change in filter(wanted, reversed(replacements(edit.before, edit.after))):
        lines[change.at.old.start : change.at.old.stop] = change.new
    return edit._replace(after="".join(lines))


def render_diff(edits: Sequence[Edit]) -> str:
    return "".join(line for edit in edits for line in _diff_lines(edit))


def _diff_lines(edit: Edit) -> Iterator[str]:
    yield f"diff --git a/{edit.path} b/{edit.path}\n"
    if edit.before is None or edit.after is None:
        yield f"{'new' if edit.before is None else 'deleted'} file mode 100644\n"
    name = edit.path + "\t" * (" " in edit.path)
    old, new = (
        f"{side}/{name}" if text is not None else "/dev/null" for side, text in zip("ab", edit[1:], strict=True)
    )
    if changes := replacements(edit.before, edit.after):
        yield f"--- {old}\n+++ {new}\n"
    lines = lines_of(edit.before)
    for group in _neighbours(changes):
        for line in _hunk_lines(lines, group):
            yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _neighbours(changes: Sequence[Replacement]) -> list[list[Replacement]]:
    """Group the changes that share a hunk because their context lines would meet."""
    groups: list[list[Replacement]] = []
    for change in changes:
        if not groups or change.at.old.start - groups[-1][-1].at.old.stop > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append(change)
    return groups


def _hunk_lines(lines: list[str], changes: list[Replacement]) -> list[str]:
    first, body = changes[0].at, []
    start = place = max(first.old.start - _CONTEXT, 0)
    for change in changes:
        sides = ((" ", lines[place : change.at.old.start]), ("-", change.old), ("+", change.new))
        body += [sign + line for sign, side in sides for line in side]
        place = change.at.old.stop
    body += [f" {line}" for line in lines[place : place + _CONTEXT]]
    old, new = (sum(line[0] != other for line in body) for other in "+-")
    return [f"@@ -{_span(start, old)} +{_span(start + first.new.start - first.old.start, new)} @@\n", *body]


def _span(start: int, count: int) -> str:
    return str(start + 1) if count == 1 else f"{start + bool(count)},{count}"


def apply_diff(diff: str, texts: Mapping[str, str | None], *, reverse: bool = False) -> list[Edit]:
    """Apply a diff to these texts, in which its lines may have moved, and return the edits."""
    with TemporaryDirectory(prefix="clawsweep-") as name:
        folder = Path(name).resolve()
        for path, text in texts.items():
            if text is not None:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(text.encode())
        settings = ("-c", "core.autocrlf=false", "-c", f"core.attributesFile={os.devnull}")
        # Without --unidiff-zero, a hunk at the start or end of a file applies nowhere else. Context must still match.
        flags = ("--unidiff-zero", "--whitespace=nowarn", "--no-ignore-whitespace", *["--reverse"] * reverse)
        outside = {"GIT_CEILING_DIRECTORIES": str(folder.parent)}
        done = Git(folder).attempt(*settings, "apply", *flags, stdin=diff.encode(), env=outside)
        if done.returncode:
            raise Rejected(done.stderr.decode(errors="replace").strip().rpartition("error: ")[2])
        return [
            Edit(path, text, (folder / path).read_bytes().decode() if (folder / path).is_file() else None)
            for path, text in texts.items()
        ]
