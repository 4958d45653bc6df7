"""Reads a change as text: each file's two sides and hunks, or the reason that it is skipped."""

from dataclasses import dataclass, field
from functools import cached_property

from clawsweep.changes.cells import cell_lines, hunks_of
from clawsweep.changes.spacing import differs_only_in_spacing
from clawsweep.changes.tables import TableSample, sample_of
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.repo.change import ChangedPath
from clawsweep.repo.file_kinds import is_data, is_other_code, is_secret_file, may_be_code
from clawsweep.repo.hunks import Hunk
from clawsweep.repo.notebooks import is_notebook
from clawsweep.repo.paths import folder_of, join
from clawsweep.repo.policy import Skip, is_test
from clawsweep.repo.snapshots import Snapshot, WorkTree
from clawsweep.source.index import Index, SourceFile
from clawsweep.source.languages import is_source
from clawsweep.state.runs import FileAccount

MAX_CHANGED_FILES = 10_000
_EXCUSES = (Skip.GENERATED, Skip.VENDORED)
_NEWLY_EXCLUDED = "excluded only by this change; merge the exclusion first"


@dataclass(eq=False)
class FileDiff:
    """The old and new versions of one changed file, and the hunks in which they differ."""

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
        """Whether the change only adds lines to a test file, so that nothing which other code uses has changed."""
        return is_test(self.path) and not self.removed and not self.renamed_from

    @cached_property
    def samples(self) -> tuple[TableSample | None, TableSample | None]:
        """The samples that stand for the removed and for the added rows of a table of data, where they are many."""
        removed = sample_of(self.old, self.removed) if self.old else None
        return removed, sample_of(self.new, self.added) if self.new else None

    @property
    def shown_as(self) -> str | None:
        """How the model sees the file, for its account, if not as it is."""
        if any(self.samples):
            return "a table of data, shown as its shape and a sample"
        return "a notebook, shown as its code cells" if cell_lines(self.new or self.old) else None

    @classmethod
    def whole(cls, file: SourceFile) -> "FileDiff":
        return cls(file.path, None, file, hunks_of([(None, file)])[0], audited=True)


@dataclass
class Diff:
    """The changed files that can be reviewed, and the accounts of those that are skipped."""

    before: Index
    after: Index
    files: list[FileDiff] = field(default_factory=list)
    skipped: list[FileAccount] = field(default_factory=list)
    unchanged: list[FileDiff] = field(default_factory=list)  # the skipped ones in which nothing that matters differs


def read_diff(entries: list[ChangedPath], before: Index, after: Index, *, gated: bool) -> Diff:
    """Read both sides of each changed file. Under a gate, only the base can say that one is generated or vendored."""
    diff = Diff(before, after)
    for entry in entries:
        sides = _read_sides(entry, diff, gated)
        if isinstance(sides, Skip):
            diff.skipped.append(_account(entry, sides, diff, gated))
            # For the code that used it, a file that is moved out of sight is gone.
            is_private = sides is Skip.SECRET or _newly_excluded(entry.path, diff)
            if not is_private and (old := _left_behind(entry, before)):
                diff.files.append(FileDiff(old.path, old, None, []))
        else:
            diff.files.append(FileDiff(entry.path, *sides, []))
        if len(diff.files) > MAX_CHANGED_FILES:
            hint = "Check the base (--since), exclude what is not yours, or use `review --all`."
            raise ClawsweepError(f"the change is over the limit of {MAX_CHANGED_FILES:,} files", Exit.USAGE, hint)
    reformatted = {
        file
        for file in diff.files
        if file.old and file.new and file.old.text != file.new.text and differs_only_in_spacing(file.old, file.new)
    }
    edited = [file for file in diff.files if file not in reformatted]
    for file, hunks in zip(edited, hunks_of([(file.old, file.new) for file in edited]), strict=True):
        file.hunks = hunks
    unchanged = {
        file: "no code cell changed" if is_notebook(file.path) else "no text changed"
        for file in diff.files
        if not (file.hunks or file.renamed_from)
    }
    unchanged |= {file: "only white space changed" for file in reformatted if not file.renamed_from}
    diff.skipped += [FileAccount(path=file.path, status="skipped", reason=reason) for file, reason in unchanged.items()]
    diff.files, diff.unchanged = [file for file in diff.files if file not in unchanged], list(unchanged)
    diff.skipped += _hidden_context(diff) if gated else []
    return diff


def skipped(path: str, reason: Skip, snapshot: Snapshot) -> FileAccount:
    """Return the account of a skipped file. It is a gap in the review if the file may be hand-written code."""
    gap = False
    if reason is Skip.TOO_LARGE:
        gap = not is_data(path)
    elif reason is Skip.SECRET:  # a name such as `.env.js` must not hide code
        gap = is_secret_file(path) and is_source(path)
    elif reason is Skip.UNTRACKED:
        gap = may_be_code(path, snapshot.read(path) or b"")
    elif reason is Skip.BINARY:  # a NUL byte makes a script "binary" and leaves it runnable
        data = snapshot.read(path) or b""
        gap = is_source(path, data) or is_other_code(path, data)
    return FileAccount(path=path, status="skipped", reason=reason.value, gap=gap and path in snapshot.paths)


def _account(entry: ChangedPath, reason: Skip, diff: Diff, gated: bool) -> FileAccount:
    path, policy = entry.path, diff.after.policy
    account = skipped(path, reason, diff.after.snapshot)
    if policy.excludes(path):
        account.gap = gated and _newly_excluded(path, diff) and (reason is Skip.EXCLUDED or account.gap)
        account.reason = _NEWLY_EXCLUDED if account.gap else account.reason
    elif reason is Skip.SECRET and not entry.deleted:
        account.gap |= gated and _newly_secret(path, diff)
    elif reason is Skip.NOT_A_FILE and not entry.deleted:
        account.gap = _links_to_unseen_code(path, diff.after)
    return account


def _newly_excluded(path: str, diff: Diff) -> bool:
    """Return whether only the config that does not apply to this review, usually the change's, excludes the path."""
    return diff.after.policy.excludes(path) and not diff.after.policy.configured.excludes(path)


def _hidden_context(diff: Diff) -> list[FileAccount]:
    """Return a gap for each unchanged source file that only the change excludes, since it may call changed code."""
    if not (diff.after.policy.hidden and any(is_source(file.path) for file in diff.files)):
        return []
    listed = {account.path for account in diff.skipped}
    hidden = (path for path in diff.after.snapshot.paths if is_source(path) and _newly_excluded(path, diff))
    return [
        FileAccount(path=path, status="skipped", reason=_NEWLY_EXCLUDED, gap=True)
        for path in hidden
        if path not in listed
    ]


def _links_to_unseen_code(path: str, index: Index) -> bool:
    """Return whether the path is a link that is named like source and leads to a file that no review reads."""
    if not is_source(path) or (written := index.snapshot.link_target(path)) is None:
        return False
    target = join(folder_of(path), written)
    backs_out = ".." in written.lstrip("./").split("/")  # of a folder that may be a link itself
    return backs_out or not is_source(target) or isinstance(index.policy.read(target), Skip)


def _left_behind(entry: ChangedPath, before: Index) -> SourceFile | None:
    """Return the old version of a source file that was renamed to a skipped path."""
    if not entry.old_path or entry.old_path == entry.path or not is_source(entry.old_path):
        return None
    text = before.policy.read(entry.old_path)
    return None if isinstance(text, Skip) else before.adopt(entry.old_path, text)


def _newly_secret(path: str, diff: Diff) -> bool:
    """Return whether the change adds the attribute that marks the file as encrypted."""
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
    """Return whether the reason to skip a file comes from the change itself, and not from the base."""
    base = diff.before
    if reason is Skip.SECRET:  # git holds a file that is really encrypted as such; on disk it is in clear
        return _newly_secret(path, diff) and not isinstance(diff.after.snapshot, WorkTree)
    if reason not in _EXCUSES or base.policy.marked(path):
        return False
    if folder := base.policy.vendor_folders.holding(path):
        return not base.policy.vendor_folders.exists(folder)
    return path not in base.snapshot.paths or base.policy.read(path) not in _EXCUSES
