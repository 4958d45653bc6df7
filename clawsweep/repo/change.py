"""The change under review: two snapshots and the files that differ between them."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.repo.base import default_branch, merge_base
from clawsweep.repo.git import Git
from clawsweep.repo.snapshots import REGULAR_FILE, Earlier, Revision, Snapshot, Staged, WorkTree

_LIST = ("diff", "--raw", "--no-abbrev", "-z", "-M", "-l5000", "--relative", "--no-ext-diff", "--no-textconv")
_FEW = 20


class ChangeChoice(NamedTuple):
    """The content to review. With no field set, the commits of the current branch."""

    since: str | None = None  # the change starts at the merge base with this ref
    until: str | None = None  # the commit where it ends, if not HEAD
    include_dirty: bool = False
    staged: bool = False
    own_commits: bool = True  # False: without `since`, start at HEAD instead of the branch's base


class ChangedPath(NamedTuple):
    path: str
    old_path: str | None  # None for a new file
    deleted: bool = False


@dataclass
class Change:
    git: Git
    head: str | None  # None before the first commit
    before: Revision
    after: Snapshot
    entries: list[ChangedPath]
    subject: str

    @cached_property
    def messages(self) -> list[str]:
        """The commit messages, newest first."""
        if self.head in (None, self.before.sha):
            return []
        flags = ("-z", "--no-merges", "--max-count=20", "--format=%B", "--encoding=UTF-8", "--no-notes")
        log = self.git.raw("log", *flags, f"{self.before.sha}..{self.head}", "--")
        return log.decode(errors="replace").split("\0")[:-1]


def find_change(git: Git, choice: ChangeChoice) -> Change:
    since, until, include_dirty, staged, own_commits = choice
    head = git.commit(until or "HEAD")
    if head is None and (until or since not in (None, "HEAD")):
        raise ClawsweepError(f"no such commit or branch: {until or since}", Exit.USAGE, "Check it, or fetch it.")
    ref = since or (default_branch(git) if head and own_commits else None)
    base = head or git.text("hash-object", "-t", "tree", "--stdin")
    if head and ref:
        # During a merge the files already hold the other side's work, which is no part of this branch's.
        merging = git.commit("MERGE_HEAD") if include_dirty or staged else None
        base = merge_base(git, ref, head, *filter(None, [merging]))
    after: Snapshot
    if staged:
        after, target, what = Staged(git), ["--cached", base], "staged changes"
    elif include_dirty:
        after, target, what = WorkTree(git), [base], "uncommitted changes" if base == head else "changes"
    else:
        after, target, what = Revision(git, head or base), [base, head or base], "commits"
    entries, old_blobs = _entries(git.fields(*_LIST, "--ignore-submodules=dirty", *target, "--"))
    before = Earlier(after, base, old_blobs) if isinstance(after, Revision) else Revision(git, base)
    if len(entries) > _FEW and git.optional("config", "--get-regexp", r"^remote\..*\.promisor$"):
        # This makes a partial clone fetch the old files at once, instead of one by one as they are read.
        git.attempt("diff", "--shortstat", "--relative", "--no-ext-diff", "--no-textconv", *target, "--")
    if isinstance(after, WorkTree):
        # After `git rm --cached`, a path is both deleted and untracked.
        known = {entry.path: entry for entry in entries}
        for path in after.untracked | after.untracked_others:
            known[path] = ChangedPath(path, path if path in known else None)
        entries = list(known.values())
    name = (ref or "").removeprefix("refs/heads/").removeprefix("refs/remotes/")
    name = name[:10] if re.fullmatch("[0-9a-f]{40,}", name) else name
    subject = f"{what} since {name}" if name and what != "uncommitted changes" else what
    return Change(git, head, before, after, sorted(entries, key=lambda entry: entry.path), subject)


def _entries(fields: list[str]) -> tuple[list[ChangedPath], dict[str, str | None]]:
    """Also the blob that each of their paths had before, if it was a file."""
    entries, rest = {}, iter(fields)
    old_blobs: dict[str, str | None] = {}
    for about in rest:
        old_mode, _, old_blob, _, status = about[1:].split()
        first = next(rest)
        path = next(rest) if status[0] in "RC" else first
        entries[path] = ChangedPath(path, None if status[0] in "AC" else first, deleted=status[0] == "D")
        old_blobs.setdefault(path, None)
        old_blobs[first] = old_blob if old_mode.startswith(REGULAR_FILE) else None
    return list(entries.values()), old_blobs
