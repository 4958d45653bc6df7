"""The user's work tree as `fix` sees it: its lock, its uncommitted work, and safe writes to its files."""

import hashlib
import logging
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.repo.snapshots import Snapshot, WorkTree
from clawsweep.state.files import write_atomically
from clawsweep.state.patches import PatchAttempt
from clawsweep.text import digest
from clawsweep.workspace import Workspace

JOURNAL = "journal.json"
LOCK = "lock"
log = logging.getLogger(__name__)


def private_folder(workspace: Workspace) -> Path:
    """Return the folder for this checkout's lock, journal and saved copies. It lies outside the checkout."""
    return platformdirs.user_state_path("clawsweep", appauthor=False) / digest(str(workspace.root))[:16]


def warn_of_unfinished_fix(workspace: Workspace) -> None:
    folder = private_folder(workspace)
    if not (folder / JOURNAL).exists():
        return

    try:
        with FileLock(folder / LOCK, blocking=False):
            log.warning("a fix was killed, and its patch may be in your files; `clawsweep fix --recover` restores them")
    except Timeout:
        log.warning("a fix is running, and is trying a patch in your files")


def fix_command(workspace: Workspace, finding_id: str, files: Snapshot | None = None) -> str:
    """Return the command to suggest for a finding: a `fix` that will accept this work tree, else `show`."""
    if workspace.git is None:
        return f"clawsweep show --finding {finding_id}"
    return f"clawsweep fix --finding {finding_id}" + " --allow-dirty" * bool(blocking_work(workspace, files))


def blocking_work(workspace: Workspace, files: Snapshot | None = None) -> list[str]:
    """Return the paths for which `fix` refuses the work tree. Its `files`, if just listed, save git a walk."""
    if not workspace.config.git.require_clean_worktree_for_fix:
        return []
    return _of_the_user(workspace, files.dirty) if isinstance(files, WorkTree) else uncommitted_work(workspace)


def uncommitted_work(workspace: Workspace, *among: str) -> list[str]:
    """Return the dirty paths, apart from the state folder and files that are just as our patches left them."""
    return _of_the_user(workspace, workspace.git.dirty_paths(*among) if workspace.git else [])


def _of_the_user(workspace: Workspace, dirty: list[str]) -> list[str]:
    paths = [path for path in dirty if not path.startswith(f"{workspace.state_folder}/")]
    ours = {entry for patch in workspace.store.all(PatchAttempt) for entry in patch.left.items()} if paths else set()
    found = file_digests(workspace, {path for path, _ in ours}.intersection(paths))
    return [path for path in paths if (path, found.get(path)) not in ours]


def file_digests(workspace: Workspace, paths: Iterable[str]) -> dict[str, str]:
    files = {path: workspace.root / path for path in paths}
    return {path: hashlib.sha256(file.read_bytes()).hexdigest() for path, file in files.items() if file.is_file()}


def content_of(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None


def write_file(file: Path, content: bytes | None) -> None:
    """Replace or delete a file atomically, keeping its permissions. A later write clears a stray temporary file."""
    temporary = file.with_name(f".{file.name[:60]}.clawsweep")
    temporary.unlink(missing_ok=True)
    if content is None:
        file.unlink(missing_ok=True)
    elif content != content_of(file):
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            temporary.write_bytes(content)
            if file.exists():
                shutil.copymode(file, temporary)
            os.replace(temporary, file)
        finally:
            temporary.unlink(missing_ok=True)


def keep_copy(workspace: Workspace, path: str, content: bytes) -> Path:
    copy = private_folder(workspace) / "saved" / hashlib.sha256(content).hexdigest()[:10] / path
    write_atomically(copy, content)
    return copy


@contextmanager
def exclusive(workspace: Workspace) -> Iterator[None]:
    """Hold the lock that lets only one `fix` or `open-pr` write to a checkout."""
    folder = private_folder(workspace)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / LOCK).acquire(timeout=1)
    except Timeout as error:
        hint = "Wait for it to finish."
        raise ClawsweepError("another fix or open-pr is running here", Exit.LOCKED_OR_GITHUB, hint) from error
    with lock:
        yield
