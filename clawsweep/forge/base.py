"""What clawsweep needs from a forge. A GitLab merge request is called a pull request here too."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple, Protocol

from clawsweep.errors import ClawsweepError, Exit

Kind = Literal["github", "gitlab"]
NOUNS: dict[Kind, str] = {"github": "pull request", "gitlab": "merge request"}
HEAD_REFS: dict[Kind, str] = {"github": "refs/pull/{}/head", "gitlab": "refs/merge-requests/{}/head"}
_HUNK_HEADER = re.compile(r"@@ -(\d+)\S* \+(\d+)")


class ForgeError(ClawsweepError):
    """A request that the forge refused or did not answer. `http_status` is 0 where no answer came."""

    def __init__(self, message: str, http_status: int = 0, hint: str = "", code: str = "") -> None:
        super().__init__(message, Exit.LOCKED_OR_GITHUB, hint, code)
        self.http_status = http_status

    def is_refusal(self, *statuses: int) -> bool:
        """Whether the forge refused the request with one of these statuses."""
        return self.http_status in statuses


class Pull(NamedTuple):
    kind: Kind
    number: int
    head: str  # its newest commit
    base: str | None = None  # a commit of the target branch, which may be out of date
    target: str | None = None  # the branch that it would be merged into
    title: str = ""
    body: str = ""
    state: str = "open"  # or "closed" or "merged"

    @classmethod
    def from_github(cls, pull: dict[str, Any]) -> "Pull":
        """Reads a pull request as GitHub's API and its events give it."""
        state = "merged" if pull.get("merged") else pull.get("state", "open")
        about = pull["base"].get("ref"), pull.get("title") or "", pull.get("body") or "", state
        return cls("github", int(pull["number"]), pull["head"]["sha"], pull["base"]["sha"], *about)

    @property
    def name(self) -> str:
        return f"{NOUNS[self.kind]} {self.number}"

    @property
    def description(self) -> str:
        return f"{self.title}\n\n{self.body}".strip()


class Comment(NamedTuple):
    """A comment of ours on a pull request."""

    body: str
    path: str | None = None
    lines: range = range(0)  # where it is now: the forge moves it with the code
    id: int = 0
    thread: str | None = None  # None where it cannot be resolved


class InlineComment(NamedTuple):
    """A comment to post on lines of the diff."""

    body: str
    path: str
    lines: range
    replacement: str | None = None  # new text for exactly these lines, to offer as a suggested change


class Forge(Protocol):
    def pull(self, number: int) -> Pull:
        """Returns the pull request as it is now."""

    def patches(self, number: int) -> dict[str, str]:
        """Returns the forge's own diff of each changed file."""

    def comments(self, number: int) -> list[Comment]:
        """Returns our own comments."""

    def put_summary(self, number: int, name: str, body: str) -> None:
        """Posts the comment with this marker name, or edits the one that is there."""

    def submit(self, pull: Pull, inline: Sequence[InlineComment], body: str | None) -> bool:
        """Posts comments on lines, and one on the whole. Returns False, with none posted, if a place is refused."""

    def edit(self, number: int, comment: Comment, body: str) -> None:
        """Replaces the text of a comment that opens a thread."""

    def set_resolved(self, number: int, comment: Comment, resolved: bool) -> bool:
        """Resolves or reopens the comment's thread. Returns False where it was in that state already."""


def diff_lines(patch: str) -> Iterator[tuple[int, int, int | None]]:
    """Yields the hunk, the number and the old number of each line on a patch's new side. An added line has none."""
    hunk = old = new = 0
    for row in patch.split("\n"):
        if header := _HUNK_HEADER.match(row):
            hunk, old, new = hunk + 1, int(header[1]), int(header[2])
        elif hunk and row.startswith((" ", "+", "-")):
            if row[0] != "-":
                yield hunk, new, old if row[0] == " " else None
            old, new = old + (row[0] != "+"), new + (row[0] != "-")
