"""Fixing several findings in turn, in a run that can be interrupted and resumed."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel, Field

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.findings.locate import Locator
from clawsweep.findings.query import Filters, filter_findings, find_finding, list_findings
from clawsweep.fix.listing import reusing_listing
from clawsweep.fix.revalidation import check_findings
from clawsweep.fix.service import Fixer, applied_patch, fixer, require_unresolved, unfinished_patch
from clawsweep.fix.worktree import content_of, private_folder
from clawsweep.progress import Listener, Progress, ignore
from clawsweep.providers.settings import ProviderChoice
from clawsweep.secrets import mask
from clawsweep.state.enums import UNRESOLVED
from clawsweep.state.files import write_atomically
from clawsweep.state.findings import Finding
from clawsweep.state.patches import PatchAttempt
from clawsweep.workspace import Workspace

_ENDS_THE_RUN = (Exit.PROVIDER_UNAVAILABLE, Exit.QUOTA, Exit.WAITING, Exit.INTERRUPTED)


@dataclass(frozen=True)
class BatchEntry:
    """How one finding of a batch stands."""

    finding: Finding
    patch: PatchAttempt | None  # the one that is applied
    problem: str | None  # why it was not fixed, or not committed
    tried: bool


@dataclass(frozen=True)
class BatchResult:
    """The findings of a batch. If `error` is set, some were not fixed or not reached, and it says why."""

    entries: list[BatchEntry]
    error: ClawsweepError | None


class _Checkpoint(BaseModel):
    """How far an unfinished batch got."""

    selection: str
    finding_ids: list[str] = Field(default=[])
    tried: dict[str, str | None] = Field(default={})  # by finding id, the problem


def fix_all(
    workspace: Workspace,
    finding_ids: Sequence[str] = (),
    *,
    filters: Filters | None = None,
    limit: int | None = None,
    provider: ProviderChoice | None = None,
    allow_dirty: bool = False,
    commit: bool = False,
    progress: Listener = ignore,
) -> BatchResult:
    """Fix the named findings in turn, or else the open ones that `filters` leave. Each has its own patch and proof.

    After an interruption, the same call goes on with the findings that were not yet tried.
    """
    with fixer(workspace, provider, allow_dirty, commit, progress) as working:
        file = private_folder(workspace) / "batch.json"
        checkpoint = _Checkpoint(
            selection=repr((str(workspace.store.folder), list(finding_ids), filters, limit, commit))
        )
        if (data := content_of(file)) and (
            earlier := _Checkpoint.model_validate_json(data)
        ).selection == checkpoint.selection:
            checkpoint = earlier
        begun = [name for name in checkpoint.finding_ids if workspace.store.has(Finding, name)]
        if not (begun and finding_ids):
            begun += [each.id for each in select_findings(workspace, finding_ids, filters=filters, commit=commit)]
        checkpoint.finding_ids = list(dict.fromkeys(begun))[:limit]
        try:
            for name in (name for name in checkpoint.finding_ids if name not in checkpoint.tried):
                write_atomically(file, checkpoint.model_dump_json())
                progress(Progress("finding", {"done": len(checkpoint.tried), "total": len(checkpoint.finding_ids)}))
                working.workspace = reusing_listing(workspace)
                checkpoint.tried[name] = _fix_one(working, name, patched=_patched_files(workspace, checkpoint))
        except ClawsweepError as error:
            return BatchResult(_entries(workspace, checkpoint), error)
        file.unlink(missing_ok=True)
    failed = sum(map(bool, checkpoint.tried.values()))
    problem = ClawsweepError(f"{failed} of {len(checkpoint.tried)} fixes did not go through", Exit.VALIDATION)
    return BatchResult(_entries(workspace, checkpoint), problem if failed else None)


def select_findings(
    workspace: Workspace, finding_ids: Sequence[str] = (), *, filters: Filters | None = None, commit: bool = False
) -> list[Finding]:
    """Return the findings that `fix_all` would take. A named one that cannot be fixed is an error."""
    if finding_ids:
        named = {finding.id: finding for finding in (find_finding(workspace, name) for name in finding_ids)}
        for finding in named.values():
            if not unfinished_patch(workspace, finding, commit=commit):
                require_unresolved(finding)
        return list(named.values())
    filters = filters or Filters()
    listed = list_findings(workspace, filters._replace(status=filters.status or "open")).findings
    uncertain = [] if filters.status else filter_findings(workspace, filters._replace(status="uncertain"))
    begun = [each for each in uncertain if unfinished_patch(workspace, each, commit=commit)]
    return begun + [
        each for each in listed if each.status in UNRESOLVED or unfinished_patch(workspace, each, commit=commit)
    ]


def _fix_one(working: Fixer, finding_id: str, *, patched: set[str]) -> str | None:
    """Fix a finding and return its problem, if any. Raise an error that the other findings would meet too."""
    workspace = working.workspace
    finding = find_finding(workspace, finding_id)
    try:
        if not unfinished_patch(workspace, finding, commit=working.commit):
            if finding.status in UNRESOLVED and _was_rewritten(workspace, finding, patched):
                for error in check_findings(workspace, working.runner, [finding]).errors:
                    raise error
                finding = find_finding(workspace, finding_id)
            if finding.status not in UNRESOLVED:
                return None
        if waiting := working.fix(finding).waiting:
            raise waiting
    except ClawsweepError as error:
        if error.status in _ENDS_THE_RUN or error.code in ("dirty-worktree", "cannot-validate"):
            raise
        return mask(error.message)
    return None


def _was_rewritten(workspace: Workspace, finding: Finding, patched: set[str]) -> bool:
    """Say whether an earlier patch of the batch replaced the cited lines, and so may have fixed this finding too."""
    return bool(finding.place and finding.place.path in patched) and not Locator(workspace).place(finding)


def _patched_files(workspace: Workspace, checkpoint: _Checkpoint) -> set[str]:
    patches = (applied_patch(workspace, workspace.store.find(Finding, name)) for name in checkpoint.tried)
    return {path for patch in patches if patch for path in patch.files_changed}


def _entries(workspace: Workspace, checkpoint: _Checkpoint) -> list[BatchEntry]:
    findings = (workspace.store.find(Finding, name) for name in checkpoint.finding_ids)
    tried = checkpoint.tried
    return [BatchEntry(each, applied_patch(workspace, each), tried.get(each.id), each.id in tried) for each in findings]
