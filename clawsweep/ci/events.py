"""What started this job, as told by GitHub Actions, GitLab CI or pre-commit, and so which commits to review."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.repo.base import merge_base
from clawsweep.repo.change import ChangeChoice
from clawsweep.repo.git import Git


@dataclass(frozen=True)
class Event:
    """One that names no commits, such as a schedule, or a run by hand."""

    keyless: bool = False  # from a fork, whose jobs get no secrets

    def change(self, git: Git) -> ChangeChoice | None:
        """None where every file is new."""
        return ChangeChoice()


class FirstPush(Event):
    """One that holds the root commit."""

    def change(self, git: Git) -> None:
        return None


@dataclass(frozen=True, kw_only=True)
class Range(Event):
    """The checkout, since a known commit."""

    base: str

    def change(self, git: Git) -> ChangeChoice:
        return ChangeChoice(self.base)


@dataclass(frozen=True, kw_only=True)
class PullRequest(Event):
    number: int
    base: str
    head: str

    def change(self, git: Git) -> ChangeChoice:
        # The header of a commit names its parents even in a clone of depth 1.
        header = (git.optional("cat-file", "commit", "HEAD") or "").partition("\n\n")[0]
        parents = re.findall(r"^parent (\w+)$", header, re.MULTILINE)
        if parents[1:] == [self.head]:
            return ChangeChoice(parents[0])  # the test merge, which may stand on a newer base than the event names
        self.fetch_head(git)  # the checkout may be another commit: under `pull_request_target` it is the base branch
        return ChangeChoice(self.base, until=self.head)

    def fetch_head(self, git: Git) -> None:
        if not git.commit(self.head):
            merge_base(git, self.head, "HEAD")


@dataclass(frozen=True, kw_only=True)
class Push(Event):
    before: str | None  # None for a new branch
    after: str | None = None  # if not the checkout
    branch: str | None = None
    default_branch: str | None = None

    def change(self, git: Git) -> ChangeChoice | None:
        if self.branch and self.branch == self.default_branch:
            return ChangeChoice(self.before) if self.before else None
        if self._only_adds(git):
            return ChangeChoice(self.before, self.after)
        # After a rebase, the commits since the old tip would include the default branch's.
        return ChangeChoice(self.default_branch and f"refs/remotes/origin/{self.default_branch}", self.after)

    def _only_adds(self, git: Git) -> bool:
        try:
            return bool(self.before and merge_base(git, self.before, self.after or "HEAD") == git.commit(self.before))
        except ClawsweepError:
            return False  # a force push can leave the old tip on no server


def on_github() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def in_hook() -> bool:
    return "PRE_COMMIT_REMOTE_NAME" in os.environ


def read_event() -> Event:
    env = os.environ
    if in_hook():
        if "PRE_COMMIT_FROM_REF" in env:
            return Push(before=env["PRE_COMMIT_FROM_REF"], after=env.get("PRE_COMMIT_TO_REF"))
        return FirstPush()
    if on_github() and (path := env.get("GITHUB_EVENT_PATH")):
        try:
            return _github_event(env.get("GITHUB_EVENT_NAME", ""), json.loads(Path(path).read_bytes()))
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            message = f"cannot read the event in {path}: {type(error).__name__}: {error}"
            raise ClawsweepError(message, Exit.USAGE, "Check GITHUB_EVENT_PATH.") from error
    return _gitlab_event() if env.get("GITLAB_CI") else Event()


def _github_event(name: str, payload: dict[str, Any]) -> Event:
    if pull := payload.get("pull_request"):
        head, base = pull["head"], pull["base"]
        fork = (head["repo"] or {}).get("full_name") != base["repo"]["full_name"]
        keyless = (fork and name != "pull_request_target") or os.environ.get("GITHUB_ACTOR") == "dependabot[bot]"
        return PullRequest(keyless, number=int(pull["number"]), base=_sha(base["sha"]), head=_sha(head["sha"]))
    if name == "merge_group":
        return Range(base=_sha(payload["merge_group"]["base_sha"]))
    if name == "push" and not payload.get("deleted"):
        branch = payload["ref"].removeprefix("refs/heads/")
        before = _earlier_tip(payload["before"]) if branch != payload["ref"] else None
        return Push(before=before, branch=branch, default_branch=payload["repository"]["default_branch"])
    return Event()


def _gitlab_event() -> Event:
    get = os.environ.get
    if get("CI_MERGE_REQUEST_IID"):
        # Only a pipeline on a merged result has the first, and there the second is too old.
        base = get("CI_MERGE_REQUEST_TARGET_BRANCH_SHA") or get("CI_MERGE_REQUEST_DIFF_BASE_SHA")
        fork = get("CI_MERGE_REQUEST_SOURCE_PROJECT_ID") != get("CI_MERGE_REQUEST_PROJECT_ID")
        target = f"refs/remotes/origin/{get('CI_MERGE_REQUEST_TARGET_BRANCH_NAME')}"
        return Range(fork, base=_sha(base) if base else target)
    if get("CI_PIPELINE_SOURCE") == "push":
        before = _earlier_tip(get("CI_COMMIT_BEFORE_SHA") or "0")
        return Push(before=before, branch=get("CI_COMMIT_BRANCH"), default_branch=get("CI_DEFAULT_BRANCH"))
    return Event()


def _earlier_tip(sha: str) -> str | None:
    return _sha(sha) if sha.strip("0") else None


def _sha(text: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", text):
        raise ClawsweepError(f"the CI system names a commit that is no commit id: {text}", Exit.USAGE)
    return text
