"""Choosing the remote and the base branch of a patch's pull request."""

import re
from typing import NamedTuple

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.repo.git import PLAIN_FETCH, Git
from clawsweep.repo.history import main_remote
from clawsweep.repo.remote import ask_remote

_HEADS = "refs/heads/"


class Destination(NamedTuple):
    remote: str
    base: str
    start: str  # the tip of `base` on the remote
    taken: bool  # the remote already has a branch by the new one's name


def find_destination(git: Git, branch: str, base: str | None, *, offline: bool) -> Destination:
    """Return where a new branch starts and what it targets. With `offline`, the last fetch decides."""
    remote, upstream = remote_and_upstream(git)
    wanted = [base.removeprefix(f"{remote}/"), base] if base else [*filter(None, [git.branch(), upstream])]
    tips, default = _last_fetched(git, remote) if offline else _ask(git, remote, [branch, *wanted, "main", "master"])
    candidates = wanted if base else [*wanted, default, "main", "master"]
    if not (found := next((name for name in candidates if name in tips), None)):
        problem = f"{remote} has no branch {base}" if base else f"cannot tell which branch of {remote} to start from"
        raise ClawsweepError(problem, Exit.USAGE, "Push it, or name another with --base.")
    if not offline and not git.commit(tips[found]):
        ask_remote(git, "fetch", *PLAIN_FETCH, "--refmap=", "--", remote, _HEADS + found)  # moves no ref
    return Destination(remote, found, tips[found], branch in tips)


def remote_and_upstream(git: Git) -> tuple[str, str | None]:
    """Return the remote and the branch that the current branch tracks, or else the main remote alone."""
    if branch := git.branch():
        remote, merge = (git.optional("config", "--get", f"branch.{branch}.{key}") for key in ("remote", "merge"))
        if remote and merge and remote in git.text("remote").split():
            return remote, merge.removeprefix(_HEADS)
    if not (remote := main_remote(git)):
        raise ClawsweepError("this repository has no remote", Exit.USAGE, "Add one with `git remote add origin URL`.")
    return remote, None


def _ask(git: Git, remote: str, names: list[str]) -> tuple[dict[str, str], str]:
    answer = ask_remote(git, "ls-remote", "--symref", "--", remote, "HEAD", *(_HEADS + name for name in names))
    tips = {ref: sha for sha, ref in re.findall(r"^(\w+)\t(\S+)$", answer, re.MULTILINE)}
    default = next(iter(re.findall(rf"^ref: {_HEADS}(\S+)\tHEAD$", answer, re.MULTILINE)), "")
    branches = {ref.removeprefix(_HEADS): sha for ref, sha in tips.items() if ref.startswith(_HEADS)}
    return branches | ({default: tips["HEAD"]} if default and "HEAD" in tips else {}), default


def _last_fetched(git: Git, remote: str) -> tuple[dict[str, str], str]:
    prefix = f"refs/remotes/{remote}/"
    listed = git.text("for-each-ref", "--format=%(refname) %(objectname)", prefix).splitlines()
    default = git.optional("symbolic-ref", "--quiet", f"{prefix}HEAD") or ""
    return dict(line.removeprefix(prefix).split(" ") for line in listed), default.removeprefix(prefix)
