"""Every write to the user's files, noted beforehand so that a failure or a crash can be undone."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout
from pydantic import BaseModel, ConfigDict, Field

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.fix.contents import Contents, content_of
from clawsweep.fix.notices import JOURNAL, LOCK, private_folder
from clawsweep.fix.worktree_guard import Bystanders
from clawsweep.fix.writing import keep_copy, write_file
from clawsweep.repo.git import Git
from clawsweep.state.files import write_atomically
from clawsweep.state.patches import PatchAttempt
from clawsweep.workspace import Workspace

log = logging.getLogger(__name__)


class Entry(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    patch_id: str
    done_when: str  # the status whose saving makes the writes final
    head: str | None
    before: Contents
    states: list[Contents] = Field(default_factory=list)  # all that we wrote, or were about to
    new_folders: list[str]


class Journal:
    """Moves a patch's files between states. What the user types into them meanwhile is carried along."""

    def __init__(self, workspace: Workspace, entry: Entry) -> None:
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
        """After a crash, only files that still hold what we wrote go back, and not those committed since."""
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
def journaled(workspace: Workspace, patch_id: str, before: Contents, *, done_when: str) -> Iterator[Journal]:
    """Undoes its writes, unless the block saved the patch's record with the status `done_when`."""
    parents = {folder.as_posix() for path in before for folder in Path(path).parents}
    missing = sorted((folder for folder in parents if not (workspace.root / folder).exists()), reverse=True)
    head = workspace.git and workspace.git.commit("HEAD")
    entry = Entry(patch_id=patch_id, done_when=done_when, head=head, before=before, new_folders=missing)
    journal = Journal(workspace, entry)
    try:
        yield journal
    finally:
        if _is_done(workspace, entry):
            _forget(workspace)
        else:
            journal.roll_back()


@contextmanager
def exclusive(workspace: Workspace) -> Iterator[None]:
    """One writer to a checkout at a time."""
    folder = private_folder(workspace)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / LOCK).acquire(timeout=1)
    except Timeout as error:
        hint = "Wait for it to finish."
        raise ClawsweepError("another fix or open-pr is running here", Exit.LOCKED_OR_GITHUB, hint) from error
    with lock:
        yield


def recover(workspace: Workspace) -> str | None:
    """Completes or undoes what a killed run left, and returns its patch's id. Call it inside `exclusive`."""
    Bystanders.recover(workspace)
    for record in workspace.store.all(PatchAttempt):
        if record.status == "applying":
            record.status, record.proof, record.failure = "failed", None, "the fix was killed"
            workspace.store.save(record)
    if not (data := content_of(private_folder(workspace) / JOURNAL)):
        return None
    entry = Entry.model_validate_json(data)
    if _is_done(workspace, entry):
        _forget(workspace)
        return entry.patch_id
    Journal(workspace, entry).recover()
    log.warning("took back the unfinished writes of %s, whose run was killed", entry.patch_id)
    return entry.patch_id


def _is_done(workspace: Workspace, entry: Entry) -> bool:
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
