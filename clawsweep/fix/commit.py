"""Committing exactly one patch, with the user's commit hooks."""

import logging
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from git import Repo

from clawsweep.errors import ClawsweepError
from clawsweep.fix.contents import edited, fit_diff, read_contents
from clawsweep.fix.worktree import private_folder, write_file
from clawsweep.repo.git import Git
from clawsweep.workspace import Workspace

_INSTALLED = ("node_modules", ".venv", "venv")
_COMMIT_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit")
log = logging.getLogger(__name__)


def commit_diff(workspace: Workspace, diff: str, paths: Sequence[str], start: str, message: str) -> str:
    """Commit a diff on top of `start`, on no branch, and return the commit. Raise Rejected if it does not apply."""
    git = workspace.require_git("a commit")
    hooks, prefix = git.root / git.text("rev-parse", "--git-path", "hooks"), git.prefix
    with _worktree(workspace, git, start) as top:
        there, paths_from_top = Git(top), [prefix + path for path in paths]
        own_index = {"GIT_INDEX_FILE": str(Path(Repo(top).git_dir, "index"))}
        has_hooks = _has_commit_hooks(git, hooks)  # nothing else needs the other files
        _check_out(there, None if has_hooks else paths_from_top, own_index)
        if has_hooks:
            _link_installed(git, top)
        before = read_contents(top / prefix, paths)
        for path, content in edited(before, fit_diff(diff, before)).items():
            write_file(top / prefix / path, content)
        anywhere = ("--literal-pathspecs", "-c", "core.sparseCheckout=false")
        there.raw(*anywhere, "add", "--force", "--", *paths_from_top, env=own_index)
        staged = there.text("write-tree", env=own_index)
        flags = ("--quiet", "--cleanup=whitespace", "--file=-")
        done = there.attempt("-c", f"core.hooksPath={hooks}", "commit", *flags, stdin=message.encode(), env=own_index)
        if done.returncode:
            output = (done.stdout + done.stderr).decode(errors="replace").strip()
            raise ClawsweepError(f"git commit failed, and nothing was committed:\n{output}", code="git")
        _check_hooks_kept_to(there, staged, paths_from_top)
        return there.text("rev-parse", "HEAD")


@contextmanager
def _worktree(workspace: Workspace, git: Git, start: str) -> Iterator[Path]:
    """Yield an empty temporary worktree. Its place is fixed, so one left by a killed run is replaced."""
    folder = private_folder(workspace).resolve() / "commit"
    shutil.rmtree(folder, ignore_errors=True)
    flags = ("--force", "--force", "--no-checkout", "--detach")
    git.raw("worktree", "add", *flags, str(folder), start)
    try:
        yield folder
    finally:
        git.attempt("worktree", "remove", "--force", "--force", str(folder))


def _has_commit_hooks(git: Git, hooks: Path) -> bool:
    is_configured = git.optional("config", "--get-regexp", r"^hook\.") is not None
    return is_configured or any(
        os.path.exists(hooks / f"{name}{end}") for name in _COMMIT_HOOKS for end in ("", ".exe")
    )


def _check_out(git: Git, paths: Sequence[str] | None, own_index: dict[str, str]) -> None:
    """Check out `paths`, with any link or file that stands in place of their folders. None checks out all."""
    env = own_index | {"GIT_LFS_SKIP_SMUDGE": "1"}
    git.raw("read-tree", "--reset", *["-u"] * (paths is None), "HEAD", env=env)
    if paths is not None:
        wanted = {str(place) for path in map(PurePosixPath, paths) for place in (path, *path.parents)}
        tracked = os.fsdecode(git.raw("ls-files", "-z", env=env)).split("\0")
        inside = tuple(f"{path}/" for path in paths)
        present = [path for path in tracked if path in wanted or path.startswith(inside)]
        git.raw("checkout-index", "-z", "--stdin", stdin=os.fsencode("\0".join(present)), env=env)


def _link_installed(git: Git, top: Path) -> None:
    """Link the user's installed dependencies into the worktree, where hooks look for their tools."""
    users_top = Path(git.text("rev-parse", "--show-toplevel"))
    for name in _INSTALLED:
        if (installed := users_top / name).is_dir():
            with suppress(OSError):
                (top / name).symlink_to(installed, target_is_directory=True)


def _check_hooks_kept_to(git: Git, staged: str, paths: Sequence[str]) -> None:
    changed = git.fields("diff-tree", "-r", "-z", "--name-only", "--no-relative", staged, "HEAD")
    if others := set(changed) - set(paths):
        raise ClawsweepError(f"a commit hook added files that are no part of the patch: {', '.join(sorted(others))}")
    if changed:
        log.warning("a commit hook rewrote %s", ", ".join(changed))
