"""A stateful GitLab on loopback, after its API docs on merge requests, notes and discussions.

It shares the GitHub fake's server: the same paging by `Link`, scripted faults and request log.
"""

import re
from itertools import count

import pytest

from tests.support.github.server import Refusal, Server, route

US, MAINTAINER = {"id": 7, "username": "project_5_bot"}, {"id": 1, "username": "root"}


class FakeGitLab(Server):
    """The project acme/widgets, whose id is 5, with merge request 1."""

    def __init__(self):
        super().__init__(token="a-gitlab-token")
        self.request = {"iid": 1, "state": "opened", "title": "A change", "description": None, "target_branch": "main"}
        self.diffs, self.discussions = [], []
        self.quick_actions = []  # the commands that notes have run
        self._ids = count(1000)

    def set_head(self, base, head, patches):
        self.request |= {"sha": head, "diff_refs": {"base_sha": base, "start_sha": base, "head_sha": head}}
        self.diffs = [{"old_path": path, "new_path": path, "diff": patch} for path, patch in patches.items()]

    def add_note(self, body, *, author=US, thread=False, position=None):
        note = {"id": next(self._ids), "author": author, "system": False, "resolvable": thread}
        note |= ({"resolved": False} if thread else {}) | ({"position": position} if position else {})
        self.set_body(note, body)
        self.discussions.append({"id": f"{note['id']:040x}", "individual_note": not thread, "notes": [note]})
        return self.discussions[-1]

    def set_body(self, note, body):
        note["body"] = body
        self.quick_actions += re.findall(r"(?m)^/[a-z_]+", body)

    def notes(self, *, resolvable):
        return [note for each in self.discussions for note in each["notes"] if note["resolvable"] == resolvable]

    def discussion(self, name):
        return next(each for each in self.discussions if each["id"] == name)

    def has_line(self, position):
        """An added line is named by `new_line` alone, and an unchanged one by both numbers."""
        if any(position.get(key) != sha for key, sha in self.request["diff_refs"].items()):
            return False
        paths = position["old_path"], position["new_path"]
        diff = next((each["diff"] for each in self.diffs if (each["old_path"], each["new_path"]) == paths), "")
        lines = []
        for hunk in re.split(r"(?m)^(?=@@)", diff)[1:]:
            old, new = (count(int(start)) for start in re.match(r"@@ -(\d+)\S* \+(\d+)", hunk).groups())
            marks = [row[:1] for row in hunk.split("\n")[1:] if row[:1] in (" ", "+", "-")]
            lines += [(None if mark == "+" else next(old), None if mark == "-" else next(new)) for mark in marks]
        return position["position_type"] == "text" and (position.get("old_line"), position.get("new_line")) in lines


def _endpoint(method, path, status=200):
    def register(handler):
        @route(method, "/api/v4/projects/{project}/merge_requests/{iid}" + path, status, documented=False)
        def checked(fake, request, project, iid, **names):
            _require_token(fake, request)
            if project not in ("5", fake.repo) or iid != "1":
                raise Refusal(404, "404 Not found")
            return handler(fake, request, **names)

    return register


def _require_token(fake, request):
    if request.headers.get("authorization") != f"Bearer {fake.token}":
        raise Refusal(401, "401 Unauthorized")


@route("GET", "/api/v4/user", documented=False)
def _user(fake, request):
    _require_token(fake, request)
    return US


_endpoint("GET", "")(lambda fake, _: fake.request)
_endpoint("GET", "/diffs")(lambda fake, _: fake.diffs)
_endpoint("GET", "/discussions")(lambda fake, _: fake.discussions)
_endpoint("GET", "/discussions/{name}")(lambda fake, _, name: fake.discussion(name))
_endpoint("POST", "/notes", 201)(lambda fake, request: fake.add_note(request.body["body"])["notes"][0])


@_endpoint("POST", "/discussions", 201)
def _start_thread(fake, request):
    position = request.body.get("position")
    if position and not fake.has_line(position):
        raise Refusal(400, '400 Bad request - Note {:line_code=>["must be a valid line code"]}')
    return fake.add_note(request.body["body"], thread=True, position=position)


@_endpoint("PUT", "/discussions/{name}")
def _resolve(fake, request, name):
    fake.discussion(name)["notes"][0]["resolved"] = request.body["resolved"]
    return fake.discussion(name)


def _edit_note(fake, request, note_id, name=None):
    among = [fake.discussion(name)] if name else fake.discussions
    [note] = [note for each in among for note in each["notes"] if note["id"] == note_id]
    if note["author"] != US:
        raise Refusal(403, "403 Forbidden")
    fake.set_body(note, request.body["body"])
    return note


_endpoint("PUT", "/notes/{note_id}")(_edit_note)
_endpoint("PUT", "/discussions/{name}/notes/{note_id}")(_edit_note)


@pytest.fixture
def gitlab(isolated_user, monkeypatch):
    with FakeGitLab() as fake:
        monkeypatch.setenv("GITLAB_HOST", fake.url)
        monkeypatch.setenv("GITLAB_TOKEN", fake.token)
        yield fake
    assert not fake.violations, "\n".join(fake.violations)
    assert not fake.quick_actions
