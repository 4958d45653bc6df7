import logging
from typing import Any

import click

from clawsweep.cli.parsing import Command
from clawsweep.cli.provider_options import provider_options
from clawsweep.cli.session import Session, scalar_lines
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.fix.description import proof_text
from clawsweep.fix.finding import ask_if_fixed, conclude, finding_task, fixable_finding, patch_awaiting_verdict
from clawsweep.fix.journal import exclusive, recover
from clawsweep.fix.loop import new_patch_id, run_task
from clawsweep.fix.notices import uncommitted_work, warn_of_unfinished_fix
from clawsweep.fix.undo import undo
from clawsweep.fix.validation import timeout
from clawsweep.output import escape
from clawsweep.providers.runner import Runner
from clawsweep.providers.settings import ProviderChoice
from clawsweep.secrets import mask
from clawsweep.state.findings import Finding
from clawsweep.state.patches import PatchAttempt
from clawsweep.text import plural
from clawsweep.workspace import Workspace

_NOT_FOUND = 127
log = logging.getLogger(__name__)


@click.command("fix", cls=Command)
@click.option("--finding", "finding_id", metavar="ID", help="Any unique start of the id will do.")
@click.option("--allow-dirty", is_flag=True, help="Work beside your uncommitted edits, which stay out of the patch.")
@click.option("--dry-run", is_flag=True, help="Print the plan and the commands, and change nothing.")
@click.option("--undo", "undo_id", metavar="PATCH", help="Take an applied patch back.")
@click.option("--recover", "only_recover", is_flag=True, help="Only clean up after a fix that was killed.")
@provider_options
def command(
    finding_id: str | None,
    allow_dirty: bool,
    dry_run: bool,
    undo_id: str | None,
    only_recover: bool,
    provider: ProviderChoice,
) -> None:
    """Fix one finding and prove it with the project's own checks, or leave the tree as it was.

    It never commits or pushes.
    """
    if [bool(finding_id), bool(undo_id), only_recover].count(True) != 1 or (only_recover and dry_run):
        raise click.UsageError("Give one of --finding, --undo and --recover; the last has no dry run.")
    session = Session()
    workspace = session.workspace
    if finding_id and not workspace.git and not provider.skip_git_repo_check:
        hint = "Run `git init` and commit your files, or pass --skip-git-repo-check."
        raise ClawsweepError(f"fix needs a git repository, and {workspace.root} is in none", Exit.USAGE, hint)
    if dry_run:
        warn_of_unfinished_fix(workspace)
        session.emit(_undo(workspace, undo_id, True) if undo_id else _plan(workspace, finding_id or "", allow_dirty))
        return
    with exclusive(workspace):
        recovered = recover(workspace)
        if finding_id:
            _fix(session, finding_id, allow_dirty, provider)
        else:
            session.emit(_undo(workspace, undo_id, False) if undo_id else {"recovered": recovered})


def _fix(session: Session, finding_id: str, allow_dirty: bool, provider: ProviderChoice) -> None:
    workspace = session.workspace
    finding = fixable_finding(workspace, finding_id)
    if refusal := _refusal(workspace, allow_dirty):
        raise refusal
    runner = Runner(provider, workspace.config.provider, workspace.store.folder)
    if patch := patch_awaiting_verdict(workspace, finding):
        _print_fix(session, ask_if_fixed(workspace, runner, finding, patch), patch, 0)
        return
    task = finding_task(workspace, finding, runner.prompt_limit)
    commands = "; ".join(check.command for check in task.checks.in_order())
    session.progress("start", finding=finding.id, timeout=f"{timeout():g}s", validation=commands or "none")
    result = run_task(workspace, runner, task, session.progress)
    if not (patch := result.patch):
        problem = f"no patch held in {plural(len(result.attempts), 'attempt')}; the last: {result.attempts[-1].failure}"
        hint = f"None is left in your files. `clawsweep show --finding {finding.id}` has their diffs and output."
        raise ClawsweepError(problem, Exit.VALIDATION, hint, "validation-failed")
    for missing in {each.command for each in patch.test_results if each.exit_code == _NOT_FOUND}:
        log.warning("the shell found no program for `%s`; check `commands` in the config", missing)
    _print_fix(session, conclude(workspace, runner, finding, patch), patch, len(result.attempts))


def _print_fix(session: Session, finding: Finding, patch: PatchAttempt, attempts: int) -> None:
    summary = _summary(finding, patch)
    lines = scalar_lines(summary | {"proof": proof_text(patch)})
    text = lines if session.plain else f"{_shown(patch.diff or '', session.on_terminal and session.color)}\n{lines}"
    session.emit(summary | {"attempts": attempts, "diff": patch.diff}, text)


def _refusal(workspace: Workspace, allow_dirty: bool) -> ClawsweepError | None:
    must_be_clean = workspace.config.git.require_clean_worktree_for_fix and not allow_dirty
    if not (must_be_clean and (dirty := uncommitted_work(workspace))):
        return None
    named = ", ".join(dirty[:3]) + (f" and {len(dirty) - 3:,} more" if len(dirty) > 3 else "")
    hint = "Commit them, or pass --allow-dirty: your edits then stay out of the patch."
    return ClawsweepError(f"the work tree has uncommitted changes: {named}", Exit.DIRTY, hint, "dirty-worktree")


def _plan(workspace: Workspace, finding_id: str, allow_dirty: bool) -> dict[str, Any]:
    finding = fixable_finding(workspace, finding_id)
    if refusal := _refusal(workspace, allow_dirty):
        log.warning("%s. %s", refusal.message, refusal.hint)
    task = finding_task(workspace, finding, None)
    return {
        "finding": finding.id,
        "dryRun": True,
        "patchAttempt": new_patch_id(),
        "plan": f"{finding.title}: {finding.recommendation}",
        "scope": ", ".join(task.scope or ()),
        "validation": mask("; ".join(check.command for check in task.checks.in_order())) or "none",
    }


def _undo(workspace: Workspace, patch_id: str, dry_run: bool) -> dict[str, Any]:
    patch = undo(workspace, patch_id, dry_run=dry_run)
    return {"dryRun": dry_run, **_files(patch), "next": "clawsweep next"}


def _files(patch: PatchAttempt) -> dict[str, Any]:
    return {
        "patchAttempt": patch.id,
        "status": patch.status,
        "filesChanged": len(patch.files_changed),
        "changedFiles": ", ".join(patch.files_changed) or "none",
    }


def _summary(finding: Finding, patch: PatchAttempt) -> dict[str, Any]:
    ready = finding.status == "fixed" and all(each.passed for each in patch.test_results)
    follow_up = f"open-pr --patch {patch.id}" if ready else f"show --finding {finding.id}"
    return {
        "finding": finding.id,
        "dryRun": False,
        **_files(patch),
        "commands": len(patch.test_results),
        "validation": "; ".join(f"{each.command} => {each.outcome}" for each in patch.test_results) or "none",
        "proof": patch.proof,
        "findingStatus": finding.status,
        "next": f"clawsweep {follow_up}",
    }


def _shown(diff: str, color: bool) -> str:
    colors = {"+": "green", "-": "red", "@": "cyan"} if color else {}
    lines = escape.block(diff).split("\n")
    return "\n".join(click.style(line, fg=colors[line[0]]) if line[:1] in colors else line for line in lines)
