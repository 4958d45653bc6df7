"""The change under review: two snapshots and the files that differ between them."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.repo.base import branch_name, find_base
from clawsweep.repo.git import Git
from clawsweep.repo.history import COMMIT_ID, merge_base, obtain
from clawsweep.repo.patch_file import PatchFile
from clawsweep.repo.snapshots import REGULAR_FILE, Earlier, Revision, Snapshot, Staged, WorkTree

_LIST = ("diff", "--raw", "--no-abbrev", "-z", "-M", "-l5000", "--relative", "--no-ext-diff", "--no-textconv")
_NAMES = ("--name-only", "-z", "--no-renames", "--relative", "--no-ext-diff")
_FEW = 20
ROOT = ":root"  # as `since`: the change starts before the first commit


class ChangeChoice(NamedTuple):
    """The content to review. With no field set, the commits of the current branch."""

    since: str | None = None  # the change starts at the merge base with this ref
    until: str | None = None  # the commit where it ends, if not HEAD
    include_dirty: bool = False
    staged: bool = False
    own_commits: bool = True  # False: without `since`, start at HEAD instead of the branch's base
    base: str | None = None  # the branch that the work goes to, if not the one that git has on record
    commit: str | None = None  # this commit alone
    pull: str | None = None  # the number or address of a pull or merge request
    patch: PatchFile | None = None  # applied to `base`, or else to HEAD
    branch: str | None = None  # the branch that `until` belongs to, if it is no branch's name
    subject: str | None = None  # what to call the change
    base_name: str | None = None  # what to call the base, where that is given as a commit id
    description: str = ""  # what its author says about it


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
    base_name: str | None = None  # what the change is compared with, as people call it
    branch: str | None = None  # the branch under review, which need not be checked out
    is_checkout: bool = True  # whether it ends in HEAD, the index or the work tree
    is_partial: bool = False  # whether files that differ from `before` are left out, as the work of earlier pushes
    description: str = ""  # the title and body of its pull request

    @cached_property
    def messages(self) -> list[str]:
        """Returns the commit messages, newest first."""
        if self.head in (None, self.before.sha):
            return []
        flags = ("-z", "--no-merges", "--max-count=20", "--format=%B", "--encoding=UTF-8", "--no-notes")
        log = self.git.raw("log", *flags, f"{self.before.sha}..{self.head}", "--")
        return log.decode(errors="replace").split("\0")[:-1]


class _Start(NamedTuple):
    commit: str
    ref: str | None = None
    touched_since: str | None = None  # only files that also differ from this commit belong to the change


def compare(git: Git, choice: ChangeChoice) -> Change:
    """Returns the change between the local revisions that the choice names. It fetches no pull request."""
    since, until, include_dirty, staged = choice[:4]
    checkout = git.commit("HEAD")
    head = obtain(git, until) if until else checkout
    if head is None and (missing := choice.base or (since != "HEAD" and since)):
        raise ClawsweepError(f"no such commit or branch: {missing}", Exit.USAGE, "Check it, or fetch it.")
    branch = git.branch() if head == checkout else choice.branch or _branch_called(git, until or "")
    if head is None or since == ROOT:
        start = _Start(git.text("hash-object", "-t", "tree", "--stdin"))
    else:
        # During a merge the files already hold the other side's work, which is no part of this branch's.
        merging = git.commit("MERGE_HEAD") if include_dirty or staged else None
        start = _find_start(git, choice, branch, [head, *filter(None, [merging])])
    base = start.commit
    after: Snapshot
    if staged:
        after, target, what = Staged(git), ["--cached"], "staged changes"
    elif include_dirty:
        after, target, what = WorkTree(git), [], "uncommitted changes" if base == head else "changes"
    else:
        after, target, what = Revision(git, head or base), [head or base], "commits"
    entries, old_blobs = _entries(git.fields(*_LIST, "--ignore-submodules=dirty", base, *target, "--"))
    before = Earlier(after, base, old_blobs) if isinstance(after, Revision) else Revision(git, base)
    if len(entries) > _FEW and git.optional("config", "--get-regexp", r"^remote\..*\.promisor$"):
        # This makes a partial clone fetch the old files at once, instead of one by one as they are read.
        git.attempt("diff", "--shortstat", "--relative", "--no-ext-diff", "--no-textconv", base, *target, "--")
    if isinstance(after, WorkTree):
        # After `git rm --cached`, a path is both deleted and untracked.
        known = {entry.path: entry for entry in entries}
        for path in after.untracked | after.untracked_others:
            known[path] = ChangedPath(path, path if path in known else None)
        entries = list(known.values())
    if start.touched_since:
        touched = set(git.fields("diff", *_NAMES, start.touched_since, *target, "--"))
        entries = [entry for entry in entries if {entry.path, entry.old_path} & touched or not after.tracks(entry.path)]
    if until and head != checkout:
        what = f"commits of {branch or _short_name(until)}"
    name = choice.base_name or (start.ref and _short_name(start.ref))
    subject = choice.subject or (f"{what} since {name}" if name and what != "uncommitted changes" else what)
    change = Change(git, head, before, after, sorted(entries, key=lambda entry: entry.path), subject, name, branch)
    change.is_checkout, change.is_partial = head == checkout, bool(start.touched_since)
    change.description = choice.description
    return change


def _short_name(ref: str) -> str:
    """Returns a branch or a commit as people write it."""
    return ref[:10] if COMMIT_ID.fullmatch(ref) else ref.removeprefix("refs/heads/").removeprefix("refs/remotes/")


def _find_start(git: Git, choice: ChangeChoice, branch: str | None, heads: list[str]) -> _Start:
    """Returns where the change starts. Code that arrived by merging the base is before that point."""
    head = heads[0]
    if not choice.since:
        ref = choice.base or (find_base(git, branch, head) if choice.own_commits else None)
        return _Start(merge_base(git, ref, *heads), ref) if ref else _Start(head)
    start = merge_base(git, choice.since, *heads)
    with suppress(ClawsweepError):  # without a base, all since `start` is reviewed
        if ref := choice.base or _merged_base(git, choice.since, branch, start, head):
            fork = merge_base(git, ref, *heads)
            if not git.is_ancestor(fork, start):
                return _Start(fork, ref, None if git.is_ancestor(start, fork) else start)
    return _Start(start, choice.since)


def _merged_base(git: Git, since: str, branch: str | None, start: str, head: str) -> str | None:
    """Returns the base branch, if `since` is a commit of this branch and the base may have been merged in since."""
    if not git.text("rev-list", "--merges", "-1", f"{start}..{head}") or _branch_called(git, since) not in (
        None,
        branch,
    ):
        return None
    ref = find_base(git, branch, head)
    own = ("rev-list", "--count", "--first-parent", head, f"^{start}")
    return ref if ref and git.text(*own) == git.optional(*own, f"^{ref}") else None


def _branch_called(git: Git, name: str) -> str | None:
    """Returns the local or remote branch that a name stands for, without its remote."""
    ref = git.optional("rev-parse", "--symbolic-full-name", "--verify", "--quiet", "--end-of-options", name) or ""
    return branch_name(ref) if ref.startswith(("refs/heads/", "refs/remotes/")) else None


def _entries(fields: list[str]) -> tuple[list[ChangedPath], dict[str, str | None]]:
    """Returns the changed paths in the output of `git diff --raw`, and the blob that each had before."""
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
