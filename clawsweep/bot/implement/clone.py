"""The clone of the target in which a job works or is published. It has no hooks, no remote and no credential."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from clawsweep.bot.implement.job import Job
from clawsweep.bot.remote import NO_LFS, check_out, fetch, narrow, signed_in
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError
from clawsweep.fix.contents import plain_place
from clawsweep.fix.worktree import private_folder
from clawsweep.repo.git import Git
from clawsweep.repo.remote import push
from clawsweep.state.cache import cache_folder
from clawsweep.text import digest
from clawsweep.workspace import Workspace, open_workspace

_KEPT_TARGETS = 2
_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.autocrlf": "false",
    "commit.gpgSign": "false",
}


class Clone:
    """The clone, with the commits `main` and, if the job's branch exists, its `tip`."""

    def __init__(self, bot: Bot, job: Job, remote: str, folder: Path) -> None:
        self.bot, self.job, self.git, self._remote = bot, job, Git(folder / "clone"), remote
        self.kept_copy = folder / "copy"  # the agent's private copy
        self.git.root.mkdir(parents=True, exist_ok=True)
        self.git.raw("init", "--quiet", "--template=")
        name = bot.named_login or "clawsweeper[bot]"
        identity = {"user.name": name, "user.email": f"{name}@users.noreply.github.com"}
        for key, value in (_SETTINGS | identity).items():
            self.git.raw("config", key, value)
        # The pattern lets the job's branch be missing.
        specs = (f"+refs/heads/{name}:refs/fetched/{name}" for name in (bot.default_branch, f"{job.target_branch}*"))
        fetch(bot, self.git, remote, *specs)
        self.main = self.git.text("rev-parse", f"refs/fetched/{bot.default_branch}")
        self.tip = self.git.commit(f"refs/fetched/{job.target_branch}")

    def narrow_to(self, paths: Iterable[str]) -> None:
        """Limit later checkouts to the folders of these paths. Raises Rejected for an unsafe path."""
        root = self.git.root
        folders = {plain_place(root, path).parent.relative_to(root).as_posix() for path in paths} - {"."}
        narrow(self.git, folders)

    def check_out(self, commit: str) -> Workspace:
        """Check the commit out and return its workspace.

        Its state is kept with the bot's own, so no record that the target tracks counts.
        """
        check_out(self.git, commit)
        workspace = open_workspace(self.git.root, str(self.bot.workspace.store.path("implement", self.job.cluster_id)))
        provider = self.bot.workspace.config.provider
        return replace(workspace, config=workspace.config.model_copy(update={"provider": provider}))

    def push(self, commit: str) -> None:
        push(self.git, self._remote, commit, self.job.target_branch, signed_in(self.bot))


@contextmanager
def fresh_clone(bot: Bot, job: Job, remote: str) -> Iterator[Clone]:
    """Yield a temporary clone, in which none of the target's code has ever run."""
    with TemporaryDirectory(prefix="clawsweep-job-", ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        try:
            yield Clone(bot, job, remote, folder)
        finally:
            _forget_fixes(bot, folder)


@contextmanager
def kept_clone(bot: Bot, job: Job, remote: str) -> Iterator[Clone]:
    """Yield the clone that stays in the cache for this target, or a fresh one while another job has it.

    Writing and deleting a large tree takes longer than all else that a job does. A steady path also keeps command
    output the same from run to run, which `handoff` needs.
    """
    cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder := cache_folder().resolve() / "workers" / digest(remote)[:24]).parent.mkdir(exist_ok=True)
    try:
        lock = FileLock(folder.with_suffix(".lock")).acquire(blocking=False)
    except Timeout:
        with fresh_clone(bot, job, remote) as clone:
            yield clone
        return
    with lock:
        if not (is_tidy := folder / "tidy").exists():  # its last run was killed, or left what git cannot remove
            _delete(folder)
            _forget_fixes(bot, folder)
        is_tidy.unlink(missing_ok=True)
        try:
            yield Clone(bot, job, remote, folder)
        finally:
            _forget_fixes(bot, folder)
            with suppress(ClawsweepError, OSError):
                _tidy(Git(folder / "clone"))
                is_tidy.touch()
            _delete_unused(folder.parent)


def _tidy(git: Git) -> None:
    """Undo what a job and its commands did to the clone's files and settings."""
    (git.root / ".git/config").unlink()  # raises before git could take an enclosing repository for this one
    for name in ("hooks", "info"):
        _delete(git.root / ".git" / name)
    git.raw("init", "--quiet", "--template=")
    git.raw("-c", f"core.hooksPath={os.devnull}", "-c", "core.autocrlf=false", "reset", "--quiet", "--hard", env=NO_LFS)
    git.raw("clean", "--quiet", "-ffdx")


def _forget_fixes(bot: Bot, folder: Path) -> None:
    shutil.rmtree(private_folder(replace(bot.workspace, root=folder / "clone")), ignore_errors=True)


def _delete_unused(workers: Path) -> None:
    for folder in sorted(filter(Path.is_dir, workers.iterdir()), key=os.path.getmtime, reverse=True)[_KEPT_TARGETS:]:
        with suppress(OSError), FileLock(folder.with_suffix(".lock"), blocking=False):
            _delete(folder)


def _delete(folder: Path) -> None:
    """Delete a folder if it exists, also where a tool has made parts of it read-only."""
    if folder.exists():
        with TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True) as trash:
            folder.rename(Path(trash, "old"))
