"""Taking an applied patch back out of the tree, around whatever was edited since."""

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.findings.status import set_status
from clawsweep.fix.contents import edited, fit_diff, read_contents
from clawsweep.fix.journal import journaled
from clawsweep.fix.notices import file_digests, uncommitted_work
from clawsweep.fix.patch import Rejected
from clawsweep.state.enums import DISMISSED
from clawsweep.state.findings import Finding, HistoryEntry
from clawsweep.state.patches import PatchAttempt
from clawsweep.workspace import Workspace


def stored_diff(patch: PatchAttempt) -> str:
    if not patch.diff:
        why = "changed nothing" if patch.diff == "" else "was made by clawpatch, which stores no diff"
        raise ClawsweepError(f"{patch.id} {why}", Exit.USAGE, "Use git for it, or run `clawsweep fix` again.")
    return patch.diff


def undo(workspace: Workspace, patch_id: str, *, dry_run: bool) -> PatchAttempt:
    """Call it inside `journal.exclusive`."""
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
    users = uncommitted_work(workspace)
    with journaled(workspace, patch.id, before, done_when="abandoned") as journal:
        journal.put(after)
        with store.editing(PatchAttempt, patch.id) as patch:
            patch.status = "abandoned"
            patch.left = file_digests(workspace, (path for path in after if path not in users))
    for finding in filter(None, (store.get(Finding, name) for name in patch.finding_ids)):
        status = None if finding.status in DISMISSED else "open"
        set_status(store, finding.id, HistoryEntry(kind="fix", status=status, note=f"Took back {patch.id}."))
    return patch
