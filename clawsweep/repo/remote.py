"""The git commands that reach a remote, and so need a deadline."""

from collections.abc import Mapping

from clawsweep import processes
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.repo.git import PLAIN_FETCH, Git

PUSH_TIMEOUT = "CLAWPATCH_GIT_PUSH_TIMEOUT_MS"


def fetch(git: Git, remote: str, *specs: str, prune: bool = False, env: Mapping[str, str] | None = None) -> None:
    flags = (*PLAIN_FETCH, *["--prune"] * prune)
    ask_remote(git, "fetch", *flags, "--", remote, *specs, env=env)


def push(git: Git, remote: str, commit: str, branch: str, env: Mapping[str, str] | None = None) -> None:
    """Push one commit to a branch, without tags, submodules or force."""
    flags = ("--no-follow-tags", "--recurse-submodules=no")
    ask_remote(git, "push", *flags, "--", remote, f"{commit}:refs/heads/{branch}", env=env)


def ask_remote(git: Git, *args: str, env: Mapping[str, str] | None = None) -> str:
    seconds = processes.timeout_seconds(PUSH_TIMEOUT, 600_000)
    done = processes.run(["git", *args], cwd=git.root, env=git.environment() | dict(env or {}), timeout=seconds)
    if done.timed_out:
        hint = f"Run it again to go on from here. {PUSH_TIMEOUT} sets the limit."
        raise ClawsweepError(f"git {args[0]} timed out after {seconds:g} s", Exit.FAILURE, hint, "git")
    if done.status:
        raise ClawsweepError(f"git {args[0]} failed: {done.stdout}{done.stderr}".strip(), code="git")
    return done.stdout
