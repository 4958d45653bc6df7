"""The event that started a job, as the CI system or a git hook tells it, and the change that it means."""

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clawsweep.changes.find import pull_choice
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.forge.base import ForgeError, Pull
from clawsweep.forge.hosts import TOKEN_HINTS, Address, open_forge
from clawsweep.repo.base import branch_name, find_base
from clawsweep.repo.change import ROOT, ChangeChoice, compare
from clawsweep.repo.git import Git
from clawsweep.repo.history import COMMIT_ID, fetch_objects, main_remote, merge_base, obtain, parents

# The target branch of a pull request on GitLab (for a mirror), Jenkins, Azure, Bitbucket, Buildkite and Woodpecker.
_TARGETS = (
    "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME",
    "CHANGE_TARGET",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
    "CI_COMMIT_TARGET_BRANCH",
)


@dataclass(frozen=True, kw_only=True)
class Event:
    """A run by hand, outside CI. It means the commits of the current branch."""

    keyless: bool = False  # from a fork, whose jobs get no secrets

    def change(self, git: Git, *, gated: bool) -> ChangeChoice | None:
        """Returns the change to review; None where every file is new."""
        return ChangeChoice()


@dataclass(frozen=True, kw_only=True)
class OtherEvent(Event):
    """An event that names no change, such as a schedule. It means the commits that the default branch lacks."""

    name: str
    default_branch: str | None = None
    head: str | None = None  # if not the checkout

    def change(self, git: Git, *, gated: bool) -> ChangeChoice:
        choice = ChangeChoice(until=self.head and obtain(git, self.head), base=_on_origin(git, self.default_branch))
        if gated and not compare(git, choice).entries:
            hint = "Name it with --pr, --range, --commit or --since, or review everything with --all."
            raise ClawsweepError(f"cannot tell which change this {self.name} job is for", Exit.USAGE, hint)
        return choice


@dataclass(frozen=True, kw_only=True)
class Merge(Event):
    """The checkout is on its way into a known base, as in a merge queue."""

    base: str

    def change(self, git: Git, *, gated: bool) -> ChangeChoice:
        return ChangeChoice(base=self.base if COMMIT_ID.fullmatch(self.base) else _on_origin(git, self.base))


@dataclass(frozen=True, kw_only=True)
class PullRequest(Event):
    pull: Pull
    merged_on: str | None = None  # the commit that the checkout is to be compared with, where the CI system says so

    def change(self, git: Git, *, gated: bool) -> ChangeChoice:
        pull, (first, *others) = self.pull, parents(git, "HEAD") or [""]
        # A test merge may stand on a newer base than the event names.
        if base := self.merged_on or (first if others == [pull.head] else None):
            subject = pull.target and f"commits of {pull.name} since {pull.target}"
            return ChangeChoice(base=base, subject=subject, base_name=pull.target, description=pull.description)
        return pull_choice(git, pull)  # the checkout may be any commit: after a comment it is the default branch


@dataclass(frozen=True, kw_only=True)
class Push(Event):
    before: str | None  # None for a new branch
    after: str | None = None  # if not the checkout
    branch: str | None = None
    default_branch: str | None = None

    def change(self, git: Git, *, gated: bool) -> ChangeChoice | None:
        after = self.after and obtain(git, self.after)
        if self.branch and self.branch == self.default_branch:
            return ChangeChoice(self.before, after, base=self.before) if self.before else None
        # After a rebase, the commits since the old tip would include the default branch's.
        since = self.before if _only_adds(git, self.before, after or "HEAD") else None
        return ChangeChoice(since, after, base=_on_origin(git, self.default_branch), branch=self.branch)


@dataclass(frozen=True, kw_only=True)
class LocalPush(Event):
    """A push that is about to leave this clone. Its commits need not be checked out."""

    before: str | None  # what the remote has; None for a new branch
    after: str
    branch: str | None = None  # the local one

    def change(self, git: Git, *, gated: bool) -> ChangeChoice:
        after = obtain(git, self.after)
        choice = ChangeChoice(self.before, after, branch=self.branch)
        if self.before and git.is_ancestor(self.before, after):
            with suppress(ClawsweepError):
                base = find_base(git, self.branch, after)
                if base and base.startswith("refs/remotes/"):
                    return choice._replace(base=base)
            return choice
        new = git.text("rev-list", "--first-parent", after, "--not", "--remotes", "--").split()
        return choice._replace(since=next(iter(parents(git, new[-1])), ROOT) if new else after)


def on_github() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def read_event(*, look_up: bool = True) -> Event:
    """Returns the event that the environment describes. `look_up` allows asking GitHub about a pull request."""
    get = os.environ.get
    if get("PRE_COMMIT_REMOTE_NAME") is not None:
        local = get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
        return _local_push(local, get("PRE_COMMIT_TO_REF") or local, get("PRE_COMMIT_FROM_REF"))
    if on_github() and (path := get("GITHUB_EVENT_PATH")):
        try:
            return _github_event(get("GITHUB_EVENT_NAME", ""), json.loads(Path(path).read_bytes()), look_up)
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            message = f"cannot read the event in {path}: {type(error).__name__}: {error}"
            raise ClawsweepError(message, Exit.USAGE, "Check GITHUB_EVENT_PATH.") from error
    if get("GITLAB_CI") and get("CI_MERGE_REQUEST_IID"):
        return _merge_request()
    if target := next(filter(None, map(get, _TARGETS)), None):
        return Merge(base=target.removeprefix("refs/heads/"))
    if get("GITLAB_CI"):
        source, before = get("CI_PIPELINE_SOURCE") or "CI", _tip(get("CI_COMMIT_BEFORE_SHA", ""))
        default = get("CI_DEFAULT_BRANCH")
        if source == "push" or (before and source == "parent_pipeline"):
            after = _tip(get("CI_COMMIT_SHA", ""))
            return Push(before=before, after=after, branch=get("CI_COMMIT_BRANCH"), default_branch=default)
        return OtherEvent(name=source, default_branch=default)
    in_ci = get("CI", "").lower() in ("true", "1", "woodpecker") or on_github() or get("JENKINS_URL") or get("TF_BUILD")
    return OtherEvent(name="CI") if in_ci else Event()


def read_pushes(lines: str) -> list[Event]:
    """Returns the pushes that git lists for a pre-push hook. A deleted ref, or a commit named twice, adds none."""
    pushes: dict[tuple[str, str], Event] = {}
    for line in filter(None, lines.splitlines()):
        if not (row := re.fullmatch(r"(.+) ([0-9a-f]{40,}) \S+ ([0-9a-f]{40,})", line)):
            raise ClawsweepError("--pre-push did not get the lines that git gives a pre-push hook", Exit.USAGE)
        if after := _tip(row[2]):
            pushes.setdefault((after, row[3]), _local_push(row[1], after, _tip(row[3])))
    return list(pushes.values())


def _local_push(local_ref: str, after: str, before: str | None) -> LocalPush:
    branch = branch_name(local_ref) if local_ref.startswith("refs/heads/") else None
    return LocalPush(before=before, after=after, branch=branch)


def _github_event(name: str, payload: dict[str, Any], look_up: bool) -> Event:
    default = (payload.get("repository") or {}).get("default_branch")
    if pull := payload.get("pull_request"):
        fork = (pull["head"]["repo"] or {}).get("full_name") != pull["base"]["repo"]["full_name"]
        keyless = (fork and name != "pull_request_target") or os.environ.get("GITHUB_ACTOR") == "dependabot[bot]"
        return PullRequest(keyless=keyless, pull=Pull.from_github(pull))
    if look_up and "pull_request" in payload.get("issue", ()):
        return PullRequest(pull=_look_up(int(payload["issue"]["number"])))
    if name == "merge_group":
        return Merge(base=_sha(payload["merge_group"]["base_sha"]))
    if name == "push":
        if payload.get("deleted"):
            return Event()  # the checkout is the default branch, and nothing was pushed
        branch = payload["ref"].removeprefix("refs/heads/")
        if branch == payload["ref"]:  # a tag
            return Push(before=None, default_branch=default)
        before, after = _tip(payload["before"]), _tip(payload.get("after", ""))
        return Push(before=before, after=after, branch=branch, default_branch=default)
    # These run on the default branch, on behalf of another commit.
    run = payload.get("workflow_run") or payload.get("check_suite") or payload.get("check_run", {}).get("check_suite")
    if not run:
        return OtherEvent(name=name, default_branch=default)
    head = _sha(run["head_sha"])
    # A run on the default branch lists the pull requests that others have opened from it into their forks.
    own = [each for each in run.get("pull_requests") or [] if each["head"]["sha"] == head]
    if own and run.get("head_branch") != default:
        return PullRequest(pull=Pull.from_github(own[0]))
    return OtherEvent(name=name, default_branch=default, head=head)


def _merge_request() -> PullRequest:
    get = os.environ.get
    fork = get("CI_MERGE_REQUEST_SOURCE_PROJECT_ID") != get("CI_MERGE_REQUEST_PROJECT_ID")
    if not (number := get("CI_MERGE_REQUEST_IID", "")).isdecimal():
        raise ClawsweepError(f"CI_MERGE_REQUEST_IID is no number: {number}", Exit.USAGE)
    # Only a pipeline on a merged result names the tips of both branches, and there the diff's base is too old.
    head = get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or get("CI_COMMIT_SHA") or "HEAD"
    merged_on, base = get("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"), get("CI_MERGE_REQUEST_DIFF_BASE_SHA")
    about = get("CI_MERGE_REQUEST_TITLE", ""), get("CI_MERGE_REQUEST_DESCRIPTION", "")
    pull = Pull("gitlab", int(number), head, base and _sha(base), get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"), *about)
    # A fork's pipeline has the fork for its remote, whose branches are not the target.
    known = merged_on or (base if fork else None)
    return PullRequest(keyless=fork, pull=pull, merged_on=known and _sha(known))


def _look_up(number: int) -> Pull:
    """Returns the pull request of an event that names only its number."""
    forge = open_forge("github", Address())
    assert forge  # on GitHub Actions the server is known
    try:
        return forge.pull(number)
    except ForgeError as error:
        error.hint = f"The event names only the number of its pull request. {TOKEN_HINTS['github']}"
        raise


def _on_origin(git: Git, branch: str | None) -> str | None:
    """Fetches a branch of the server and returns its ref. A runner that keeps its clone has an old copy of it."""
    if not (branch and (remote := main_remote(git))):
        return branch
    fetch_objects(git, remote, f"+refs/heads/{branch}:refs/remotes/{remote}/{branch}")
    return f"refs/remotes/{remote}/{branch}"


def _only_adds(git: Git, before: str | None, after: str) -> bool:
    try:
        return bool(before and merge_base(git, before, after) == git.commit(before))
    except ClawsweepError:
        return False  # a force push can leave the old tip on no server


def _tip(sha: str) -> str | None:
    """Returns the commit id; None for the zeros that stand for a ref that does not exist."""
    return _sha(sha) if sha.strip("0") else None


def _sha(text: str) -> str:
    if not COMMIT_ID.fullmatch(text):
        raise ClawsweepError(f"the CI system names a commit that is no commit id: {text}", Exit.USAGE)
    return text
