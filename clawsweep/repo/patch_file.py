"""Turning a patch into a commit that no branch holds, so that it is reviewed like any other."""

import logging
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.repo.git import Git
from clawsweep.text import decode, decode_exactly

_COLOUR = re.compile(rb"\x1b\[[\d;]*m")
# What `git diff` writes for a binary file, unless it is given --binary.
_BINARY_STUB = re.compile(rb"^diff --git (.*)\n(?:(?!diff )\w.*\n){1,6}?Binary files .* differ$\n?", re.MULTILINE)
_FIRST_FOLDERS = re.compile(rb'^--- "?([^/\t\n]*)/.*\n\+\+\+ "?([^/\t\n]*)/', re.MULTILINE)
_APPLY = ("-c", "core.splitIndex=false", "apply", "--cached", "--whitespace=nowarn")
log = logging.getLogger(__name__)


class PatchFile(NamedTuple):
    name: str
    content: bytes


def commit_patch(git: Git, patch: PatchFile, parent: str) -> str:
    """Returns the commit that applies the patch to `parent`. The work tree and the index are not touched."""
    top = Git(git.root.joinpath(*[".."] * git.prefix.count("/")))  # below it, git would skip the other paths
    if not patch.content.strip():
        raise ClawsweepError(f"the patch {patch.name} is empty", Exit.USAGE)
    content, flags = _for_git_apply(patch.content)
    with TemporaryDirectory(prefix="clawsweep-") as folder:
        env = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
        top.raw(*_APPLY[:2], "read-tree", parent, env=env)
        done = top.attempt(*_APPLY, *flags, stdin=content.removesuffix(b"\n") + b"\n", env=env)
        if done.returncode:
            cause = "; ".join(re.findall(r"^(?:error|fatal): (.*)", decode(done.stderr), re.MULTILINE)[:2])
            hint = "If it was made for another commit, name that with --base REF."
            raise ClawsweepError(f"the patch {patch.name} does not apply to {parent[:10]}: {cause}", Exit.USAGE, hint)
        tree = top.text(*_APPLY[:2], "write-tree", env=env)
    # What precedes the first file, such as the message that `git format-patch` writes, says what the patch is for.
    message = re.split(rb"(?m)^(?:diff |---|Index: )", content, maxsplit=1)[0].replace(b"\0", b"")
    # With the parent's date the same patch gives the same commit. An older one would make git walk all of history.
    date = top.text("log", "-1", "--format=@%ct +0000", parent, "--")
    who = {"NAME": "clawsweep", "EMAIL": "clawsweep@localhost", "DATE": date}
    env = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in who.items()}
    return top.text("commit-tree", "--no-gpg-sign", "-p", parent, tree, stdin=message, env=env)


def _for_git_apply(content: bytes) -> tuple[bytes, list[str]]:
    """Returns the patch as `git apply` can read it, and the flags that it needs."""
    flags = []
    if decode_exactly(content).bom or content.count(b"\n") == content.count(b"\r\n"):
        # An editor or a shell has saved it again, so its line endings say nothing about those of the files.
        content, flags = decode(content).encode(), ["--ignore-whitespace"]
    if content.startswith(b"\x1b["):
        content = _COLOUR.sub(b"", content)
    for header in _BINARY_STUB.findall(content):
        log.warning("the patch lacks the content of a binary file, which is left out: %s", decode(header).split()[-1])
    content = _BINARY_STUB.sub(b"", content)
    return content, flags + ["-p0"] * _lacks_prefixes(content)


def _lacks_prefixes(patch: bytes) -> bool:
    """Whether the paths start at the repository's top, and not with a folder for each side, such as `a/` and `b/`."""
    if re.search(rb"^diff --git ", patch, re.MULTILINE):
        return bool(re.search(rb"^diff --git (.+) \1$", patch, re.MULTILINE))
    sides = _FIRST_FOLDERS.findall(patch)  # that of /dev/null is empty
    return not any(old != new and ((old and new) or old == b"a" or new == b"b") for old, new in sides)
