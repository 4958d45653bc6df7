"""Finding a branch's base: the branch that its work left, by what git has on record."""

import re
from collections.abc import Iterator
from functools import cached_property

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.repo.git import Git
from clawsweep.repo.history import remote_refs

_LONG_LIVED = ("main", "master", "trunk", "develop")
_MAKES_A_COMMIT = re.compile("commit|cherry-pick|revert|am:")  # in a reflog
_UPSTREAM = "refs/remotes/upstream/"


def find_base(git: Git, branch: str | None, head: str) -> str | None:
    """Returns the ref of the base, or None where the repository has only this branch.

    The base is the branch that this one tracks or was made from, else the default branch. A later candidate wins only
    if the branch has moved on to it: a fork's own copy of main often lags, and a stacked parent gets merged.
    """
    refs = _Refs(git, branch, head)
    candidates = list(dict.fromkeys([*refs.parents(), *refs.defaults()]))
    if not candidates:
        if len(refs.all) > 1 or git.is_shallow():
            hint = "Name it with --base REF, or review only commits with --since REF."
            raise ClawsweepError("cannot tell which branch this one started from", Exit.USAGE, hint)
        return None
    chosen = candidates[0]
    for other in candidates[1:]:
        if not chosen.startswith(_UPSTREAM) or other.startswith(_UPSTREAM):  # a fork may hold the work itself
            old, new = (git.optional("merge-base", ref, head) for ref in (chosen, other))
            chosen = other if old and new and old != new and git.is_ancestor(old, new) else chosen
    return chosen


def branch_name(ref: str) -> str:
    """Returns the name of a local or remote branch, without the remote."""
    return re.sub(r"^refs/(heads|remotes/[^/]+)/", "", ref)


class _Refs:
    """The repository's branches, as seen from the branch under review."""

    def __init__(self, git: Git, branch: str | None, head: str) -> None:
        self.git, self.branch, self.head = git, branch, head
        listed = git.text("for-each-ref", "--format=%(refname) %(symref) %(upstream)", "refs/heads", "refs/remotes")
        rows = [line.split(" ") for line in listed.split("\n") if line]
        self.all = {ref: pointed_at or tracked for ref, pointed_at, tracked in rows}
        remotes = {ref.split("/")[2] for ref in self.all if ref.startswith("refs/remotes/")}
        # Other remotes are colleagues' forks and deployments, which may hold the work under review.
        self.remotes = [name for name in ("origin", "upstream") if name in remotes] or sorted(remotes)[:1]

    def parents(self) -> list[str]:
        """Returns the branch that this one tracks or was made from, and then its copies on the remotes."""
        if not self.branch:
            return []
        tracked = self.all.get(f"refs/heads/{self.branch}")
        parent = tracked if tracked in self.all and not self._is_own_copy(tracked) else None
        if not (parent or self.branch in map(branch_name, self._remote_defaults)):
            parent = self._made_from()
        return [parent, *self._copies(branch_name(parent))] if parent else []

    def defaults(self) -> list[str]:
        """Returns the default branch of each remote, else a local one, else the one that the server names."""
        found = self._remote_defaults
        if (own := f"refs/remotes/origin/{self.branch}") in found:
            # On a fork's default branch the base is upstream's, unless that is an unrelated project.
            return [ref for ref in found if ref != own and self.git.optional("merge-base", ref, self.head)] or [own]
        local = (ref for name in _LONG_LIVED if (ref := f"refs/heads/{name}") in self.all)
        return found or [ref for ref in [next(local, None) or self._ask_server()] if ref]

    @cached_property
    def _remote_defaults(self) -> list[str]:
        return [ref for remote in self.remotes for ref in self._defaults_of(remote)]

    def _defaults_of(self, remote: str) -> Iterator[str]:
        named = self.all.get(f"refs/remotes/{remote}/HEAD")
        usual = next((ref for name in _LONG_LIVED if (ref := f"refs/remotes/{remote}/{name}") in self.all), None)
        if named and (branch_name(named) in _LONG_LIVED or not self._is_on_disk(remote)):
            yield named
            return
        # The HEAD of a checkout that was cloned is whichever branch it was on.
        usual = usual or (named and self._ask_server(by_name_only=True))
        own = named and (self._is_own_copy(named) if self.branch else self.git.commit(named) == self.head)
        yield from filter(None, [None if own and usual else named, usual])

    def _ask_server(self, *, by_name_only: bool = False) -> str | None:
        """Returns the default branch of a remote of which the clone has fetched only a part."""
        for remote in self.remotes[:1] or self.git.text("remote").split()[:1]:
            there = remote_refs(self.git, remote, "HEAD", *(f"refs/heads/{name}" for name in _LONG_LIVED))
            usual = [name for name in _LONG_LIVED if f"refs/heads/{name}" in there]
            named = re.findall(r"^ref: refs/heads/(.+)", there.get("HEAD", ""))
            mistrusted = by_name_only or (named == [self.branch] and self._is_on_disk(remote))
            for name in usual if mistrusted else named + usual:
                return f"refs/remotes/{remote}/{name}"
        return None

    def _is_on_disk(self, remote: str) -> bool:
        return not re.match(r"(?!file:)[^/\\]{2,}:", self.git.optional("remote", "get-url", "--", remote) or "")

    def _copies(self, name: str) -> list[str]:
        copies = (f"refs/remotes/{remote}/{name}" for remote in self.remotes)
        return [ref for ref in copies if ref in self.all and not self._is_own_copy(ref)]

    def _is_own_copy(self, ref: str) -> bool:
        """Whether the branch is pushed to this ref: it has the same name, or got a commit that was made here."""
        name = branch_name(ref)
        if ref.startswith("refs/heads/") or name in _LONG_LIVED:
            return name == self.branch and not ref.startswith(_UPSTREAM)
        if name == self.branch:
            return True
        if ref in (target for each, target in self.all.items() if each.endswith("/HEAD")):
            return False
        made_here = {commit for commit, what in self._log(f"refs/heads/{self.branch}") if _MAKES_A_COMMIT.match(what)}
        return any(commit in made_here for commit, what in self._log(ref) if what == "update by push")

    def _made_from(self) -> str | None:
        """Returns the remote or long-lived branch that this one was made from. `git push -u` ends its tracking."""
        made_at, what = (self._log(f"refs/heads/{self.branch}") or [("", "")])[-1]
        start = what.removeprefix("branch: Created from ")
        if start == "HEAD":
            moves = (what.split(" ") for commit, what in self._log("HEAD") if commit == made_at)
            start = next((words[3] for words in reversed(list(moves)) if words[4:] == ["to", self.branch]), "")
        # The remote's copy comes first: work that was begun on a local main is still this branch's.
        refs = [*self._copies(start), f"refs/heads/{start}"] if start in _LONG_LIVED else []
        refs.append(f"refs/remotes/{start.removeprefix('refs/remotes/')}")
        return next((ref for ref in refs if ref in self.all and not self._is_own_copy(ref)), None)

    def _log(self, ref: str) -> list[tuple[str, str]]:
        """Returns each commit that the ref has been at and how it came there, newest first."""
        lines = (self.git.optional("log", "--walk-reflogs", "--format=%H %gs", ref, "--") or "").split("\n")
        return [(commit, what) for commit, _, what in (line.partition(" ") for line in lines) if commit]
