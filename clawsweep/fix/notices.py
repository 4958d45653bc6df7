"""What other commands need to know of `fix`. Quick to import."""

import hashlib
import logging
from collections.abc import Iterable
from pathlib import Path

import platformdirs

from clawsweep.text import digest
from clawsweep.workspace import Workspace

JOURNAL = "journal.json"
LOCK = "lock"
log = logging.getLogger(__name__)


def private_folder(workspace: Workspace) -> Path:
    """This checkout's lock, journal and saved copies. Outside it, where no command cleans up and no commit reaches."""
    return platformdirs.user_state_path("clawsweep", appauthor=False) / digest(str(workspace.root))[:16]


def warn_of_unfinished_fix(workspace: Workspace) -> None:
    folder = private_folder(workspace)
    if not (folder / JOURNAL).exists():
        return
    from filelock import FileLock, Timeout

    try:
        with FileLock(folder / LOCK, blocking=False):
            log.warning("a fix was killed, and its patch may be in your files; `clawsweep fix --recover` restores them")
    except Timeout:
        log.warning("a fix is running, and is trying a patch in your files")


def needs_allow_dirty(workspace: Workspace) -> bool:
    """Whether `fix` would refuse the tree."""
    return workspace.config.git.require_clean_worktree_for_fix and bool(uncommitted_work(workspace))


def uncommitted_work(workspace: Workspace) -> list[str]:
    """The dirty paths, apart from the state folder and files that are just as a patch of ours left them."""
    from clawsweep.state.patches import PatchAttempt

    paths = workspace.git.dirty_paths() if workspace.git else []
    paths = [path for path in paths if not path.startswith(f"{workspace.state_folder}/")]
    ours = {entry for patch in workspace.store.all(PatchAttempt) for entry in patch.left.items()} if paths else set()
    found = file_digests(workspace, {path for path, _ in ours}.intersection(paths))
    return [path for path in paths if (path, found.get(path)) not in ours]


def file_digests(workspace: Workspace, paths: Iterable[str]) -> dict[str, str]:
    files = {path: workspace.root / path for path in paths}
    return {path: hashlib.sha256(file.read_bytes()).hexdigest() for path, file in files.items() if file.is_file()}
