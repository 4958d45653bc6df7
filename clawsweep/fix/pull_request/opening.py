"""Opening a patch's pull request. Each step is recorded, so that a rerun goes on from the one that failed."""

import os
import re
from contextlib import nullcontext
from dataclasses import dataclass

from clawsweep import processes
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.fix.commit import commit_diff
from clawsweep.fix.patch import Rejected
from clawsweep.fix.pull_request.description import pull_request_body
from clawsweep.fix.pull_request.destination import Destination, find_destination, remote_and_upstream
from clawsweep.fix.undo import stored_diff
from clawsweep.fix.worktree import exclusive
from clawsweep.output import escape
from clawsweep.progress import Listener, ignore
from clawsweep.repo.remote import push
from clawsweep.secrets import mask
from clawsweep.state.findings import Finding
from clawsweep.state.patches import PatchAttempt
from clawsweep.workspace import Workspace

GH_TIMEOUT = "CLAWPATCH_GH_PR_CREATE_TIMEOUT_MS"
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
        base, commands = opening.commands() if dry_run else (opening.open().git.base_branch, [])
    return PullRequestResult(opening.patch, opening.title, opening.body, opening.branch, base, commands)


class _Opening:
    def __init__(self, workspace: Workspace, patch_id: str, options: _Options) -> None:
        self.workspace, self.options = workspace, options
        self.git = workspace.require_git("open-pr")
        self.patch = patch = workspace.store.find(PatchAttempt, patch_id)
        findings = [finding for name in patch.finding_ids if (finding := workspace.store.get(Finding, name))]
        self.title = escape.line(mask(options.title or f"fix: {findings[0].title if findings else patch.id}"))[:120]
        self.body = pull_request_body(patch, findings)
        committed = patch.git.commit_sha and patch.git.branch_name
        self.branch = options.branch or committed or f"clawpatch/{patch.id}"
        self._resumes = self.branch == committed and options.base in (None, patch.git.base_branch)

    def commands(self) -> tuple[str | None, list[list[str]]]:
        """Return the base branch and the commands that `open` would run."""
        self._check_ready()
        if self.patch.git.pr_url:
            return self.patch.git.base_branch, []
        remote, base, start, _ = self._destination(offline=True)
        commit = [
            ["git", "worktree", "add", "--detach", "WORKTREE", start],
            ["git", "-C", "WORKTREE", "add", "--", *self.patch.files_changed],
            ["git", "-C", "WORKTREE", "commit", "-m", self.title],
            ["git", "branch", self.branch, "COMMIT"],
        ]
        rest = [["git", "push", remote, f"COMMIT:refs/heads/{self.branch}"], self._gh_command(remote, base)]
        return base, rest if self._resumes else commit + rest

    def open(self) -> PatchAttempt:
        """Commit, push and create the pull request. The caller holds the `exclusive` lock."""
        self._check_ready()
        if self.patch.git.pr_url:
            return self.patch
        if not processes.find_program(_gh()):
            raise ClawsweepError(
                f"{_gh()} is not installed", Exit.LOCKED_OR_GITHUB, "Install the GitHub CLI, and sign in."
            )
        destination = self._destination(offline=False)
        commit = (self._resumes and self.patch.git.commit_sha) or self._commit(destination)
        if not self.git.commit(f"refs/heads/{self.branch}"):
            self.git.raw("branch", "--no-track", "--", self.branch, commit)
        push(self.git, destination.remote, commit, self.branch)
        self._note(pr_url=self._create(self._gh_command(destination.remote, destination.base)))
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

    def _destination(self, *, offline: bool) -> Destination:
        if self._resumes and self.patch.git.base_branch:
            return Destination(remote_and_upstream(self.git)[0], self.patch.git.base_branch, "", False)
        destination = find_destination(self.git, self.branch, self.options.base, offline=offline)
        if destination.taken or self.git.commit(f"refs/heads/{self.branch}"):
            hint = "A patch gets a branch of its own: name a new one with --branch."
            raise ClawsweepError(f"the branch {self.branch} already exists", Exit.USAGE, hint)
        return destination

    def _commit(self, to: Destination) -> str:
        patch = self.patch
        message = f"{self.title}\n\n{escape.block(patch.plan)}\n"
        try:
            commit = commit_diff(self.workspace, stored_diff(patch), patch.files_changed, to.start, message)
        except Rejected as error:
            hint = "Push your branch first, or commit the fix to it."
            raise ClawsweepError(
                f"{patch.id} does not apply to {to.remote}/{to.base}: {error}", Exit.USAGE, hint
            ) from error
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
