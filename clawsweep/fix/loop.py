"""The fix loop: ask for a patch, check it, try it, and feed a failure back. It knows nothing of findings."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.fix.commands import Checks
from clawsweep.fix.contents import edited, fit_diff, read_contents
from clawsweep.fix.journal import journaled
from clawsweep.fix.patch import Rejected, render_diff
from clawsweep.fix.patch_rules import check_patch
from clawsweep.fix.proposal import Proposal
from clawsweep.fix.validation import CommandFailed, Trial, require_start
from clawsweep.fix.worktree import file_digests, uncommitted_work
from clawsweep.fix.worktree_guard import WorktreeGuard
from clawsweep.progress import Listener, Progress
from clawsweep.providers.prompts import prompt_text
from clawsweep.providers.runner import Runner
from clawsweep.secrets import mask
from clawsweep.source.excerpts import quoted
from clawsweep.source.index import Index
from clawsweep.state.base import now, short_id
from clawsweep.state.patches import CommandResult, PatchAttempt, PatchGit, PatchProvider, PatchStatus
from clawsweep.workspace import Workspace

FEEDBACK_CHARACTERS = 12_000
# Timings and addresses would make each rerun's prompt a new one, which `handoff` could never answer.
_VARYING = re.compile(r"(?<!\d)\d+\.\d+ ?m?s\b|(?<=duration_ms)[: ]+[\d.]+|0x[0-9a-f]{6,}")


@dataclass(frozen=True)
class Task:
    text: str  # what to do, as prompt text
    context: Callable[[Index], str]  # the code to show, from the tree as it is at each attempt
    scope: Collection[str] | None  # the files that may change besides tests; None for any
    checks: Checks
    attempts: int = 3
    expects_failure: bool = True  # off where behaviour stays the same, so that no test could fail first
    needs_source: bool = True  # off where tests alone are the fix
    # Runs with a validated patch in the tree. It raises Rejected to have the patch undone and the reason fed back.
    extra_check: Callable[[PatchAttempt], None] = lambda _: None
    on_record: Callable[[PatchAttempt], None] = lambda _: None  # when an attempt's record is first saved
    finding_ids: Sequence[str] = ()
    feature_ids: Sequence[str] = ()
    call_timeout: float | None = None
    kept_copy: Path | None = None  # a folder in which the agent's private copy stays between calls
    tries_commands_first: bool = False  # so that no patch is paid for where the checks cannot start
    untouchable: Collection[str] = ()  # files with uncommitted edits, where the patch is to be committed alone


@dataclass
class TaskResult:
    attempts: list[PatchAttempt] = field(default_factory=list)

    @property
    def patch(self) -> PatchAttempt | None:
        """The patch that passed validation and is now in the work tree, if any did."""
        return next((attempt for attempt in self.attempts if attempt.is_applied), None)


def run_task(workspace: Workspace, runner: Runner, task: Task, progress: Listener) -> TaskResult:
    """Try patches until one holds, else leave the files as they were. The caller holds `exclusive`."""
    result, feedback = TaskResult(), ""
    guard = WorktreeGuard(workspace)
    try:
        if task.tries_commands_first:
            require_start(workspace, guard, task.checks, task.text, task.scope or (), progress)
        while len(result.attempts) < task.attempts and not result.patch:
            attempt = _Attempt(workspace, runner, task, progress)
            result.attempts.append(attempt.record)
            progress(Progress("attempt", {"number": len(result.attempts), "of": task.attempts}))
            feedback = attempt.run(feedback, guard)
    finally:
        guard.discard()
    return result


def validate_applied(workspace: Workspace, task: Task, patch: PatchAttempt, progress: Listener) -> None:
    """Run the checks on a patch that is already in the work tree, and save its proof. The caller holds `exclusive`.

    The patch stays in the files, even if Rejected is raised.
    """
    guard, applied = WorktreeGuard(workspace), read_contents(workspace.root, patch.files_changed)
    try:
        unpatched = edited(applied, fit_diff(patch.diff or "", applied, reverse=True))
    except Rejected as error:  # it removed a credential, which no record holds
        raise ClawsweepError(f"{patch.id} cannot be validated again: {error}", Exit.USAGE) from error
    patch.commands_run, patch.test_results = [], []
    task.checks.require_programs()
    try:
        with journaled(workspace, patch.id, applied, done_when=None) as journal:
            trial = Trial(journal, guard, unpatched, fit_diff(patch.diff or "", unpatched), progress, patch.add_result)
            patch.proof, patch.proof_note = trial.prove(task.checks, expects_failure=task.expects_failure)
    finally:
        guard.discard()
    workspace.store.save(patch)


def new_patch_id() -> str:
    return short_id("pat", os.urandom(8).hex())


class _Attempt:
    def __init__(self, workspace: Workspace, runner: Runner, task: Task, progress: Listener) -> None:
        self.workspace, self.runner, self.task, self.progress = workspace, runner, task, progress
        self.proposal = Proposal()
        self.provider = PatchProvider(
            name=runner.name, model=runner.model, reasoning_effort=runner.reasoning_effort, started_at=now()
        )
        git = workspace.git
        self.record = PatchAttempt(
            patch_attempt_id=new_patch_id(),
            finding_ids=list(task.finding_ids),
            feature_ids=list(task.feature_ids),
            status="planned",
            plan="",
            provider=self.provider,
            git=PatchGit(base_sha=git and git.commit("HEAD"), branch_name=git and git.branch()),
        )

    def run(self, feedback: str, guard: WorktreeGuard) -> str:
        """Make the attempt, and return the feedback for the next one."""
        try:
            self._propose(feedback)
            self._try(guard)
        except Rejected as error:
            self._fail(str(error))
            self.progress(Progress("rejected", {"patch": self.record.id, "reason": self.record.failure}))
            return self._feedback(error)
        except (ClawsweepError, OSError, KeyboardInterrupt) as error:
            if self.proposal.edits:
                self._fail(str(error) or "interrupted")
            raise
        return ""

    def _propose(self, feedback: str) -> None:
        task, index = self.task, Index(self.workspace, self.workspace.files())
        scope = (
            "" if task.scope is None else f"# Files that may change, besides tests\n{quoted(chr(10).join(task.scope))}"
        )
        how = prompt_text("tools" if self.runner.has_tools else "edits", "fix")
        parts = (prompt_text("fix", "fix"), how, task.text, scope, task.context(index), feedback)
        try:
            prompt = "\n\n".join(filter(None, parts)) + "\n"
            self.proposal.request(self.runner, index, prompt, task.call_timeout, task.kept_copy)
        finally:
            self.provider.finished_at = now()
        check_patch(self.workspace, index, self.proposal.edits, task.scope, needs_source=task.needs_source)
        if busy := next((edit.path for edit in self.proposal.edits if edit.path in task.untouchable), None):
            raise Rejected(f"{busy} has uncommitted edits, which must stay out of the commit; leave that file alone")
        self.progress(Progress("patch", {"files": ", ".join(mask(edit.path) for edit in self.proposal.edits)}))

    def _try(self, guard: WorktreeGuard) -> None:
        workspace, record = self.workspace, self.record
        before = read_contents(workspace.root, (edit.path for edit in self.proposal.edits))
        try:
            self.proposal.edits = fit_diff(render_diff(self.proposal.edits), before)
        except Rejected as error:
            raise Rejected(f"the files were edited meanwhile ({error})") from error
        users = uncommitted_work(workspace, *before)
        with journaled(workspace, record.id, before, done_when="applied") as journal:
            journal.put(before)
            self._save("applying")
            trial = Trial(journal, guard, before, self.proposal.edits, self.progress, self._finished)
            record.proof, record.proof_note = trial.prove(self.task.checks, expects_failure=self.task.expects_failure)
            self.proposal.edits = trial.edits
            self._save("applying")
            self.task.extra_check(record)
            now_there = read_contents(workspace.root, before)
            ours = (path for path in before if path not in users and now_there[path] == journal.state[path])
            record.left = file_digests(workspace, ours)
            self._save("applied")

    def _finished(self, result: CommandResult) -> None:
        self.record.add_result(result)
        self._save("applying")

    def _fail(self, reason: str) -> None:
        if not (self.record.is_applied and (saved := self._stored()) and saved.is_applied):
            self.record.refuse(mask(reason))
            self.record.left = {}
            self._save("failed")

    def _stored(self) -> PatchAttempt | None:
        return self.workspace.store.get(PatchAttempt, self.record.id)

    def _save(self, status: PatchStatus) -> None:
        record, edits = self.record, self.proposal.edits
        is_new = not self.workspace.store.has(PatchAttempt, record.id)
        record.status, record.plan = status, mask(self.proposal.plan)
        record.files_changed = [mask(edit.path) for edit in edits]
        record.diff = render_diff([edit._replace(after=edit.after and mask(edit.after)) for edit in edits])
        self.workspace.store.save(record)
        if is_new:
            self.task.on_record(record)

    def _feedback(self, error: Rejected) -> str:
        share = min(FEEDBACK_CHARACTERS, (self.runner.prompt_limit or 10**6) // 5) // 2
        output = _VARYING.sub("", error.output)[-share:] if isinstance(error, CommandFailed) else ""
        parts = (f"Why: {self.record.failure}"[:share], output, (self.record.diff or "")[: share * 2 - len(output)])
        return "\n\n".join([prompt_text("again", "fix"), *map(quoted, filter(None, parts))])
