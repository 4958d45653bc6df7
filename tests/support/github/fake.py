"""The repository's state, held as the JSON that GitHub sends. Tests may read and change it directly."""

import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from itertools import count

from tests.support.github import shapes
from tests.support.github.server import Refusal, Server
from tests.support.github.shapes import SITE, entity, links, urls, user
from tests.support.github.threads import review_threads


def ago(days=0, **more):
    return (datetime.now(UTC) - timedelta(days=days, **more)).strftime("%Y-%m-%dT%H:%M:%SZ")


class FakeGitHub(Server):
    def __init__(self, **settings):
        super().__init__(**settings)
        self.login = "github-actions[bot]"  # who the token is; a name without [bot] makes it a personal token
        self.default_branch = "main"
        self.release = None
        self.issues = {}  # pull requests too, as on GitHub
        self.pulls = {}  # only what a pull request adds to its issue
        self.labels = {}
        self.permissions = {}  # by login; anyone else may only read
        self.discord = []
        self.comments, self.events = defaultdict(list), defaultdict(list)
        self.files, self.commits = defaultdict(list), defaultdict(list)
        self.reviews, self.review_comments = defaultdict(list), defaultdict(list)
        self.resolved, self.may_resolve = set(), True  # of review threads
        self.remote = None  # a bare repository, as a Project; the heads of pull requests follow its branches
        self.checks, self.statuses = defaultdict(dict), defaultdict(dict)  # by commit, then by name
        self.ids = count(1000)

    @property
    def environment(self):
        return {
            "GITHUB_API_URL": self.url,
            "GITHUB_SERVER_URL": SITE,
            "GITHUB_TOKEN": self.token,
            "CLAWSWEEPER_REPO": self.repo,
        }

    def _dispatch(self, request):
        if request.path == "/graphql":  # not a route, since the fake of `gh` has that one
            return 200, {}, review_threads(self, request)
        return super()._dispatch(request)

    def issue(self, number):
        if number not in self.issues:
            raise Refusal(404, "Not Found")
        return self.issues[number]

    def pull(self, number):
        if number not in self.pulls:
            raise Refusal(404, "Not Found")
        head = self.pulls[number]["head"]
        head["sha"] = self.tip(head["ref"]) or head["sha"]
        return {key: value for key, value in self.issues[number].items() if key != "pull_request"} | self.pulls[number]

    def tip(self, branch):
        return self.remote and self.remote.git("for-each-ref", "--format=%(objectname)", f"refs/heads/{branch}")

    def label_names(self, number):
        return [label["name"] for label in self.issues[number]["labels"]]

    def bodies(self, number):
        return [comment["body"] for comment in self.comments[number]]

    def add_issue(self, title="A problem", body="", *, author="visitor", association="NONE", labels=(), days=0, **more):
        """Returns its number. `days` is its age; other keywords replace fields."""
        number = more.get("number") or next(reversed(self.issues), 0) + 1
        self.issues[number] = {
            **entity(number),
            **urls("comments events labels"),
            **dict.fromkeys(["assignee", "milestone", "closed_at", "state_reason"]),
            **dict.fromkeys(["created_at", "updated_at"], ago(days)),
            "number": number,
            "html_url": f"{SITE}/{self.repo}/issues/{number}",
            "repository_url": f"{SITE}/repos/{self.repo}",
            "title": title,
            "body": body or None,
            "user": user(author),
            "author_association": association,
            "labels": [shapes.label(name) for name in labels],
            "assignees": [],
            "state": "open",
            "locked": False,
            "comments": 0,
        } | more
        self._note_references(number, body)
        return number

    def add_pull(self, title="A change", body="", *, head="topic", sha="1" * 40, base=None, files=None, **more):
        """`files` maps paths to patches. Other keywords are those of `add_issue`."""
        link = {"url": SITE, "merged_at": None, **urls("html diff patch")}
        number = self.add_issue(title, body, pull_request=link, **{"draft": False} | more)
        self.issues[number]["html_url"] = f"{SITE}/{self.repo}/pull/{number}"
        self.pulls[number] = {
            **urls("commits diff issue patch review_comment review_comments statuses"),
            **links("comments commits statuses html issue review_comments review_comment self"),
            **dict.fromkeys(["merge_commit_sha", "merged_at", "merged_by", "auto_merge", "mergeable"]),
            **dict.fromkeys(["additions", "deletions", "commits", "review_comments"], 0),
            "changed_files": len(files or {}),
            "head": self._branch(head, sha),
            "base": self._branch(base or self.default_branch, "0" * 40),
            "merged": False,
            "mergeable_state": "unknown",
            "maintainer_can_modify": False,
        }
        self.files[number] = [shapes.changed_file(path, patch) for path, patch in (files or {}).items()]
        self.commits[number] = [shapes.commit(sha, title)]
        return number

    def merge(self, number, sha):
        self.set_state(number, "closed")
        self.pulls[number] |= {"merged": True, "merged_at": ago(), "merge_commit_sha": sha}
        self.issues[number]["pull_request"]["merged_at"] = ago()

    def add_comment(self, number, body, *, author="visitor", association="NONE", days=0):
        comment = self._remark(body, author, association, days) | {"issue_url": f"{SITE}/issues/{number}"}
        self.comments[number].append(comment)
        self.change(number, comments=len(self.comments[number]), updated_at=ago(days))
        self._note_references(number, body)
        return comment

    def add_review(self, number, body="", *, author="owner", association="OWNER", state="COMMENTED", sha=None):
        review = self._remark(body, author, association, 0) | urls("pull_request") | links("html pull_request")
        self.reviews[number].append(review | {"state": state, "commit_id": sha or self.pulls[number]["head"]["sha"]})
        return self.reviews[number][-1]

    def add_review_comment(self, number, body, *, path="a.py", author="visitor", association="NONE", **more):
        comment = self._remark(body, author, association, 0) | urls("pull_request") | links("self html pull_request")
        comment |= dict.fromkeys(["commit_id", "original_commit_id"], self.pulls[number]["head"]["sha"])
        self.review_comments[number].append(
            comment | {"path": path, "diff_hunk": "", "pull_request_review_id": 1} | more
        )
        self.change(number)
        return self.review_comments[number][-1]

    def add_labels(self, number, *names, author="someone"):
        new = [name for name in names if name.lower() not in map(str.lower, self.label_names(number))]
        self.change(number, labels=[*self.issues[number]["labels"], *map(shapes.label, new)])
        for name in new:
            self._note_event(number, "labeled", actor=user(author), label={"name": name, "color": "ededed"})

    def set_state(self, number, state, reason=None):
        if state != self.issue(number)["state"]:
            self._note_event(number, "closed" if state == "closed" else "reopened")
        self.change(number, state=state, state_reason=reason, closed_at=ago() if state == "closed" else None)

    def change(self, number, **fields):
        self.issue(number).update({"updated_at": ago()} | fields)

    def _remark(self, body, author, association, days):
        times = dict.fromkeys(["created_at", "updated_at"], ago(days))
        return {
            **entity(next(self.ids)),
            **times,
            "body": body,
            "user": user(author),
            "author_association": association,
        }

    def _branch(self, name, sha):
        owner = self.repo.partition("/")[0]
        repository = shapes.repository(self.repo, self.default_branch)
        return {"label": f"{owner}:{name}", "ref": name, "sha": sha, "repo": repository, "user": user(owner)}

    def _note_event(self, number, event, **more):
        unset = dict.fromkeys(["commit_id", "commit_url", "performed_via_github_app"])
        details = {"event": event, "actor": user("someone"), "created_at": ago()}
        self.events[number].append(entity(next(self.ids)) | unset | details | more)

    def _note_references(self, source, text):
        for target in map(int, re.findall(r"(?:#|/issues/|/pull/)(\d+)", text)):
            times = dict.fromkeys(["created_at", "updated_at"], ago())
            origin = {"type": "issue", "issue": self.issues[source]}
            self.events[target].append({"event": "cross-referenced", "source": origin, **times})
