"""The checkout for a sweep that was given none, and the histories that are kept for such checkouts."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from clawsweep.bot.remote import check_out, fetch, narrow
from clawsweep.bot.target import Bot
from clawsweep.repo.git import Git
from clawsweep.state.cache import cache_folder
from clawsweep.text import digest

MAX_HISTORY_BYTES = 2_000_000_000  # of all targets together
log = logging.getLogger(__name__)


@contextmanager
def own_clone(bot: Bot, remote: str) -> Iterator[Path]:
    """The history stays in the cache. The files are this run's alone, so another run's fetch cannot move them."""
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
    """Keeps the most recently used that fit. One that cannot be removed now is left to the next sweep."""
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
    """The mark also sets the folder's time, which is thus that of its last use."""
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
