"""The `fix` workflow: it takes the lock, runs the fix loop for a finding, and settles the finding's status."""

import logging
from dataclasses import dataclass

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.findings.query import find_finding
from clawsweep.findings.status import set_status
from clawsweep.fix.finding_task import finding_task
from clawsweep.fix.journal import recover_writes
from clawsweep.fix.loop import new_patch_id, run_task
from clawsweep.fix.revalidation import check_findings
from clawsweep.fix.undo import take_back
from clawsweep.fix.validation import timeout
from clawsweep.fix.worktree import blocking_work, exclusive, warn_of_unfinished_fix
from clawsweep.progress import Listener, Progress, ignore
from clawsweep.providers.runner import Runner
from clawsweep.providers.settings import ProviderChoice
from clawsweep.secrets import mask
from clawsweep.state.enums import UNRESOLVED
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
    progress: Listener = ignore,
) -> FixResult:
    """Patch one finding and validate the patch with the project's checks, or leave the work tree as it was."""
    provider = provider or ProviderChoice()
    _require_git(workspace, provider)
    with exclusive(workspace):
        recover_writes(workspace)
        finding = fixable_finding(workspace, finding_id)
        if refusal := _refusal(workspace, allow_dirty):
            raise refusal
        runner = Runner(provider, workspace.config.provider, workspace.store.folder)
        if patch := patch_awaiting_verdict(workspace, finding):
            return FixResult(ask_if_fixed(workspace, runner, finding, patch), patch, 0)
        task = finding_task(workspace, finding, runner.prompt_limit)
        commands = "; ".join(check.command for check in task.checks.in_order()) or "none"
        progress(Progress("start", {"finding": finding.id, "timeout": f"{timeout():g}s", "validation": commands}))
        result = run_task(workspace, runner, task, progress)
        if not (patch := result.patch):
            problem = (
                f"no patch held in {plural(len(result.attempts), 'attempt')}; the last: {result.attempts[-1].failure}"
            )
            hint = f"None is left in your files. `clawsweep show --finding {finding.id}` has their diffs and output."
            raise ClawsweepError(problem, Exit.VALIDATION, hint, "validation-failed")
        for missing in {each.command for each in patch.test_results if each.exit_code == 127}:
            log.warning("the shell found no program for `%s`; check `commands` in the config", missing)
        return FixResult(conclude(workspace, runner, finding, patch), patch, len(result.attempts))


def plan_fix(
    workspace: Workspace, finding_id: str, *, provider: ProviderChoice | None = None, allow_dirty: bool = False
) -> FixPlan:
    """Return what `fix` would do for a finding, and change nothing."""
    _require_git(workspace, provider or ProviderChoice())
    warn_of_unfinished_fix(workspace)
    finding = fixable_finding(workspace, finding_id)
    if refusal := _refusal(workspace, allow_dirty):
        log.warning("%s. %s", refusal.message, refusal.hint)
    task = finding_task(workspace, finding, None)
    commands = [mask(check.command) for check in task.checks.in_order()]
    return FixPlan(finding, new_patch_id(), list(task.scope or ()), commands)


def _require_git(workspace: Workspace, provider: ProviderChoice) -> None:
    if not workspace.git and not provider.skip_git_repo_check:
        hint = "Run `git init` and commit your files, or pass --skip-git-repo-check."
        raise ClawsweepError(f"fix needs a git repository, and {workspace.root} is in none", Exit.USAGE, hint)


def _refusal(workspace: Workspace, allow_dirty: bool) -> ClawsweepError | None:
    if allow_dirty or not (dirty := blocking_work(workspace)):
        return None
    named = ", ".join(dirty[:3]) + (f" and {len(dirty) - 3:,} more" if len(dirty) > 3 else "")
    hint = "Commit them, or pass --allow-dirty: your edits then stay out of the patch."
    return ClawsweepError(f"the work tree has uncommitted changes: {named}", Exit.DIRTY, hint, "dirty-worktree")


def fixable_finding(workspace: Workspace, finding_id: str) -> Finding:
    finding = find_finding(workspace, finding_id)
    if finding.status not in UNRESOLVED:
        hint = f"To reopen it: clawsweep triage --finding {finding.id} --status open"
        raise ClawsweepError(f"{finding.id} is marked {finding.status}", Exit.USAGE, hint)
    return finding


def conclude(workspace: Workspace, runner: Runner, finding: Finding, patch: PatchAttempt) -> Finding:
    """Record the patch on its finding, which is `uncertain` until a revalidation says more."""
    store = workspace.store
    with store.locked():
        # A triage made during the fix stands.
        status = "uncertain" if store.find(Finding, finding.id).status in UNRESOLVED else None
        commands = [result.command for result in patch.test_results]
        note = f"Applied {patch.id}: {patch.proof}."
        finding = set_status(store, finding.id, HistoryEntry(kind="fix", status=status, note=note, commands=commands))
    return ask_if_fixed(workspace, runner, finding, patch) if status and _may_close(patch) else finding


def ask_if_fixed(workspace: Workspace, runner: Runner, finding: Finding, patch: PatchAttempt) -> Finding:
    for error in check_findings(workspace, runner, [finding], patch.id).errors:
        log.warning("the patch is applied, but the finding could not be revalidated: %s", error.message)
    return workspace.store.find(Finding, finding.id)


def patch_awaiting_verdict(workspace: Workspace, finding: Finding) -> PatchAttempt | None:
    """Return the finding's applied patch if its revalidation got no answer, so that a rerun goes on from there."""
    if not (finding.history and finding.history[-1].kind == "fix" and finding.linked_patch_attempt_ids):
        return None
    patch = workspace.store.get(PatchAttempt, finding.linked_patch_attempt_ids[-1])
    if not (patch and patch.is_applied and _may_close(patch)):
        return None
    return patch if _is_in_tree(workspace, patch) else None


def _is_in_tree(workspace: Workspace, patch: PatchAttempt) -> bool:
    try:
        take_back(workspace, patch.id, dry_run=True)
    except ClawsweepError:
        return False
    return True


def _may_close(patch: PatchAttempt) -> bool:
    """Say whether a model's verdict may close the finding. It may not while every test command fails."""
    tests = [result for result in patch.test_results if result.kind == "test"]
    return not tests or any(result.passed for result in tests)
