"""GitLab's merge requests, behind the forge interface. A write is resent only if it was refused with 429."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any
from urllib.parse import quote

import gitlab
import requests

from clawsweep import __version__
from clawsweep.forge.base import Comment, ForgeError, InlineComment, Pull, diff_lines
from clawsweep.forge.markers import marker, marker_name
from clawsweep.output.escape import code_span
from clawsweep.output.github_markdown import suggestion_block

Json = dict[str, Any]
_QUICK_ACTION = re.compile(r"^[ \t]*(?=/[A-Za-z])", re.MULTILINE)  # GitLab runs a line such as `/merge` as a command
_HINTS = {
    401: "Check GITLAB_TOKEN.",
    403: "GITLAB_TOKEN needs the `api` scope and the Developer role.",
    404: "Check the project, and that GITLAB_TOKEN can see it.",
}


class GitLabPulls:
    """The merge requests of one project, which is named by its id or its path."""

    def __init__(self, server: str, project: str, token: str | None) -> None:
        # Neither a redirect nor the link to a next page may take the token to another host.
        self._client = gitlab.Gitlab(
            server, oauth_token=token, timeout=60, keep_base_url=True, user_agent=f"clawsweep/{__version__}"
        )
        self._client.session.max_redirects = 0
        self._path = f"/projects/{quote(project, safe='')}/merge_requests"
        self._diff_refs: Json = {}
        self._diffs: dict[str, Json] = {}

    def pull(self, number: int) -> Pull:
        request = self._call(self._client.http_get, f"{number}")
        self._diff_refs = request.get("diff_refs") or {}
        state = request["state"] if request["state"] in ("closed", "merged") else "open"
        about = request["target_branch"], request.get("title") or "", request.get("description") or "", state
        return Pull("gitlab", number, request["sha"], self._diff_refs.get("base_sha"), *about)

    def patches(self, number: int) -> dict[str, str]:
        self._diffs = {file["new_path"]: file for file in self._list(f"{number}/diffs")}
        return {path: file["diff"] for path, file in self._diffs.items()}

    def comments(self, number: int) -> list[Comment]:
        found = []
        for discussion in self._list(f"{number}/discussions"):
            note = discussion["notes"][0]
            if note["author"]["id"] == self._user_id:
                position = note.get("position") or {}
                lines = range(line, line + 1) if (line := position.get("new_line")) else range(0)
                thread = discussion["id"] if note.get("resolvable") else None
                found.append(Comment(note["body"], position.get("new_path"), lines, note["id"], thread))
        return found

    def put_summary(self, number: int, name: str, body: str) -> None:
        text = _inert(f"{marker(name)}\n{body.strip()}")
        earlier = next((each for each in self.comments(number) if marker_name({"body": each.body}) == name), None)
        if earlier is None:
            self._call(self._client.http_post, f"{number}/notes", post_data={"body": text})
        elif earlier.body != text:
            self._call(self._client.http_put, f"{number}/notes/{earlier.id}", post_data={"body": text})

    def submit(self, pull: Pull, inline: Sequence[InlineComment], body: str | None) -> bool:
        for comment in inline:
            self._start_thread(pull.number, comment)
        if body:
            self._call(self._client.http_post, f"{pull.number}/notes", post_data={"body": _inert(body)})
        return True

    def edit(self, number: int, comment: Comment, body: str) -> None:
        path = f"{number}/discussions/{comment.thread}/notes/{comment.id}"
        self._call(self._client.http_put, path, post_data={"body": _inert(body)})

    def set_resolved(self, number: int, comment: Comment, resolved: bool) -> bool:
        path = f"{number}/discussions/{comment.thread}"
        if self._call(self._client.http_get, path)["notes"][0].get("resolved") == resolved:
            return False
        self._call(self._client.http_put, path, post_data={"resolved": resolved})
        return True

    def _start_thread(self, number: int, comment: InlineComment) -> None:
        """Posts a thread on the comment's last line, or on the overview page if GitLab refuses that place."""
        file, line, path = self._diffs[comment.path], comment.lines[-1], f"{number}/discussions"
        old_line = next(old for _, new, old in diff_lines(file["diff"]) if new == line)
        position = {"position_type": "text", "old_path": file["old_path"], "new_path": comment.path, "new_line": line}
        position |= self._diff_refs | ({"old_line": old_line} if old_line else {})
        suggestion = suggestion_block(comment.replacement, f":-{len(comment.lines) - 1}+0")
        body = _inert(comment.body) + (suggestion if _inert(suggestion) == suggestion else "")
        try:
            self._call(self._client.http_post, path, post_data={"body": body, "position": position})
        except ForgeError as error:
            if not error.is_refusal(400, 422):
                raise
            place = code_span(f"{comment.path}:{comment.lines[0]}")
            self._call(self._client.http_post, path, post_data={"body": f"{_inert(comment.body)}\n\n{place}"})

    @cached_property
    def _user_id(self) -> int:
        return int(self._call(self._client.http_get, "/user")["id"])

    def _list(self, path: str) -> list[Json]:
        return list(self._call(self._client.http_list, path, get_all=True, per_page=100))

    def _call(self, method: Callable[..., Any], path: str, **options: Any) -> Any:
        """Makes one request. A path that does not start with `/` is below the project's merge requests."""
        path = path if path.startswith("/") else f"{self._path}/{path}"
        if method in (self._client.http_get, self._client.http_list):
            options |= {"retry_transient_errors": True, "max_retries": 4}
        try:
            answer = method(path, **options)
        except gitlab.GitlabError as error:
            status = error.response_code or 0
            hint = _HINTS.get(status, "Run it again later to go on from here.")
            raise ForgeError(f"GitLab refused {path}: {str(error)[:300]}", status, hint, "gitlab") from error
        except requests.RequestException as error:
            message = f"{self._client.url} did not answer {path}: {type(error).__name__}"
            raise ForgeError(message, 0, "Check the server's address and the project's name.", "gitlab") from error
        if not isinstance(answer, dict | list):
            raise ForgeError(f"the answer of {self._client.url} is not JSON", 0, "Check the address.", "gitlab")
        return answer


def _inert(text: str) -> str:
    """Returns the text with a zero-width space before anything that could be a quick action."""
    return _QUICK_ACTION.sub(lambda found: f"{found[0]}\u200b", text)
