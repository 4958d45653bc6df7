"""The journal, which records each write to the user's files beforehand so that a crash can be undone."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel, ConfigDict, Field

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.fix.contents import Contents
from clawsweep.fix.worktree import JOURNAL, content_of, keep_copy, private_folder, write_file
from clawsweep.fix.worktree_guard import WorktreeGuard
from clawsweep.repo.git import Git
from clawsweep.state.files import write_atomically
from clawsweep.state.patches import PatchAttempt
from clawsweep.workspace import Workspace

log = logging.getLogger(__name__)


class JournalEntry(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    patch_id: str
    done_when: str | None  # the status whose saving makes the writes final; None where they are always undone
    head: str | None
    before: Contents
    states: list[Contents] = Field(default=[])  # all that we wrote, or were about to
    new_folders: list[str]


class Journal:
    """Writes versions of a patch's files to disk, merging in what the user types into them meanwhile."""

    def __init__(self, workspace: Workspace, entry: JournalEntry) -> None:
        self.workspace = workspace
        self.entry = entry
        self.state = dict(entry.before)

    def put(self, state: Contents) -> None:
        if state not in self.entry.states:
            self.entry.states.append(state)
            write_atomically(private_folder(self.workspace) / JOURNAL, self.entry.model_dump_json())
        for path, content in state.items():
            if not self._move(path, content):
                raise ClawsweepError(f"{path} was edited where the patch changes it", Exit.DIRTY, "Run it again.")

    def roll_back(self) -> None:
        for path, content in self.entry.before.items():
            if not self._move(path, content):
                self._leave(path)
        self._close()

    def recover(self) -> None:
        """Restore, after a crash, each file that still holds what we wrote and has not been committed since."""
        git, entry = self.workspace.git, self.entry
        uncommitted = git.dirty_paths() if git and git.commit("HEAD") != entry.head else entry.before
        for path, before in entry.before.items():
            found = content_of(self.workspace.root / path)
            if found == before or (path in uncommitted and any(found == state[path] for state in entry.states)):
                write_file(self.workspace.root / path, before)
            else:
                self._leave(path)
        self._close()

    def _move(self, path: str, target: bytes | None) -> bool:
        file, current = self.workspace.root / path, self.state[path]
        found, content = content_of(file), target
        if target != current and found != target:
            if found != current and (content := _merged(found, current, target)) is None:
                return False
            write_file(file, content)
        self.state[path] = target
        return True

    def _leave(self, path: str) -> None:
        before = self.entry.before[path]
        saved = "" if before is None else f"; its earlier content is in {keep_copy(self.workspace, path, before)}"
        log.warning("%s was changed during the fix, and is left as it is: it may hold part of the patch%s", path, saved)

    def _close(self) -> None:
        for folder in self.entry.new_folders:
            with suppress(OSError):
                os.rmdir(self.workspace.root / folder)
        _forget(self.workspace)


@contextmanager
def journaled(workspace: Workspace, patch_id: str, before: Contents, *, done_when: str | None) -> Iterator[Journal]:
    """Yield a journal, and undo its writes unless the block saved the patch with the status `done_when`."""
    parents = {folder.as_posix() for path in before for folder in Path(path).parents}
    missing = sorted((folder for folder in parents if not (workspace.root / folder).exists()), reverse=True)
    head = workspace.git and workspace.git.commit("HEAD")
    entry = JournalEntry(patch_id=patch_id, done_when=done_when, head=head, before=before, new_folders=missing)
    journal = Journal(workspace, entry)
    try:
        yield journal
    finally:
        if _is_done(workspace, entry):
            _forget(workspace)
        else:
            journal.roll_back()


def recover_writes(workspace: Workspace) -> str | None:
    """Complete or undo the writes of a killed run, and return its patch's id. The caller holds `exclusive`."""
    WorktreeGuard.recover(workspace)
    for record in workspace.store.all(PatchAttempt):
        if record.status == "applying":
            record.refuse("the fix was killed")
            workspace.store.save(record)
    if not (data := content_of(private_folder(workspace) / JOURNAL)):
        return None
    entry = JournalEntry.model_validate_json(data)
    if _is_done(workspace, entry):
        _forget(workspace)
        return entry.patch_id
    Journal(workspace, entry).recover()
    log.warning("took back the unfinished writes of %s, whose run was killed", entry.patch_id)
    return entry.patch_id


def _is_done(workspace: Workspace, entry: JournalEntry) -> bool:
    record = workspace.store.get(PatchAttempt, entry.patch_id)
    return record is not None and record.status == entry.done_when


def _forget(workspace: Workspace) -> None:
    (private_folder(workspace) / JOURNAL).unlink(missing_ok=True)


def _merged(theirs: bytes | None, common: bytes | None, ours: bytes | None) -> bytes | None:
    if theirs is None or common is None or ours is None:
        return None
    with TemporaryDirectory(prefix="clawsweep-") as folder:
        for name, content in zip("abc", (theirs, common, ours), strict=True):
            Path(folder, name).write_bytes(content)
        done = Git(Path(folder)).attempt("merge-file", "--stdout", *"abc")
    return None if done.returncode else done.stdout
