"""The checkout against which items are reviewed: the user's, or one that is fetched into a cache of histories."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from clawsweep.bot.remote import check_out, fetch, narrow
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.repo.git import Git
from clawsweep.repo.snapshots import Revision
from clawsweep.source.index import Index
from clawsweep.state.cache import cache_folder
from clawsweep.text import digest
from clawsweep.workspace import open_workspace

MAX_HISTORY_BYTES = 2_000_000_000  # of all targets together
log = logging.getLogger(__name__)


class Checkout:
    """A clean checkout of the default branch. It is read through git's objects and never written."""

    def __init__(self, bot: Bot, folder: Path) -> None:
        if not folder.is_dir():
            raise ClawsweepError(f"--target-dir {folder} is not a folder", Exit.USAGE, f"Clone {bot.site} there.")
        workspace = open_workspace(folder)
        self.git = workspace.require_git("--target-dir")
        if self.git.prefix:
            raise ClawsweepError(f"--target-dir {folder} is not the top of a checkout", Exit.USAGE)
        self.sha = self._tip_of(bot.default_branch, self._remote_of(bot.repo))
        self.index = Index(workspace, Revision(self.git, self.sha))

    def refuse_output_into(self, folder: Path) -> None:
        folder = folder.resolve()
        if folder.is_relative_to(self.git.root) and not self.git.optional("check-ignore", str(folder / "1.md")):
            hint = "Run the sweep from another folder."
            raise ClawsweepError(f"results in {folder} would make the checkout dirty", Exit.USAGE, hint)

    def require_clean(self) -> None:
        if changed := self.git.dirty_paths():
            raise ClawsweepError(f"the checkout is dirty: {', '.join(changed[:5])}", Exit.DIRTY)
        if self.git.commit("HEAD") != self.sha:
            raise ClawsweepError("the checkout is dirty: it moved to another commit", Exit.DIRTY)

    def commit_on_main(self, sha: str) -> str | None:
        """Return the commit's whole id if it is on the default branch. A name such as `HEAD` is not accepted."""
        full = self.git.commit(sha) if re.fullmatch(r"[0-9a-fA-F]{7,64}", sha) else None
        return full if full and self.git.is_ancestor(full, self.sha) else None

    def changed(self, sha: str, path: str) -> bool:
        """Return whether the commit changed the file, under this name or an earlier one."""
        if self._is_shallow and not self.git.commit(f"{sha}^"):
            return False  # where history is cut off, a commit seems to have written everything
        names = self.git.fields("diff-tree", "-r", "-z", "--root", "--name-only", "--diff-merges=first-parent", sha)
        return path in names or sha in self.git.text(
            "log", "--follow", "--format=%H", self.sha, "--", f":(literal){path}"
        )

    def had_commit_at(self, sha: str, time: datetime) -> bool:
        """Return whether the default branch held the commit at that time. One from a branch counts from its merge."""
        tip = self.git.text("rev-list", "-1", "--first-parent", f"--min-age={int(time.timestamp())}", self.sha, "--")
        return bool(tip) and self.git.is_ancestor(sha, tip)

    def is_released_in(self, sha: str, tag: str) -> bool:
        return tag.isprintable() and self.git.is_ancestor(sha, f"refs/tags/{tag}")

    @cached_property
    def _is_shallow(self) -> bool:
        return self.git.is_shallow()

    def _remote_of(self, repo: str) -> str:
        urls = {name: self.git.remote_url(name) or "" for name in self.git.text("remote").split()}
        for name, url in urls.items():
            if re.search(rf"[:/]{re.escape(repo)}(\.git)?/?\Z", url, re.IGNORECASE):
                return name
        if hosted := [url for url in urls.values() if re.match(r"(https?|ssh|git)://|[\w.-]+@", url)]:
            raise ClawsweepError(f"--target-dir is a clone of {hosted[0]}, not of {repo}", Exit.USAGE)
        return "origin"

    def _tip_of(self, branch: str, remote: str) -> str:
        tip = self.git.commit(f"refs/remotes/{remote}/{branch}") or self.git.commit(f"refs/heads/{branch}")
        if tip is None or tip != self.git.commit("HEAD"):
            hint = f"Check out {remote}/{branch} there: unmerged or old code would be judged as current."
            raise ClawsweepError(f"--target-dir is not at the tip of {branch}", Exit.USAGE, hint)
        return tip


@contextmanager
def own_clone(bot: Bot, remote: str) -> Iterator[Path]:
    """Yield a temporary checkout of the target, whose history stays in the cache.

    The files are this run's alone, so another run's fetch cannot move them.
    """
    history = cache_folder() / "targets" / digest(remote)[:24]
    cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    history.parent.mkdir(exist_ok=True)
    bot.progress("fetch", remote=remote)
    with ExitStack() as stack:
        stack.callback(trim_histories, history.parent, MAX_HISTORY_BYTES)
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="clawsweep-target-", ignore_cleanup_errors=True)))
        with FileLock(history.with_suffix(".lock")):
            history.mkdir(exist_ok=True)
            stack.enter_context(_reading(history, folder.name))
            _clone(bot, Git(history), remote, folder)
        yield folder.resolve()


def trim_histories(targets: Path, room: int) -> None:
    """Keep the cached clones within their size limit, removing the least recently used that are not in use."""
    with suppress(OSError):
        for history in sorted(filter(Path.is_dir, targets.iterdir()), key=os.path.getmtime, reverse=True):
            size = sum(file.stat().st_size for file in history.rglob("*"))
            if size <= room:
                room -= size
            else:
                with suppress(OSError):  # a lock's Timeout too
                    _remove_unless_in_use(history)
                    log.warning("removed a target's history of %d MB from the cache, which is full", size // 10**6)


@contextmanager
def _reading(history: Path, name: str) -> Iterator[None]:
    """Mark the history as in use. That also sets the folder's time, which is thus that of its last use."""
    mark = history / f"{name}.reader"
    try:
        with FileLock(mark):
            yield
    finally:
        mark.unlink(missing_ok=True)


def _clone(bot: Bot, history: Git, remote: str, folder: Path) -> None:
    branch = bot.default_branch
    history.raw("init", "--quiet", "--bare", "--template=")
    fetch(bot, history, remote, f"+refs/heads/{branch}:refs/heads/{branch}", "+refs/tags/*:refs/tags/*")
    flags = ("--quiet", "--shared", "--no-checkout", "--template=", f"--config=core.hooksPath={os.devnull}")
    history.raw("clone", *flags, f"--branch={branch}", ".", str(folder))
    narrow(own := Git(folder))  # code is read from git's objects
    check_out(own, "HEAD")


def _remove_unless_in_use(history: Path) -> None:
    with FileLock(history.with_suffix(".lock"), blocking=False):
        for mark in history.glob("*.reader"):
            with FileLock(mark, blocking=False):  # free if its run was killed
                pass
        # Moved first, so that a kill leaves no half of a history under its name.
        with TemporaryDirectory(dir=history.parent) as trash:
            history.rename(Path(trash, "history"))
