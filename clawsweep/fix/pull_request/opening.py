"""Opening a patch's pull request. Each step is recorded, so that a rerun goes on from the one that failed."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

from clawsweep import processes
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.fix.commit import commit_diff, commit_message, contents_at, require_author
from clawsweep.fix.contents import edited, fit_diff
from clawsweep.fix.patch import Rejected
from clawsweep.fix.pull_request.description import commit_title, pull_request_body
from clawsweep.fix.pull_request.destination import Destination, find_destination, remote_and_upstream
from clawsweep.fix.undo import stored_diff
from clawsweep.fix.worktree import exclusive
from clawsweep.progress import Listener, Progress, ignore
from clawsweep.repo.remote import push
from clawsweep.state.findings import Finding
from clawsweep.state.patches import PatchAttempt
from clawsweep.workspace import Workspace

GH_TIMEOUT = "CLAWPATCH_GH_PR_CREATE_TIMEOUT_MS"
_OTHER_FORGE = re.compile(r"(?:\w+://|\w+@)[^/]*\b(?:gitlab|bitbucket|codeberg|dev\.azure)\.")
_URL = re.compile(r"https?://\S+/pull/\d+")


@dataclass(frozen=True)
class _Options:
    base: str | None = None
    branch: str | None = None
    title: str | None = None
    draft: bool = False
    force: bool = False


@dataclass(frozen=True)
class PullRequestResult:
    """A patch's pull request. After a dry run it has no commit or URL yet, and `commands` says what would run."""

    patch: PatchAttempt
    title: str
    body: str
    branch: str
    base: str | None
    commands: list[list[str]]


def open_pr(
    workspace: Workspace,
    patch_id: str,
    *,
    base: str | None = None,
    branch: str | None = None,
    title: str | None = None,
    draft: bool = False,
    force: bool = False,
    dry_run: bool = False,
    progress: Listener = ignore,
) -> PullRequestResult:
    """Commit one patch on a branch of its own, push it, and open its pull request with gh."""
    with nullcontext() if dry_run else exclusive(workspace):
        opening = _Opening(workspace, patch_id, _Options(base, branch, title, draft, force))
        base, commands = opening.commands(offline=False) if dry_run else (opening.open(progress).git.base_branch, [])
    return PullRequestResult(opening.patch, opening.title, opening.body, opening.branch, base, commands)


def can_open(workspace: Workspace, patch_id: str) -> bool:
    """Say whether `open_pr` would accept a patch, going by the last fetch."""
    try:
        _Opening(workspace, patch_id, _Options()).commands(offline=True)
    except ClawsweepError:
        return False
    return True


class _Opening:
    def __init__(self, workspace: Workspace, patch_id: str, options: _Options) -> None:
        self.workspace, self.options = workspace, options
        self.git = workspace.require_git("open-pr")
        self.patch = patch = workspace.store.find(PatchAttempt, patch_id)
        findings = [finding for name in patch.finding_ids if (finding := workspace.store.get(Finding, name))]
        self.title = commit_title(findings, patch, options.title)
        self.body = pull_request_body(patch, findings)
        committed = patch.git.commit_sha and patch.git.branch_name
        self.branch = options.branch or committed or f"clawpatch/{patch.id}"
        self._resumes = self.branch == committed and options.base in (None, patch.git.base_branch)

    def commands(self, *, offline: bool) -> tuple[str | None, list[list[str]]]:
        """Return the base branch and the commands that `open` would run, or raise what it would raise."""
        self._check_ready()
        if self.patch.git.pr_url:
            return self.patch.git.base_branch, []
        remote, base, start, _ = self._destination(offline=offline)
        commit = [
            ["git", "worktree", "add", "--detach", "WORKTREE", start],
            ["git", "-C", "WORKTREE", "add", "--", *self.patch.files_changed],
            ["git", "-C", "WORKTREE", "commit", "-m", self.title],
            ["git", "branch", self.branch, "COMMIT"],
        ]
        rest = [["git", "push", remote, f"COMMIT:refs/heads/{self.branch}"], self._gh_command(remote, base)]
        return base, rest if self._resumes else commit + rest

    def open(self, progress: Listener) -> PatchAttempt:
        """Commit, push and create the pull request. The caller holds the `exclusive` lock."""
        self._check_ready()
        if self.patch.git.pr_url:
            return self.patch
        destination = self._destination(offline=False)
        if not (commit := self._resumes and self.patch.git.commit_sha):
            progress(Progress("commit"))
            commit = self._commit(destination)
            progress(Progress("committed", {"base": f"{destination.remote}/{destination.base}"}))
        if not self.git.commit(f"refs/heads/{self.branch}"):
            self.git.raw("branch", "--no-track", "--", self.branch, commit)
        progress(Progress("push"))
        push(self.git, destination.remote, commit, self.branch)
        progress(Progress("pushed", {"branch": self.branch}))
        progress(Progress("open"))
        self._note(pr_url=self._create(self._gh_command(destination.remote, destination.base)))
        progress(Progress("opened"))
        return self.patch

    def _check_ready(self) -> None:
        patch = self.patch
        if patch.git.pr_url:
            return
        stored_diff(patch)
        if not patch.is_applied and not self.options.force:
            raise ClawsweepError(f"{patch.id} is {patch.status}", Exit.USAGE, "Pass --force to propose it anyway.")
        if not self.options.force and (failed := next((each for each in patch.test_results if not each.passed), None)):
            hint = "Pass --force to propose it anyway; the pull request will say so."
            raise ClawsweepError(f"`{failed.command}` did not pass with {patch.id}", Exit.VALIDATION, hint)
        if self.branch.startswith(("-", "@")) or self.git.optional("check-ref-format", "--branch", self.branch) is None:
            raise ClawsweepError(f"not a branch name: {self.branch}", Exit.USAGE)
        if not processes.find_program(_gh()):
            raise ClawsweepError(
                f"{_gh()} is not installed", Exit.LOCKED_OR_GITHUB, "Install the GitHub CLI, and sign in."
            )
        remote = remote_and_upstream(self.git)[0]
        if _OTHER_FORGE.match(self.git.remote_url(remote) or ""):
            hint = "Commit the patch with `fix --commit`, and push your branch."
            raise ClawsweepError(f"open-pr needs GitHub, and {remote} is not there", Exit.USAGE, hint)
        require_author(self.git)

    def _destination(self, *, offline: bool) -> Destination:
        if self._resumes and self.patch.git.base_branch:
            return Destination(remote_and_upstream(self.git)[0], self.patch.git.base_branch, "", False)
        destination = find_destination(self.git, self.branch, self.options.base, offline=offline)
        if destination.taken or self.git.commit(f"refs/heads/{self.branch}"):
            hint = "A patch gets a branch of its own: name a new one with --branch."
            raise ClawsweepError(f"the branch {self.branch} already exists", Exit.USAGE, hint)
        with self._must_apply(destination):
            before = contents_at(self.git, destination.start, self.patch.files_changed)
            edited(before, fit_diff(stored_diff(self.patch), before))
        return destination

    @contextmanager
    def _must_apply(self, to: Destination) -> Iterator[None]:
        try:
            yield
        except Rejected as error:
            problem = f"{self.patch.id} does not apply to {to.remote}/{to.base}: {error}"
            raise ClawsweepError(problem, Exit.USAGE, "Push your branch first, or commit the fix to it.") from error

    def _commit(self, to: Destination) -> str:
        patch = self.patch
        message = commit_message(self.title, patch)
        with self._must_apply(to):
            commit = commit_diff(self.workspace, stored_diff(patch), patch.files_changed, to.start, message)
        self._note(commit_sha=commit, branch_name=self.branch, base_branch=to.base)
        return commit

    def _note(self, **facts: str) -> None:
        with self.workspace.store.editing(PatchAttempt, self.patch.id) as self.patch:
            self.patch.git = self.patch.git.model_copy(update=facts)

    def _gh_command(self, remote: str, base: str) -> list[str]:
        # Among several remotes gh would choose one itself, or ask.
        url = self.git.remote_url(remote) if len(self.git.text("remote").split()) > 1 else None
        flags = ["--base", base, "--head", self.branch, "--title", self.title, "--body-file", "-"]
        return [_gh(), "pr", "create", *flags, *["--draft"] * self.options.draft, *(["--repo", url] if url else [])]

    def _create(self, command: list[str]) -> str:
        seconds = processes.timeout_seconds(GH_TIMEOUT, 300_000)
        command = [processes.find_program(command[0]) or command[0], *command[1:]]
        done = processes.run(command, cwd=self.git.root, env=self.git.environment(), timeout=seconds, stdin=self.body)
        exists = done.stderr.partition("already exists")[2]
        if found := _URL.search(exists if done.status else done.stdout):
            return found[0]
        problem = f"timed out; {GH_TIMEOUT} sets the limit" if done.timed_out else f"failed: {done.stderr.strip()}"
        hint = f"The branch {self.branch} is pushed. Run it again to go on from here."
        raise ClawsweepError(f"gh pr create {problem}", Exit.LOCKED_OR_GITHUB, hint)


def _gh() -> str:
    return os.environ.get("CLAWPATCH_GH") or "gh"
