"""Running git so that neither the user's configuration nor a file name changes the result."""

import os
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit

from clawsweep.errors import ClawsweepError, Exit

_SETTINGS = (
    "color.ui=never",
    "color.grep=never",
    "core.quotePath=false",
    "diff.autoRefreshIndex=true",
    "grep.column=false",
    "grep.fullName=false",
    "log.showSignature=false",
    "submodule.recurse=false",
)
_NEUTRAL = [part for setting in _SETTINGS for part in ("-c", setting)]
PLAIN_FETCH = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")


@dataclass(frozen=True)
class Git:
    """Runs git in `root`, which may be a folder below the top level."""

    root: Path

    def attempt(
        self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, output: IO[bytes] | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(
                ["git", *_NEUTRAL, *args],
                cwd=self.root,
                input=stdin,
                stdout=output or subprocess.PIPE,
                stderr=subprocess.PIPE,
                check=False,
                env=self.environment() | dict(env or {}),
            )
        except FileNotFoundError as error:
            raise ClawsweepError("git is not installed", Exit.USAGE, "Install git and put it on PATH.") from error

    def start(self, *args: str) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        return subprocess.Popen(
            ["git", *_NEUTRAL, *args], cwd=self.root, stdin=pipe, stdout=pipe, env=self.environment()
        )

    def raw(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        done = self.attempt(*args, stdin=stdin, env=env)
        if done.returncode:
            raise ClawsweepError(f"git {args[0]} failed: {done.stderr.decode(errors='replace').strip()}", code="git")
        return done.stdout

    def text(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        return os.fsdecode(self.raw(*args, stdin=stdin, env=env)).removesuffix("\n")

    def fields(self, *args: str) -> list[str]:
        """Returns the fields in the output of a command that was given `-z`."""
        return os.fsdecode(self.raw(*args)).split("\0")[:-1]

    def optional(self, *args: str) -> str | None:
        done = self.attempt(*args)
        return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")

    def commit(self, ref: str) -> str | None:
        return self.optional("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")

    def branch(self) -> str | None:
        name = self.optional("symbolic-ref", "--quiet", "HEAD")
        return name and name.removeprefix("refs/heads/")

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.optional("merge-base", "--is-ancestor", "--end-of-options", older, newer) is not None

    def is_shallow(self) -> bool:
        return self.text("rev-parse", "--is-shallow-repository") == "true"

    def renames(self, old: str, *new: str) -> dict[str, str]:
        """Returns the new name of each file renamed between a commit and another, or else the work tree."""
        flags = ("--name-status", "-z", "-M", "--diff-filter=R", "--relative", "--no-ext-diff", "--no-textconv")
        fields = self.fields("diff", *flags, known, *new, "--") if (known := self.commit(old)) else []
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def changed_since_fork(self, other: str, commit: str) -> set[str]:
        """Returns the paths that `commit` has changed since its merge base with `other`."""
        flags = ("--name-only", "-z", "--no-renames", "--relative", "--no-ext-diff", "--end-of-options")
        return set((self.optional("diff", *flags, f"{other}...{commit}", "--") or "").split("\0")[:-1])

    def differing_paths(self, command: str, *compared: str) -> list[str] | None:
        """Returns the paths that one of the plumbing commands for diffs lists, or None if it fails."""
        listed = self.optional(command, "--name-only", "-z", "--relative", "--ignore-submodules", *compared, "--")
        return None if listed is None else listed.split("\0")[:-1]

    def former_paths(self, commit: str, path: str) -> list[str]:
        """Returns the names that a file had before each of its renames."""
        flags = ("--follow", "--diff-filter=R", "--name-status", "--format=", "--relative", "--no-ext-diff", "-z")
        return self.fields("log", *flags, commit, "--", f":(literal){path}")[1::3]

    def remote_url(self, remote: str = "origin") -> str | None:
        """Returns the remote's address, without the credentials that CI systems put into it."""
        url = self.optional("config", "--get", f"remote.{remote}.url")
        if url and url.startswith(("http://", "https://")):
            parts = urlsplit(url)
            return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()
        return url

    @cached_property
    def prefix(self) -> str:
        """Returns the path from the top level to the root, with a closing slash."""
        return "" if (self.root / ".git").exists() else self.text("rev-parse", "--show-prefix")

    @cached_property
    def ways_down(self) -> list[str]:
        """Returns the root's path from each folder above it in the repository, such as `apps/web/` and `web/`."""
        parts = self.prefix.split("/")
        return ["/".join(parts[start:]) for start in range(len(parts) - 1)]

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Returns the paths that the work tree's ignore rules match, tracked or not."""
        names = os.fsencode("".join(f"./{path}\0" for path in paths))
        found = self.attempt("check-ignore", "--no-index", "--stdin", "-z", stdin=names).stdout
        return {path.removeprefix("./") for path in os.fsdecode(found).split("\0")[:-1]}

    def dirty_paths(self, *paths: str, untracked: bool = True) -> list[str]:
        """Returns the staged, unstaged and untracked paths among these, or with none given, below the root."""
        among = [f":(literal){path}" for path in paths] or ["."]
        others = f"--untracked-files={'all' if untracked else 'no'}"
        entries = self.fields("status", "--porcelain", "-z", "--no-renames", others, "--", *among)
        return [entry[3:].removeprefix(self.prefix) for entry in entries]

    def environment(self) -> dict[str, str]:
        # Hooks export GIT_DIR, which would make any folder a top level. Their GIT_INDEX_FILE must stay.
        dropped = ("GIT_DIR", "GIT_WORK_TREE", "GIT_DIFF_OPTS", "GIT_EXTERNAL_DIFF")
        kept = {name: value for name, value in os.environ.items() if not name.endswith((*dropped, "_PATHSPECS"))}
        return kept | {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}


def top_level(folder: Path) -> Path | None:
    done = Git(folder).attempt("rev-parse", "--show-toplevel", env={"LC_ALL": "C"})
    if done.returncode and b"not a git repository" not in done.stderr:
        # Treating a repository that git refuses as a plain folder would send its ignored files.
        raise ClawsweepError(f"git cannot open {folder}: {done.stderr.decode(errors='replace').strip()}", Exit.USAGE)
    return None if done.returncode else Path(os.fsdecode(done.stdout).removesuffix("\n"))
