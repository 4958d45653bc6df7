"""The `fix` workflow for one finding: get a patch that holds, have it judged, and commit it if asked."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.findings.query import find_finding
from clawsweep.findings.status import set_status
from clawsweep.fix.commit import commit_here, is_alone_in_its_files, require_branch
from clawsweep.fix.finding_task import SPECIAL_CASED, finding_task
from clawsweep.fix.journal import recover_writes
from clawsweep.fix.listing import ReusingWorkspace, reusing_listing
from clawsweep.fix.loop import Task, new_patch_id, run_task, validate_applied
from clawsweep.fix.patch import Rejected
from clawsweep.fix.pull_request.description import commit_title
from clawsweep.fix.pull_request.opening import can_open
from clawsweep.fix.revalidation import check_findings
from clawsweep.fix.startup import cannot_start, missing_from
from clawsweep.fix.undo import is_in_tree, take_back
from clawsweep.fix.validation import timeout
from clawsweep.fix.worktree import blocking_work, exclusive, warn_of_unfinished_fix
from clawsweep.progress import Listener, Progress, ignore
from clawsweep.providers.runner import Runner
from clawsweep.providers.settings import ProviderChoice
from clawsweep.secrets import mask
from clawsweep.state.enums import DISMISSED, UNRESOLVED
from clawsweep.state.findings import Finding, HistoryEntry
from clawsweep.state.patches import PatchAttempt
from clawsweep.text import plural
from clawsweep.workspace import Workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FixResult:
    """A patch that is now in the work tree, and its finding."""

    finding: Finding
    patch: PatchAttempt
    attempts: int  # patches that this run asked the provider for
    waiting: ClawsweepError | None = None  # set while `handoff` waits for the verdict on the patch


@dataclass(frozen=True)
class FixPlan:
    """What `fix` would do for a finding."""

    finding: Finding
    patch_id: str
    scope: list[str]  # the files that may change, besides tests
    commands: list[str]


def fix(
    workspace: Workspace,
    finding_id: str,
    *,
    provider: ProviderChoice | None = None,
    allow_dirty: bool = False,
    commit: bool = False,
    progress: Listener = ignore,
) -> FixResult:
    """Patch one finding and validate the patch with the project's checks, or leave the work tree as it was."""
    with fixer(workspace, provider, allow_dirty, commit, progress) as working:
        return working.fix(find_finding(working.workspace, finding_id))


def plan_fix(
    workspace: Workspace, finding_id: str, *, provider: ProviderChoice | None = None, allow_dirty: bool = False
) -> FixPlan:
    """Return what `fix` would do for a finding, and change nothing."""
    _require_git(workspace, provider)
    warn_of_unfinished_fix(workspace)
    workspace = reusing_listing(workspace)
    finding = find_finding(workspace, finding_id)
    patch = unfinished_patch(workspace, finding, commit=False)
    if not patch:
        require_unresolved(finding)
    task = finding_task(workspace, finding, None)
    try:
        task.checks.require_programs()
        if not patch and not allow_dirty:
            _require_clean(blocking_work(workspace, workspace.files()))
    except ClawsweepError as refusal:
        log.warning("%s. %s", refusal.message, refusal.hint)
    commands = [mask(check.command) for check in task.checks.in_order()]
    return FixPlan(finding, patch.id if patch else new_patch_id(), list(task.scope or ()), commands)


def next_step(workspace: Workspace, result: FixResult) -> str:
    """Return the command to suggest after a fix. It is one that would work now."""
    finding, patch = result.finding, result.patch
    if finding.status != "fixed":
        return f"clawsweep show --finding {finding.id}"
    if not workspace.git or patch.git.local_commit:
        return "clawsweep next"
    if can_open(workspace, patch.id):
        return f"clawsweep open-pr --patch {patch.id}"
    if workspace.git.branch() and is_alone_in_its_files(workspace, patch):
        return f"clawsweep fix {finding.id} --commit"
    return "clawsweep next"


@dataclass
class Fixer:
    """Fixes findings one after another, under the lock that `fixer` holds."""

    workspace: ReusingWorkspace
    runner: Runner
    dirty: list[str]  # the user's uncommitted files, where these forbid a new patch
    commit: bool
    progress: Listener

    def fix(self, finding: Finding) -> FixResult:
        """Take a finding as far as it can go, starting where an earlier run stopped."""
        attempts, waiting = 0, None
        if not (patch := unfinished_patch(self.workspace, finding, commit=self.commit)):
            patch, attempts = self._new_patch(finding)
        elif patch.proof == "unvalidated":
            self._validate(finding, patch)
        self.workspace.note_changed(patch.files_changed)
        if self._record(finding, patch) and may_close(patch):
            waiting = self._ask_if_fixed(finding, patch)
        _require_tests_started(patch)
        finding = self.workspace.store.find(Finding, finding.id)
        if self.commit and finding.status == "fixed":
            self.progress(Progress("commit"))
            commit_here(self.workspace, patch, commit_title([finding], patch))
            self.progress(Progress("committed", {"commit": patch.git.local_commit}))
        elif self.commit and not waiting:
            log.warning("%s is not committed, since its finding is %s", patch.id, finding.status)
        return FixResult(finding, patch, attempts, waiting)

    def _task(self, finding: Finding) -> Task:
        task = finding_task(self.workspace, finding, self.runner.prompt_limit)
        for command in task.checks.not_installed():
            log.warning("`%s` is left out, since its program is not installed", command)
        commands = "; ".join(check.command for check in task.checks.in_order()) or "none"
        about = {"finding": finding.id, "timeout": f"{timeout():g}s", "validation": commands, "title": finding.title}
        self.progress(Progress("start", about))
        return task

    def _new_patch(self, finding: Finding) -> tuple[PatchAttempt, int]:
        require_unresolved(finding)
        _require_clean(self.dirty)
        self.workspace.prepare_stamps()
        task = self._task(finding)
        if self.commit:
            task = replace(task, untouchable=set(self.workspace.require_git("--commit").dirty_paths()))
            if (path := next(iter(task.scope or ()), None)) in task.untouchable:
                problem = f"{path} has uncommitted edits, which --commit would commit with the patch"
                raise ClawsweepError(problem, Exit.DIRTY, "Commit or stash them, or leave out --commit.")
        self.runner.require_usable()
        result = run_task(self.workspace, self.runner, task, self.progress)
        if not result.patch:
            count, last = plural(len(result.attempts), "attempt"), result.attempts[-1].failure
            raise _no_patch(finding, f"no patch held in {count}; the last: {last}")
        return result.patch, len(result.attempts)

    def _validate(self, finding: Finding, patch: PatchAttempt) -> None:
        try:
            validate_applied(self.workspace, self._task(finding), patch, self.progress)
        except Rejected as error:
            raise self._refuse(finding, patch, str(error)) from error

    def _record(self, finding: Finding, patch: PatchAttempt) -> bool:
        """Make the finding `uncertain` until a revalidation says more. Return False if it is settled already."""
        store = self.workspace.store
        with store.locked():
            stored = store.find(Finding, finding.id)
            # A dismissal made during the fix stands.
            status = "uncertain" if finding.status in UNRESOLVED and stored.status not in DISMISSED else None
            commands = [result.command for result in patch.test_results]
            entry = HistoryEntry(
                kind="fix", status=status, note=f"Applied {patch.id}: {patch.proof}.", commands=commands
            )
            if all(each.note != entry.note for each in stored.history):
                set_status(self.workspace, finding.id, entry)
        return status is not None

    def _ask_if_fixed(self, finding: Finding, patch: PatchAttempt) -> ClawsweepError | None:
        """Have the model judge the patched code. Return the request for an answer, if `handoff` has none yet."""
        self.progress(Progress("revalidate"))
        done = check_findings(self.workspace, self.runner, [self.workspace.store.find(Finding, finding.id)], patch)
        for error in done.errors:
            if error.status is Exit.WAITING:
                return error
            log.warning("the patch is applied, but the finding could not be revalidated: %s", error.message)
        if not (outcome := done.outcomes.get(finding.id)):
            return None
        self.progress(Progress("revalidated", {"outcome": outcome.status}))
        if outcome.special_cased:
            raise self._refuse(finding, patch, f"{SPECIAL_CASED}: {outcome.reasoning}")
        if outcome.status == "open" and patch.proof == "proven":
            patch.proof, patch.proof_note = "validated", "Every check passes, but the model still sees the defect."
            self.workspace.store.save(patch)
        return None

    def _refuse(self, finding: Finding, patch: PatchAttempt, reason: str) -> ClawsweepError:
        """Undo an applied patch that turned out not to hold, and return the error to raise."""
        patch.left = take_back(self.workspace, patch.id, dry_run=False).left
        patch.refuse(mask(reason))
        self.workspace.store.save(patch)
        return _no_patch(finding, f"{patch.id} was undone: {patch.failure}")


@contextmanager
def fixer(
    workspace: Workspace, provider: ProviderChoice | None, allow_dirty: bool, commit: bool, progress: Listener
) -> Iterator[Fixer]:
    """Take the checkout's lock, clean up after any killed run, and yield a Fixer."""
    _require_git(workspace, provider)
    with exclusive(workspace):
        recover_writes(workspace)
        if commit:
            require_branch(workspace.require_git("--commit"))
        runner = Runner(provider or ProviderChoice(), workspace.config.provider, workspace.store.folder)
        reusing = reusing_listing(workspace)
        dirty = [] if allow_dirty else blocking_work(workspace, reusing.files())
        yield Fixer(reusing, runner, dirty, commit, progress)


def unfinished_patch(workspace: Workspace, finding: Finding, *, commit: bool) -> PatchAttempt | None:
    """Return the finding's patch if it is in the work tree and still lacks its validation, verdict or commit."""
    if finding.status in DISMISSED or not (patch := applied_patch(workspace, finding)):
        return None
    judged = any(each.kind != "fix" and each.status and each.created_at > patch.created_at for each in finding.history)
    unvalidated = patch.proof == "unvalidated" and finding.status != "open"
    # A review of the commits, as by `ci`, reopens a finding whose patch is only in the work tree.
    uncommitted = commit and (finding.status == "fixed" or finding.code_changed) and not patch.git.local_commit
    return patch if (not judged or unvalidated or uncommitted) and is_in_tree(workspace, patch) else None


def applied_patch(workspace: Workspace, finding: Finding) -> PatchAttempt | None:
    """Return the finding's latest patch, if its record says that it is applied."""
    patch = finding.linked_patch_attempt_ids and workspace.store.get(PatchAttempt, finding.linked_patch_attempt_ids[-1])
    return patch if patch and patch.is_applied else None


def require_unresolved(finding: Finding) -> None:
    if finding.status not in UNRESOLVED:
        hint = f"To reopen it: clawsweep triage {finding.id} --status open"
        raise ClawsweepError(f"{finding.id} is marked {finding.status}", Exit.USAGE, hint)


def _require_git(workspace: Workspace, provider: ProviderChoice | None) -> None:
    if not workspace.git and not (provider and provider.skip_git_repo_check):
        hint = "Run `git init` and commit your files, or pass --skip-git-repo-check."
        raise ClawsweepError(f"fix needs a git repository, and {workspace.root} is in none", Exit.USAGE, hint)


def _require_clean(dirty: list[str]) -> None:
    if dirty:
        named = ", ".join(dirty[:3]) + (f" and {len(dirty) - 3:,} more" if len(dirty) > 3 else "")
        hint = "Commit them, or pass --allow-dirty: your edits then stay out of the patch."
        raise ClawsweepError(f"the work tree has uncommitted changes: {named}", Exit.DIRTY, hint, "dirty-worktree")


def _require_tests_started(patch: PatchAttempt) -> None:
    """Raise an error if the patch's tests never ran for lack of a program or package that was not foreseen."""
    for result in () if may_close(patch) else patch.test_results:
        if result.kind == "test" and not result.failed_tests and (missing := missing_from(result)):
            error = cannot_start(result.kind, result.command, missing)
            error.hint += f"\nIt will validate {patch.id}, which stays in your files until then."
            raise error


def may_close(patch: PatchAttempt) -> bool:
    """Say whether a model's verdict may close the finding. It may not while every test command fails."""
    tests = [result for result in patch.test_results if result.kind == "test"]
    return not tests or any(result.passed for result in tests)


def _no_patch(finding: Finding, problem: str) -> ClawsweepError:
    hint = f"Your files are as they were. For the diffs and output: clawsweep show {finding.id}"
    return ClawsweepError(problem, Exit.VALIDATION, hint, "validation-failed")
