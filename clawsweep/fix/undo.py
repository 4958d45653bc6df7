"""Taking an applied patch back out of the tree, around whatever was edited since."""

from collections.abc import Sequence
from contextlib import nullcontext

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.findings.status import set_status
from clawsweep.fix.contents import edited, fit_diff, read_contents
from clawsweep.fix.journal import journaled, recover_writes
from clawsweep.fix.patch import Rejected
from clawsweep.fix.worktree import exclusive, file_digests, uncommitted_work, warn_of_unfinished_fix
from clawsweep.state.enums import DISMISSED
from clawsweep.state.findings import Finding, HistoryEntry
from clawsweep.state.patches import PatchAttempt
from clawsweep.workspace import Workspace


def stored_diff(patch: PatchAttempt) -> str:
    if not patch.diff:
        why = "changed nothing" if patch.diff == "" else "was made by clawpatch, which stores no diff"
        raise ClawsweepError(f"{patch.id} {why}", Exit.USAGE, "Use git for it, or run `clawsweep fix` again.")
    return patch.diff


def undo(workspace: Workspace, patch_id: str, *, dry_run: bool = False) -> PatchAttempt:
    """Take an applied patch out of the work tree, around later edits, and reopen its finding."""
    return undo_all(workspace, [patch_id], dry_run=dry_run)[0]


def undo_all(workspace: Workspace, patch_ids: Sequence[str], *, dry_run: bool = False) -> list[PatchAttempt]:
    """Undo several patches, the latest first, since it may build on the others. An unknown id changes nothing."""
    if dry_run:
        warn_of_unfinished_fix(workspace)
    with nullcontext() if dry_run else exclusive(workspace):
        if not dry_run:
            recover_writes(workspace)
        patches = {patch.id: patch for patch in (workspace.store.find(PatchAttempt, name) for name in patch_ids)}
        latest_first = sorted(patches, key=lambda name: patches[name].created_at, reverse=True)
        return [take_back(workspace, name, dry_run=dry_run) for name in latest_first]


def is_in_tree(workspace: Workspace, patch: PatchAttempt) -> bool:
    """Say whether the work tree still holds the lines of an applied patch."""
    try:
        return bool(fit_diff(patch.diff or "", read_contents(workspace.root, patch.files_changed), reverse=True))
    except Rejected:
        return False


def recover(workspace: Workspace) -> str | None:
    """Restore the files that a killed `fix` was writing. Return the id of its patch, if there was one."""
    with exclusive(workspace):
        return recover_writes(workspace)


def take_back(workspace: Workspace, patch_id: str, *, dry_run: bool) -> PatchAttempt:
    """Reverse a patch in the work tree. Unless it is a dry run, the caller holds `exclusive`."""
    store = workspace.store
    patch = store.find(PatchAttempt, patch_id)
    if not patch.is_applied:
        raise ClawsweepError(f"{patch.id} is not applied: it is {patch.status}", Exit.USAGE)
    try:
        before = read_contents(workspace.root, patch.files_changed)
        after = edited(before, fit_diff(stored_diff(patch), before, reverse=True))
    except Rejected as error:
        hint = "Undo any later patch first. Nothing was changed."
        raise ClawsweepError(f"{patch.id} cannot be taken back: {error}", Exit.USAGE, hint) from error
    if dry_run:
        return patch
    users = uncommitted_work(workspace, *before)
    with journaled(workspace, patch.id, before, done_when="abandoned") as journal:
        journal.put(after)
        with store.editing(PatchAttempt, patch.id) as patch:
            patch.status = "abandoned"
            patch.left = file_digests(workspace, (path for path in after if path not in users))
    for finding in filter(None, (store.get(Finding, name) for name in patch.finding_ids)):
        status = None if finding.status in DISMISSED else "open"
        set_status(workspace, finding.id, HistoryEntry(kind="fix", status=status, note=f"Took back {patch.id}."))
    return patch
