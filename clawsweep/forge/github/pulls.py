"""GitHub's pull requests, behind the forge interface."""

from collections.abc import Sequence

from clawsweep.forge.base import Comment, InlineComment, Pull
from clawsweep.forge.github.client import GitHub, GitHubError, Json
from clawsweep.forge.github.comments import is_own, post_or_edit
from clawsweep.forge.markers import marker, marker_name
from clawsweep.output.github_markdown import suggestion_block
from clawsweep.text import digest, plural

# Only GraphQL knows of threads.
_THREADS = """query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { id isResolved comments(first: 1) { nodes { id } } }
    }
  } }
}"""
_SET_RESOLVED = "mutation($id: ID!) {{ {}ReviewThread(input: {{threadId: $id}}) {{ thread {{ id }} }} }}"


class GitHubPulls:
    def __init__(self, github: GitHub) -> None:
        self._github = github
        self._threads: dict[int, dict[str, Json]] = {}

    def pull(self, number: int) -> Pull:
        return Pull.from_github(self._github.get(f"pulls/{number}"))

    def patches(self, number: int) -> dict[str, str]:
        return {file["filename"]: file.get("patch") or "" for file in self._github.pages(f"pulls/{number}/files")}

    def comments(self, number: int) -> list[Comment]:
        found = [Comment(review["body"] or "") for review in self._own(f"pulls/{number}/reviews")]
        for entry in self._own(f"pulls/{number}/comments"):
            last = entry.get("line")
            lines = range(entry.get("start_line") or last, last + 1) if last else range(0)
            found.append(Comment(entry["body"], entry["path"], lines, entry["id"], entry["node_id"]))
        return found

    def put_summary(self, number: int, name: str, body: str) -> None:
        post_or_edit(self._github, number, name, body)

    def submit(self, pull: Pull, inline: Sequence[InlineComment], body: str | None) -> bool:
        # A review needs a body, and a marker of its own lets a retry look for it.
        name = f"review:{digest(*(comment.body for comment in inline))[:8]}"
        body = body or f"{marker(name)}\nclawsweep has {plural(len(inline), 'new finding')}."
        review = {"event": "COMMENT", "commit_id": pull.head, "body": body, "comments": list(map(_anchored, inline))}
        path = f"pulls/{pull.number}/reviews"

        def already() -> Json | None:
            return next((each for each in self._own(path) if marker_name(each) == marker_name(review)), None)

        try:
            self._github.post(path, review, already=already)
        except GitHubError as error:
            if inline and error.is_refusal(422):
                return False  # one place that GitHub refuses loses the whole review, and it does not say which
            raise
        return True

    def edit(self, number: int, comment: Comment, body: str) -> None:
        self._github.patch(f"pulls/comments/{comment.id}", {"body": body})

    def set_resolved(self, number: int, comment: Comment, resolved: bool) -> bool:
        if number not in self._threads:
            self._threads[number] = self._read_threads(number)
        thread = self._threads[number].get(comment.thread or "")
        if thread is None or thread["isResolved"] == resolved:
            return False
        try:
            self._github.graphql(_SET_RESOLVED.format("resolve" if resolved else "unresolve"), id=thread["id"])
        except GitHubError as error:
            if error.is_refusal(403):
                error.hint = "GitHub asks for the permission `contents: write`."
            raise
        return True

    def _read_threads(self, number: int) -> dict[str, Json]:
        """Returns the threads by the node id of their first comment."""
        owner, name = self._github.repo.split("/")
        threads: dict[str, Json] = {}
        after = None
        while True:
            answer = self._github.graphql(_THREADS, owner=owner, name=name, number=number, after=after)
            page = answer["repository"]["pullRequest"]["reviewThreads"]
            threads |= {first["id"]: thread for thread in page["nodes"] for first in thread["comments"]["nodes"]}
            if not page["pageInfo"]["hasNextPage"]:
                return threads
            after = page["pageInfo"]["endCursor"]

    def _own(self, path: str) -> list[Json]:
        return [entry for entry in self._github.pages(path) if is_own(self._github, entry)]


def _anchored(comment: InlineComment) -> Json:
    lines = comment.lines
    start = {"start_line": lines[0], "start_side": "RIGHT"} if len(lines) > 1 else {}
    body = comment.body + suggestion_block(comment.replacement)
    return {"path": comment.path, "line": lines[-1], "side": "RIGHT", **start, "body": body}
