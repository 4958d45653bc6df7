"""Asking the provider for a patch: as edits to a private copy or, without tools, as data."""

import os
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from clawsweep.fix.patch import Edit, Rejected
from clawsweep.providers.base import Access, Answer
from clawsweep.providers.runner import Runner
from clawsweep.repo.private_copy import PrivateCopy, is_withheld, private_copy
from clawsweep.repo.snapshots import MAX_FILE_BYTES, Folder, is_binary, read_plain_file
from clawsweep.secrets import mask
from clawsweep.source.index import Index
from clawsweep.text import decode


class Summary(Answer):
    plan: str


class Substitution(Answer):
    path: str
    line: int | None
    find: str
    replace: str


class Substitutions(Summary):
    edits: list[Substitution]


@dataclass
class Proposal:
    """A provider's plan and edits. They are filled in during the call, so a crash still leaves them to record."""

    plan: str = ""
    edits: list[Edit] = field(default_factory=list)

    def request(self, runner: Runner, index: Index, prompt: str, timeout: float | None, kept_copy: Path | None) -> None:
        if not runner.has_tools:
            answer = runner.ask("fix", prompt, Substitutions, timeout=timeout)
            self.plan = answer.plan
            self.edits = _substituted(index, answer.edits)
            return
        with private_copy(index.snapshot, index.policy, kept_copy) as copy:
            try:
                summary = runner.ask("fix", prompt, Summary, access=Access.WRITE, workdir=copy.folder, timeout=timeout)
                self.plan = summary.plan
            finally:
                self.edits = list(_changes(copy, index))


def _changes(copy: PrivateCopy, index: Index) -> Iterator[Edit]:
    folders = {path.rpartition("/")[0] for path in copy.stamps}
    not_ignored = Folder(copy.folder)
    for path in copy.touched():
        before, content = copy.original(path), read_plain_file(copy.folder, path)
        if before is not None and content == before.encode():
            continue
        after = None if content is None or len(content) > MAX_FILE_BYTES else decode(content)
        if before is None and after is not None:
            # What an agent's own test runs leave behind: caches and build output.
            in_new_folder = os.path.dirname(path) not in folders
            if is_binary(after) or (
                in_new_folder and (is_withheld(index.policy, path) or path not in not_ignored.paths)
            ):
                continue
        if before != after:
            yield Edit(path, before, after)


def _substituted(index: Index, substitutions: list[Substitution]) -> list[Edit]:
    edits: dict[str, Edit] = {}
    # From the bottom up, so that each line number still means what it did in the prompt.
    for each in sorted(substitutions, key=lambda each: -(each.line or 0) if each.find else 0):
        path = each.path.removeprefix("./")
        if path not in edits:
            file = index.file(path)
            shown = mask(file.text) if file else None
            edits[path] = Edit(path, shown, shown)
        edits[path] = edits[path]._replace(after=_substitute(edits[path].after or "", each))
    return [edit for _, edit in sorted(edits.items()) if edit.before != edit.after]


def _substitute(text: str, each: Substitution) -> str:
    find, replace = (part.replace("\r\n", "\n") for part in (each.find, each.replace))
    if not find:
        return text + "\n" * bool(text and not text.endswith("\n")) + replace
    starts = list(_starts(text, find))
    if len(starts) > 1:
        line_starts = [0, *(at + 1 for at in _starts(text, "\n"))]
        starts = [at for at in starts if bisect(line_starts, at) == each.line] or starts
    if len(starts) != 1:
        problem = f"occurs {len(starts)} times; give its line, or more of it" if starts else "is not there, exactly"
        raise Rejected(f"the text to find in {each.path} {problem}:\n{find}")
    return text[: starts[0]] + replace + text[starts[0] + len(find) :]


def _starts(text: str, part: str) -> Iterator[int]:
    at = -1
    while (at := text.find(part, at + 1)) >= 0:
        yield at
