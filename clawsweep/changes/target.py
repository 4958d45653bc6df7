"""Defines the target of a review, which is the files of a change or of some features, and builds it for a change."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from clawsweep.changes.diff import Diff, FileDiff, read_diff
from clawsweep.changes.find import find_change
from clawsweep.changes.review_config import workspace_for
from clawsweep.repo.change import Change, ChangeChoice
from clawsweep.repo.policy import Skip, require_included
from clawsweep.repo.snapshots import Revision, Snapshot, WorkTree
from clawsweep.source.index import Index
from clawsweep.source.languages import is_source
from clawsweep.state.features import Feature
from clawsweep.state.findings import code_digest
from clawsweep.state.runs import FileAccount
from clawsweep.state.store import Store
from clawsweep.workspace import Workspace


@dataclass
class Target:
    """The files that one run reviews, and where they came from."""

    workspace: Workspace  # with the config that applies to this review
    index: Index
    trusted: Snapshot  # where rules and dismissals come from
    subject: str
    head: str | None
    files: list[FileDiff] = field(default_factory=list)
    skipped: list[FileAccount] = field(default_factory=list)
    change: Change | None = None
    diff: Diff | None = None
    features: list[Feature] = field(default_factory=list)
    all_features: list[Feature] = field(default_factory=list)
    features_left: int = 0
    passed_over: set[str] = field(default_factory=set)  # under a gate: the files of selected features not taken
    checked_since: str | None = None  # the commit that the built-in checks compared with, even if nothing differed
    choice: ChangeChoice | None = None  # what they were asked to compare

    @cached_property
    def branch(self) -> str | None:
        """The branch under review, which need not be checked out."""
        if self.change:
            return self.change.branch
        return self.workspace.git.branch() if self.workspace.git else None

    @property
    def digests(self) -> dict[str, str]:
        """By path, the digest of each file's text, by which a report tells whether the review is of other code."""
        files = [*self.files, *(self.diff.unchanged if self.diff else ())]
        return {file.path: code_digest(file.new.text if file.new else None) for file in files}

    def is_committed(self, path: str) -> bool:
        """Return whether the file under review equals its version in the head commit."""
        return self._committed is not None and self._committed.read(path) == self.index.snapshot.read(path)

    @cached_property
    def is_all_committed(self) -> bool:
        paths = (file.path for file in self.files)
        return isinstance(self.index.snapshot, Revision) or all(map(self.is_committed, paths))

    @cached_property
    def _committed(self) -> Snapshot | None:
        if isinstance(self.index.snapshot, Revision):
            return self.index.snapshot
        return Revision(self.workspace.git, self.head) if self.workspace.git and self.head else None

    @property
    def is_empty(self) -> bool:
        """Whether there is nothing to review. An untracked link or nested repository is no change by itself."""
        files = self.index.snapshot
        stray = files.untracked_others if isinstance(files, WorkTree) else frozenset()
        skipped = (each for each in self.skipped if each.gap or each.path not in stray)
        return not self.files and all(each.reason == Skip.STATE for each in skipped)


def change_target(workspace: Workspace, choice: ChangeChoice, *, gated: bool) -> Target:
    """Find the chosen change and read its files. `gated` says that `--fail-on` is set."""
    change = find_change(workspace.require_git("Reviewing a change"), choice)
    if isinstance(change.after, WorkTree):
        ours = {path for path in change.after.untracked if path.startswith(f"{workspace.state_folder}/")}
        change.entries = [entry for entry in change.entries if entry.path not in ours or is_source(entry.path)]
    state_dir = workspace.config.state_dir
    workspace = as_agreed = workspace_for(change, workspace, gated=gated)
    if gated and workspace.config.state_dir != state_dir:
        # A change that moves the state folder must not have files there pass for review state.
        as_agreed = replace(workspace, store=Store(workspace.root / workspace.config.state_dir))
    before, after = Index(as_agreed, change.before), Index(as_agreed, change.after)
    for index in (before, after):
        index.policy = as_agreed.policy(index.snapshot, is_source)
    require_included(before.policy, after.policy)
    ignored = _now_ignored(change)
    diff = read_diff([entry for entry in change.entries if entry.path not in ignored], before, after, gated=gated)
    for path in sorted(ignored):
        gap = gated and is_source(path) and not isinstance(before.policy.read(path), Skip)
        diff.skipped.append(FileAccount(path=path, status="skipped", reason=Skip.IGNORED.value, gap=gap))
    # What is now ignored, encrypted or renamed from a secret file must not come back as context, from any revision.
    private = ignored | {account.path for account in diff.skipped if account.reason == Skip.SECRET}
    hidden = (*workspace.hidden, lambda path: path in private or after.policy.marked(path) is Skip.SECRET)
    before.policy.hidden = after.policy.hidden = hidden
    return Target(
        workspace=replace(workspace, hidden=hidden),
        index=after,
        trusted=change.before,
        subject=change.subject,
        head=change.head,
        files=diff.files,
        skipped=diff.skipped,
        change=change,
        diff=diff,
        checked_since=change.before.sha,
        choice=choice,
    )


def _now_ignored(change: Change) -> set[str]:
    """Return the files that the change both deletes and ignores. Their removed lines are usually private."""
    deleted = [entry.path for entry in change.entries if entry.deleted]
    ignores_more = any(entry.path.endswith(".gitignore") for entry in change.entries)
    return change.git.ignored(deleted) if deleted and ignores_more else set()
