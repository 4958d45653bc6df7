"""A change as text: each file's two sides and hunks, or the reason that it is skipped."""

from dataclasses import dataclass, field
from functools import cached_property

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.repo.change import ChangedPath
from clawsweep.repo.hunks import Hunk, diff_texts
from clawsweep.repo.paths import folder_of, join
from clawsweep.repo.policy import VENDOR_FOLDER, Skip, is_secret_file, is_test
from clawsweep.repo.snapshots import Snapshot, WorkTree
from clawsweep.source.index import Index, SourceFile
from clawsweep.source.languages import is_source
from clawsweep.state.runs import FileAccount

MAX_CHANGED_FILES = 10_000
_EXCUSES = (Skip.GENERATED, Skip.VENDORED)


@dataclass(eq=False)
class FileDiff:
    path: str
    old: SourceFile | None  # None for a new file; its path differs after a rename
    new: SourceFile | None  # None for a deleted file
    hunks: list[Hunk]
    audited: bool = False  # not a change: a review of features, in which every line counts as new

    @cached_property
    def added(self) -> frozenset[int]:
        return frozenset(line for hunk in self.hunks for line in hunk.new)

    @cached_property
    def removed(self) -> frozenset[int]:
        return frozenset(line for hunk in self.hunks for line in hunk.old)

    @property
    def renamed_from(self) -> str | None:
        return self.old.path if self.old and self.old.path != self.path else None

    @property
    def only_adds_tests(self) -> bool:
        """Then nothing that other code uses has changed, and the old side need not be parsed."""
        return is_test(self.path) and not self.removed and not self.renamed_from

    @classmethod
    def whole(cls, file: SourceFile) -> "FileDiff":
        return cls(file.path, None, file, diff_texts([("", file.text)])[0], audited=True)


@dataclass
class Diff:
    before: Index
    after: Index
    files: list[FileDiff] = field(default_factory=list)
    skipped: list[FileAccount] = field(default_factory=list)

    @cached_property
    def vendor_folders(self) -> set[str]:
        """Those of the base revision."""
        return {path[: folder.end()] for path in self.before.snapshot.paths if (folder := VENDOR_FOLDER.search(path))}


def read_diff(entries: list[ChangedPath], before: Index, after: Index, *, gated: bool) -> Diff:
    """Under a gate, only the base revision can say that a file is generated or vendored."""
    diff = Diff(before, after)
    for entry in entries:
        sides = _read_sides(entry, diff, gated)
        if isinstance(sides, Skip):
            diff.skipped.append(_account(entry, sides, diff, gated))
            # For the code that used it, a file that is moved out of sight is gone.
            if sides is not Skip.SECRET and (old := _left_behind(entry, before)):
                diff.files.append(FileDiff(old.path, old, None, []))
        else:
            diff.files.append(FileDiff(entry.path, *sides, []))
        if len(diff.files) > MAX_CHANGED_FILES:
            hint = "Check the base (--since), exclude what is not yours, or use `review --all`."
            raise ClawsweepError(f"the change is over the limit of {MAX_CHANGED_FILES:,} files", Exit.USAGE, hint)
    pairs = [(file.old.text if file.old else "", file.new.text if file.new else "") for file in diff.files]
    for file, hunks in zip(diff.files, diff_texts(pairs), strict=True):
        file.hunks = hunks
    unchanged = {file for file in diff.files if not (file.hunks or file.renamed_from)}
    diff.skipped += [FileAccount(path=file.path, status="skipped", reason="no text changed") for file in unchanged]
    diff.files = [file for file in diff.files if file not in unchanged]
    return diff


def skipped(path: str, reason: Skip, snapshot: Snapshot) -> FileAccount:
    # A NUL byte makes a script "binary" and leaves it runnable. `.ts` is also a video format, rarely in a repository.
    data = snapshot.read(path) if reason in (Skip.TOO_LARGE, Skip.BINARY) else None
    gap = data is not None and is_source(path, data)
    return FileAccount(path=path, status="skipped", reason=reason.value, gap=gap)


def _account(entry: ChangedPath, reason: Skip, diff: Diff, gated: bool) -> FileAccount:
    account = skipped(entry.path, reason, diff.after.snapshot)
    if not gated or entry.deleted or diff.after.policy.excludes(entry.path):
        return account
    if reason is Skip.SECRET:  # a name such as `.env.js` must not hide code
        account.gap = _newly_secret(entry.path, diff) or (is_secret_file(entry.path) and is_source(entry.path))
    elif reason is Skip.NOT_A_FILE:
        account.gap = _links_to_unseen_code(entry.path, diff.after)
    return account


def _links_to_unseen_code(path: str, index: Index) -> bool:
    """A link with the name of source runs its target as code, though that may be a file that no review reads."""
    if not is_source(path) or (written := index.snapshot.link_target(path)) is None:
        return False
    target = join(folder_of(path), written)
    backs_out = ".." in written.lstrip("./").split("/")  # of a folder that may be a link itself
    return backs_out or not is_source(target) or isinstance(index.policy.read(target), Skip)


def _left_behind(entry: ChangedPath, before: Index) -> SourceFile | None:
    if not entry.old_path or entry.old_path == entry.path or not is_source(entry.old_path):
        return None
    text = before.policy.read(entry.old_path)
    return None if isinstance(text, Skip) else before.adopt(entry.old_path, text)


def _newly_secret(path: str, diff: Diff) -> bool:
    """By an attribute that the change adds, as against by its name."""
    return diff.after.policy.marked(path) is Skip.SECRET and diff.before.policy.skip_by_name(path) is not Skip.SECRET


def _read_sides(entry: ChangedPath, diff: Diff, gated: bool) -> tuple[SourceFile | None, SourceFile | None] | Skip:
    old_path = entry.old_path
    if old_path and not is_source(entry.path) and diff.before.policy.skip_by_name(old_path) is Skip.SECRET:
        return Skip.SECRET
    if entry.deleted:
        text = diff.before.policy.read(entry.path)
        return text if isinstance(text, Skip) else (diff.before.adopt(entry.path, text), None)
    text = diff.after.policy.read(entry.path)
    if gated and isinstance(text, Skip) and _excuses_itself(entry.path, text, diff):
        text = diff.after.policy.read_content(entry.path, trust_marks=False)
    if isinstance(text, Skip):
        return text
    return diff.before.file(old_path) if old_path else None, diff.after.adopt(entry.path, text)


def _excuses_itself(path: str, reason: Skip, diff: Diff) -> bool:
    base = diff.before
    if reason is Skip.SECRET:  # git holds a file that is really encrypted as such; on disk it is in clear
        return _newly_secret(path, diff) and not isinstance(diff.after.snapshot, WorkTree)
    if reason not in _EXCUSES or base.policy.marked(path):
        return False
    if folder := VENDOR_FOLDER.search(path):
        return path[: folder.end()] not in diff.vendor_folders
    return path not in base.snapshot.paths or base.policy.read(path) not in _EXCUSES
