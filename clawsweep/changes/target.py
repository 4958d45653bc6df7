"""What one run reviews: the files of a change, or of some features."""

import logging
from dataclasses import dataclass, field, replace
from functools import cached_property

from clawsweep.changes.diff import Diff, FileDiff, read_diff, skipped
from clawsweep.repo.change import Change, ChangeChoice, find_change
from clawsweep.repo.policy import Skip, require_included
from clawsweep.repo.snapshots import Revision, Snapshot, WorkTree
from clawsweep.source.index import Index
from clawsweep.source.languages import is_source
from clawsweep.state.config import Config, parse_config
from clawsweep.state.features import Feature
from clawsweep.state.runs import FileAccount
from clawsweep.state.store import Store
from clawsweep.workspace import REPOSITORY_CONFIGS, Workspace

_TELLING_KEYS = ("include", "exclude", "provider")  # they decide what is sent, and where
log = logging.getLogger(__name__)


@dataclass
class Target:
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
        return self.workspace.git.branch() if self.workspace.git else None

    def is_committed(self, path: str) -> bool:
        """Whether the file under review is as the head commit has it."""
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
        """An untracked link or nested repository is listed, but is no change by itself."""
        files = self.index.snapshot
        stray = files.untracked_others if isinstance(files, WorkTree) else frozenset()
        skipped = (each for each in self.skipped if each.gap or each.path not in stray)
        return not self.files and all(each.reason == Skip.STATE for each in skipped)


def change_target(workspace: Workspace, choice: ChangeChoice, *, gated: bool) -> Target:
    change = find_change(workspace.require_git("Reviewing a change"), choice)
    if isinstance(change.after, WorkTree):
        ours = {path for path in change.after.untracked if path.startswith(f"{workspace.state_folder}/")}
        change.entries = [entry for entry in change.entries if entry.path not in ours or is_source(entry.path)]
    config = _config_for(change, workspace, gated)
    if differing := [key for key in _TELLING_KEYS if getattr(config, key) != getattr(workspace.config, key)]:
        log.warning("this change edits %s in the config; for its own review the base's applies", ", ".join(differing))
    if "include" in differing and Index(replace(workspace, config=config), change.before).policy.includes_nothing:
        config = config.model_copy(update={"include": Config().include})  # the change that corrects it must be possible
    # A change that moves the state folder must not have files there pass for review state.
    moved = gated and config.state_dir != workspace.config.state_dir
    workspace = replace(workspace, config=config)
    as_agreed = replace(workspace, store=Store(workspace.root / config.state_dir)) if moved else workspace
    before, after = Index(as_agreed, change.before), Index(as_agreed, change.after)
    require_included(before.policy, after.policy)
    private = set() if gated else _now_ignored(change)
    diff = read_diff([entry for entry in change.entries if entry.path not in private], before, after, gated=gated)
    diff.skipped += [skipped(path, Skip.IGNORED, change.after) for path in sorted(private)]
    parts = change.before, change.subject, change.head, diff.files, diff.skipped, change, diff
    return Target(workspace, after, *parts, checked_since=change.before.sha, choice=choice)


def _now_ignored(change: Change) -> set[str]:
    """A file that is taken out of git and ignored usually held something private, which its removed lines show."""
    deleted = [entry.path for entry in change.entries if entry.deleted]
    ignores_more = any(entry.path.endswith(".gitignore") for entry in change.entries)
    return change.git.ignored(deleted) if deleted and ignores_more else set()


def _config_for(change: Change, workspace: Workspace, gated: bool) -> Config:
    """Where the commits under review, or under a gate any part of the change, touch the config, the base's applies."""
    in_use = workspace.relative(workspace.config_path) if workspace.config_path else None
    candidates = (
        [in_use]
        if workspace.config_trusted
        else [*([in_use] if in_use not in REPOSITORY_CONFIGS else []), *REPOSITORY_CONFIGS]
    )
    paths = [path for path in candidates if path]
    touched = [path for path in paths if any(path in (entry.path, entry.old_path) for entry in change.entries)]
    if touched and not gated:
        head = Revision(change.git, change.head or change.before.sha)
        touched = [path for path in touched if head.blobs.get(path) != change.before.blobs.get(path)]
    if not touched:
        return workspace.config
    for path in paths:
        if (data := change.before.read(path)) is not None:
            return parse_config(data, f"{path} in the base revision", trusted=workspace.config_trusted)
    if gated:
        return Config()
    # Nobody chose the default provider, so code must not go to it.
    return Config(provider=workspace.config.provider.model_copy(update={"codex_config": {}}))
