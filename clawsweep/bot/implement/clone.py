"""A temporary clone of the target, with no hooks, no remote and no credential in it."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from clawsweep.bot.implement.job import Job
from clawsweep.bot.remote import check_out, fetch, narrow, signed_in
from clawsweep.bot.target import Bot
from clawsweep.fix.contents import plain_place
from clawsweep.fix.worktree import private_folder
from clawsweep.repo.git import Git
from clawsweep.repo.remote import push
from clawsweep.workspace import Workspace, open_workspace

_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.autocrlf": "false",
    "commit.gpgSign": "false",
}


class Clone:
    """The clone, with the commits `main` and, if the job's branch exists, its `tip`."""

    def __init__(self, bot: Bot, job: Job, remote: str, folder: Path) -> None:
        self.bot, self.job, self.git, self._remote = bot, job, Git(folder), remote
        self.git.raw("init", "--quiet", "--template=")
        name = bot.named_login or "clawsweeper[bot]"
        identity = {"user.name": name, "user.email": f"{name}@users.noreply.github.com"}
        for key, value in (_SETTINGS | identity).items():
            self.git.raw("config", key, value)
        # The pattern lets the job's branch be missing.
        specs = (f"refs/heads/{name}:refs/fetched/{name}" for name in (bot.default_branch, f"{job.target_branch}*"))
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
def cloned(bot: Bot, job: Job, remote: str) -> Iterator[Clone]:
    """Yield a new clone for the job, whose lock the caller holds.

    Its folder has the same name in every run: command output names it, and `handoff` needs the same prompt again.
    """
    folder = (private_folder(bot.workspace) / job.cluster_id).resolve()

    def remove() -> None:
        for each in (folder, private_folder(replace(bot.workspace, root=folder))):
            shutil.rmtree(each, ignore_errors=True)

    remove()  # what a killed run left
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir()
    try:
        yield Clone(bot, job, remote, folder)
    finally:
        remove()
