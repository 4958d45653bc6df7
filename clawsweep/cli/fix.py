from typing import Any

import click

from clawsweep.api.fixes import FixPlan, fix, plan_fix, proof_text, recover, undo
from clawsweep.cli.parsing import Command
from clawsweep.cli.provider_options import provider_options
from clawsweep.cli.session import Session, scalar_lines
from clawsweep.output import escape
from clawsweep.providers.settings import ProviderChoice
from clawsweep.state.findings import Finding
from clawsweep.state.patches import PatchAttempt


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
    if undo_id:
        patch = undo(workspace, undo_id, dry_run=dry_run)
        session.emit({"dryRun": dry_run, **_files(patch), "next": "clawsweep next"})
    elif not finding_id:
        session.emit({"recovered": recover(workspace)})
    elif dry_run:
        session.emit(_plan(plan_fix(workspace, finding_id, provider=provider, allow_dirty=allow_dirty)))
    else:
        done = fix(workspace, finding_id, provider=provider, allow_dirty=allow_dirty, progress=session.listen)
        _print_fix(session, done.finding, done.patch, done.attempts)


def _print_fix(session: Session, finding: Finding, patch: PatchAttempt, attempts: int) -> None:
    summary = _summary(finding, patch)
    lines = scalar_lines(summary | {"proof": proof_text(patch)})
    text = lines if session.plain else f"{_shown(patch.diff or '', session.on_terminal and session.color)}\n{lines}"
    session.emit(summary | {"attempts": attempts, "diff": patch.diff}, text)


def _plan(plan: FixPlan) -> dict[str, Any]:
    return {
        "finding": plan.finding.id,
        "dryRun": True,
        "patchAttempt": plan.patch_id,
        "plan": f"{plan.finding.title}: {plan.finding.recommendation}",
        "scope": ", ".join(plan.scope),
        "validation": "; ".join(plan.commands) or "none",
    }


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
