"""Committing exactly one patch, with the user's commit hooks."""

import logging
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.fix.contents import Contents, edited, fit_diff, read_contents, text_of
from clawsweep.fix.patch import Rejected
from clawsweep.fix.worktree import content_of, file_digests, private_folder, write_file
from clawsweep.output import escape
from clawsweep.repo.git import Git
from clawsweep.repo.snapshots import REGULAR_FILE
from clawsweep.state.patches import PatchAttempt
from clawsweep.workspace import Workspace

_INSTALLED = ("node_modules", ".venv", "venv")
_COMMIT_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit")
log = logging.getLogger(__name__)


def commit_here(workspace: Workspace, patch: PatchAttempt, title: str) -> None:
    """Commit an applied patch, and nothing else, to the current branch, and note the commit on its record."""
    git, paths = workspace.require_git("--commit"), patch.files_changed
    if git.dirty_paths(*paths):  # else the user, or a killed run, has committed it
        if not is_alone_in_its_files(workspace, patch):
            problem = f"{patch.id} is applied but not committed, since its files hold other uncommitted edits"
            raise ClawsweepError(problem, Exit.DIRTY, "Commit it yourself, as with `git add --patch`.")
        _commit_only(git, paths, commit_message(title, patch))
    patch.git.local_commit = git.commit("HEAD")
    workspace.store.save(patch)


def is_alone_in_its_files(workspace: Workspace, patch: PatchAttempt) -> bool:
    """Say whether the patch is all that its files hold beyond the last commit."""
    if file_digests(workspace, patch.files_changed) != patch.left:
        return False
    try:
        edits = fit_diff(patch.diff or "", contents_at(workspace.require_git("a commit"), "HEAD", patch.files_changed))
    except Rejected:
        return False
    return all(edit.after == text_of(content_of(workspace.root / edit.path)) for edit in edits)


def require_branch(git: Git) -> None:
    """Raise an error unless git could make a plain commit on a branch now."""
    if not git.branch() or git.commit("MERGE_HEAD") or git.commit("CHERRY_PICK_HEAD"):
        problem = "--commit needs a branch that is checked out, with no merge or rebase in progress"
        raise ClawsweepError(problem, Exit.USAGE, "Finish that or switch to a branch, or leave out --commit.")
    require_author(git)


def require_author(git: Git) -> None:
    if git.optional("var", "GIT_AUTHOR_IDENT") is None:
        raise ClawsweepError("git does not know whose commit this is", Exit.USAGE, "Set user.name and user.email.")


def commit_message(title: str, patch: PatchAttempt) -> str:
    return f"{title}\n\n{escape.block(patch.plan)}\n"


def contents_at(git: Git, commit: str, paths: Sequence[str]) -> Contents:
    """Return these files as a commit holds them. Raise Rejected if a link, or a file, stands in the way of one."""
    places = {str(place) for path in map(PurePosixPath, paths) for place in (path, *path.parents[:-1])}
    contents: Contents = dict.fromkeys(paths)
    for entry in git.fields("--literal-pathspecs", "ls-tree", "-z", commit, "--", *sorted(places)):
        about, _, path = entry.partition("\t")
        if path in contents and about.startswith(REGULAR_FILE):
            contents[path] = git.raw("cat-file", "blob", about.split()[2])
        elif path in contents or (path in places and " tree " not in about):
            raise Rejected(f"{path!r} is not a plain path inside the repository")
    return contents


def _commit_only(git: Git, paths: Sequence[str], message: str) -> None:
    """Commit the files as they are on disk. What the user has staged stays staged, and out of the commit."""
    start = git.text("rev-parse", "HEAD")
    try:
        git.raw("--literal-pathspecs", "add", "--intent-to-add", "--", *paths)
        _commit(git, message, "--only", "--", *(f":(literal){path}" for path in paths))
        changed = git.fields("diff-tree", "-r", "-z", "--name-only", "--no-relative", start, "HEAD")
        if others := set(changed) - {git.prefix + path for path in paths}:
            git.raw("reset", "--soft", start)
            raise _hook_added(others)
    finally:
        git.attempt("--literal-pathspecs", "reset", "--quiet", "--", *paths)


def _commit(
    git: Git, message: str, *flags: str, settings: Sequence[str] = (), env: dict[str, str] | None = None
) -> None:
    flags = ("--quiet", "--cleanup=whitespace", "--file=-", *flags)
    done = git.attempt(*settings, "commit", *flags, stdin=message.encode(), env=env)
    if done.returncode:
        output = (done.stdout + done.stderr).decode(errors="replace").strip()
        raise ClawsweepError(f"git commit failed, and nothing was committed:\n{output}", code="git")


def _hook_added(paths: set[str]) -> ClawsweepError:
    return ClawsweepError(f"a commit hook added files that are no part of the patch: {', '.join(sorted(paths))}")


def commit_diff(workspace: Workspace, diff: str, paths: Sequence[str], start: str, message: str) -> str:
    """Commit a diff on top of `start`, on no branch, and return the commit. Raise Rejected if it does not apply."""
    from git import Repo  # slow to import, and a fix needs none of it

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
        _commit(there, message, settings=("-c", f"core.hooksPath={hooks}"), env=own_index)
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
        raise _hook_added(others)
    if changed:
        log.warning("a commit hook rewrote %s", ", ".join(changed))
