"""Merge bases and remote branches. Commits that the clone lacks are fetched, and a shallow clone is deepened."""

import re

from clawsweep import processes
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.repo.git import PLAIN_FETCH, Git

COMMIT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_DEEPENING = ("--deepen=50", "--deepen=500", "--unshallow")
_UNSHALLOW = "Run `git fetch --unshallow`, or check out with `fetch-depth: 0`."


def merge_base(git: Git, ref: str, *heads: str) -> str:
    """Returns the newest commit that `ref` shares with the heads.

    Too little history is an error: a diff from the tip of `ref` would hold other people's work, reversed.
    """
    if base := git.optional("merge-base", "--end-of-options", f"{ref}^{{commit}}", *heads):
        return base
    start = obtain(git, ref)
    steps = iter(_DEEPENING)
    while not (base := git.optional("merge-base", start, *heads)):
        if not git.is_shallow():
            raise ClawsweepError(f"{ref} shares no history with this branch", Exit.USAGE, "Name another with --base.")
        if not (step := next(steps, None)):
            raise ClawsweepError(f"this shallow clone lacks the merge base with {ref}", Exit.USAGE, _UNSHALLOW)
        _deepen(git, step)
    return base


def obtain(git: Git, ref: str) -> str:
    """Returns the commit that a name stands for, here or else on the remote."""
    if found := git.commit(ref):
        return found
    remote, shallow = main_remote(git), git.is_shallow()
    if remote and not ref.startswith("-"):
        name = ref.removeprefix("refs/remotes/").removeprefix(f"{remote}/")
        if COMMIT_ID.fullmatch(ref):
            fetch_objects(git, remote, ref)
        elif not re.fullmatch(r"\w[\w./+-]*", name):
            if shallow:  # such as HEAD~3
                _deepen(git, _DEEPENING[0])
        elif not git.commit(f"{remote}/{name}") and (shallow or name != ref):
            fetch_objects(git, remote, f"+refs/heads/{name}:refs/remotes/{remote}/{name}")
        if found := git.commit(ref) or git.commit(f"{remote}/{name}"):
            return found
    mend = _UNSHALLOW if shallow else "Check it, or fetch it."
    raise ClawsweepError(f"no such commit or branch: {ref}", Exit.USAGE, mend)


def parents(git: Git, commit: str) -> list[str]:
    """Returns the parents that the commit's header names, which it does even in a clone of depth 1."""
    header = (git.optional("cat-file", "commit", commit) or "").partition("\n\n")[0]
    return re.findall(r"^parent (\w+)$", header, re.MULTILINE)


def fetch_objects(git: Git, remote: str, *specs: str) -> None:
    """Fetches commits, and moves only the refs that `specs` name. The caller checks what has arrived."""
    depth = ["--depth=50"] if git.is_shallow() else []
    _ask_remote(git, "fetch", *PLAIN_FETCH, *depth, "--refmap=", "--", remote, *specs)


def remote_refs(git: Git, remote: str, *names: str) -> dict[str, str]:
    """Returns the commit of each of these refs that the remote has, and for HEAD `ref: ` and its branch."""
    listed = _ask_remote(git, "ls-remote", "--symref", "--", remote, *names).splitlines()
    return {name: value for value, _, name in (line.partition("\t") for line in reversed(listed)) if name in names}


def main_remote(git: Git) -> str | None:
    """Returns `origin`, or else the first remote by name."""
    return min(git.text("remote").split(), key=lambda name: (name != "origin", name), default=None)


def _deepen(git: Git, step: str) -> None:
    # The commits at the cut are the only ones that the remote is sure to know; HEAD may be unpushed.
    if remote := main_remote(git):
        cut = (git.root / git.text("rev-parse", "--git-path", "shallow")).read_text().split()
        _ask_remote(git, "fetch", *PLAIN_FETCH, step, remote, *cut)


def _ask_remote(git: Git, *args: str) -> str:
    """Returns the command's output. Callers judge by what they get, so a failure needs no message of its own."""
    return processes.run(["git", *args], cwd=git.root, env=git.environment(), timeout=300).stdout
