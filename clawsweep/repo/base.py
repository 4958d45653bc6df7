"""Finding the commit that a change starts from, deepening a shallow clone where that is needed."""

import re

from clawsweep import processes
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.repo.git import PLAIN_FETCH, Git

_USUAL_NAMES = ("main", "master", "trunk", "develop")
_DEEPENING = ("--deepen=50", "--deepen=500", "--unshallow")


def default_branch(git: Git) -> str | None:
    """The ref that pull requests go to; None where the current branch is the only one."""
    listed = git.text("for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes")
    refs = dict(line.split(" ") for line in listed.splitlines())
    remotes = sorted({ref.split("/")[2] for ref in refs if ref.startswith("refs/remotes/")}, key=_remote_order)
    for remote in remotes:
        if target := refs.get(f"refs/remotes/{remote}/HEAD"):
            return target
    for name in _USUAL_NAMES:
        for ref in (*(f"refs/remotes/{remote}/{name}" for remote in remotes), f"refs/heads/{name}"):
            if ref in refs:
                return ref
    if origin := _remote(git):
        answer = _ask_remote(git, "ls-remote", "--symref", origin, "HEAD")
        if named := re.search(r"^ref: refs/heads/(\S+)", answer, re.MULTILINE):
            return f"{origin}/{named[1]}"
    if len(refs) > 1 or git.is_shallow():
        raise ClawsweepError("cannot tell which branch this one started from", Exit.USAGE, "Name it with --since REF.")
    return None


def merge_base(git: Git, ref: str, *heads: str) -> str:
    """Never the tip of `ref` itself for want of history: that diff would hold other people's work, reversed."""
    if base := git.optional("merge-base", "--end-of-options", f"{ref}^{{commit}}", *heads):
        return base
    start = git.commit(ref) or _obtain(git, ref)
    steps = iter(_DEEPENING)
    while not (base := git.optional("merge-base", start, *heads)):
        if not git.is_shallow():
            raise ClawsweepError(f"{ref} shares no history with this branch", Exit.USAGE, "Name another with --since.")
        if not (step := next(steps, None)):
            hint = "Run `git fetch --unshallow`, or check out with `fetch-depth: 0`."
            raise ClawsweepError(f"this shallow clone lacks the merge base with {ref}", Exit.USAGE, hint)
        _deepen(git, step)
    return base


def _obtain(git: Git, ref: str) -> str:
    """A commit that the clone does not have under this name."""
    remote, shallow = _remote(git), git.is_shallow()
    if remote and not ref.startswith("-"):
        name = ref.removeprefix("refs/remotes/").removeprefix(f"{remote}/")
        depth = ["--depth=50"] if shallow else []
        if re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", ref):
            _fetch(git, *depth, remote, ref)
        elif not re.fullmatch(r"\w[\w./+-]*", name):
            if shallow:  # such as HEAD~3
                _deepen(git, _DEEPENING[0])
        elif not git.commit(f"{remote}/{name}") and (shallow or name != ref):
            _fetch(git, *depth, remote, f"+refs/heads/{name}:refs/remotes/{remote}/{name}")
        if found := git.commit(ref) or git.commit(f"{remote}/{name}"):
            return found
    mend = "Run `git fetch --unshallow`, or check out with `fetch-depth: 0`." if shallow else "Check it, or fetch it."
    raise ClawsweepError(f"no such commit or branch: {ref}", Exit.USAGE, mend)


def _deepen(git: Git, step: str) -> None:
    # The commits at the cut are the only ones that the remote is sure to know; HEAD may be unpushed.
    if remote := _remote(git):
        _fetch(git, step, remote, *(git.root / git.text("rev-parse", "--git-path", "shallow")).read_text().split())


def _fetch(git: Git, *args: str) -> None:
    _ask_remote(git, "fetch", *PLAIN_FETCH, *args)


def _ask_remote(git: Git, *args: str) -> str:
    """Callers judge by what the clone holds afterwards, so a failure needs no message of its own."""
    return processes.run(["git", *args], cwd=git.root, env=git.environment(), timeout=300).stdout


def _remote(git: Git) -> str | None:
    return min(git.text("remote").split(), key=_remote_order, default=None)


def _remote_order(name: str) -> tuple[bool, str]:
    return name != "origin", name
