"""A finding as a task for the fix loop, and what becomes of the finding afterwards."""

import logging
from collections.abc import Sequence

from clawsweep.context.requested import code_around, units_around
from clawsweep.context.surroundings import ROOM, import_spans, nearest_tests, rules_for, tests_shown
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.findings.locate import Finder, Whereabouts, describe
from clawsweep.findings.query import find_finding
from clawsweep.findings.status import set_status
from clawsweep.fix.commands import Checks
from clawsweep.fix.loop import Task
from clawsweep.fix.revalidation import revalidate
from clawsweep.fix.undo import undo
from clawsweep.providers.runner import Runner
from clawsweep.repo.policy import is_test
from clawsweep.source.excerpts import excerpt, section
from clawsweep.source.index import Index
from clawsweep.state.enums import UNRESOLVED
from clawsweep.state.features import Feature
from clawsweep.state.findings import Finding, HistoryEntry
from clawsweep.state.patches import PatchAttempt
from clawsweep.workspace import Workspace

_NO_FAILING_TEST = ("test-gap", "docs-gap", "maintainability", "performance")
log = logging.getLogger(__name__)


def fixable_finding(workspace: Workspace, finding_id: str) -> Finding:
    finding = find_finding(workspace, finding_id)
    if finding.status not in UNRESOLVED:
        hint = f"To reopen it: clawsweep triage --finding {finding.id} --status open"
        raise ClawsweepError(f"{finding.id} is marked {finding.status}", Exit.USAGE, hint)
    return finding


def finding_task(workspace: Workspace, finding: Finding, prompt_limit: int | None) -> Task:
    index = Index(workspace, workspace.files())
    now = _find(workspace, index, finding)
    scope = _scope(workspace, index, finding, now)
    feature = workspace.store.get(Feature, finding.feature_id)
    tests = nearest_tests(index, now.file, now.span[0], [test.path for test in feature.tests] if feature else [])
    room = min(prompt_limit or ROOM, ROOM)

    def link(patch: PatchAttempt) -> None:
        with workspace.store.editing(Finding, finding.id) as stored:
            stored.linked_patch_attempt_ids.append(patch.id)

    return Task(
        text=f"# Task\nFix this defect.\n\n{describe(finding, now)}",
        context=lambda index: _context(workspace, index, finding, tests, room),
        scope=scope,
        checks=Checks(workspace, workspace.config.commands, [now.file.path], tests),
        expects_failure=finding.category not in _NO_FAILING_TEST,
        needs_source=finding.category != "test-gap" and not is_test(now.file.path),
        on_record=link,
        finding_ids=[finding.id],
        feature_ids=[finding.feature_id] if finding.feature_id else [],
    )


def conclude(workspace: Workspace, runner: Runner, finding: Finding, patch: PatchAttempt) -> Finding:
    """The finding is `uncertain` until a revalidation of the patched code says more."""
    store = workspace.store
    with store.locked():
        # A triage made during the fix stands.
        status = "uncertain" if store.find(Finding, finding.id).status in UNRESOLVED else None
        commands = [result.command for result in patch.test_results]
        note = f"Applied {patch.id}: {patch.proof}."
        finding = set_status(store, finding.id, HistoryEntry(kind="fix", status=status, note=note, commands=commands))
    return ask_if_fixed(workspace, runner, finding, patch) if status and _may_close(patch) else finding


def ask_if_fixed(workspace: Workspace, runner: Runner, finding: Finding, patch: PatchAttempt) -> Finding:
    for error in revalidate(workspace, runner, [finding], patch.id).errors:
        log.warning("the patch is applied, but the finding could not be revalidated: %s", error.message)
    return workspace.store.find(Finding, finding.id)


def patch_awaiting_verdict(workspace: Workspace, finding: Finding) -> PatchAttempt | None:
    """One that is still as it was applied, by a fix whose revalidation got no answer. A rerun goes on from there."""
    if not (finding.history and finding.history[-1].kind == "fix" and finding.linked_patch_attempt_ids):
        return None
    patch = workspace.store.get(PatchAttempt, finding.linked_patch_attempt_ids[-1])
    if not (patch and patch.is_applied and _may_close(patch)):
        return None
    return patch if _is_in_tree(workspace, patch) else None


def _is_in_tree(workspace: Workspace, patch: PatchAttempt) -> bool:
    try:
        undo(workspace, patch.id, dry_run=True)
    except ClawsweepError:
        return False
    return True


def _may_close(patch: PatchAttempt) -> bool:
    """Where every test still fails, a model's word is not enough to close the finding."""
    tests = [result for result in patch.test_results if result.kind == "test"]
    return not tests or any(result.passed for result in tests)


def _find(workspace: Workspace, index: Index, finding: Finding) -> Whereabouts:
    finder = Finder(workspace, index)
    if (now := finder.find(finding)) and (now.cited or not finder.is_from_another_branch(finding)):
        return now
    hint = f"Switch to its branch, or see `clawsweep revalidate --finding {finding.id}`."
    raise ClawsweepError(f"the code of {finding.id} is not here, or may not be shown to a model", Exit.USAGE, hint)


def _scope(workspace: Workspace, index: Index, finding: Finding, now: Whereabouts) -> list[str]:
    """The files that it cites or names, and those with the callers and callees of its code."""
    related = (each.file.path for unit in units_around(index, now.file, *now.span) for each in unit.context)
    advice = f"{finding.recommendation} {finding.minimum_fix_scope}"
    named = (path for path in index.snapshot.paths if path in advice and ("." in path or "/" in path))
    others = [path for path in (*related, *named) if not is_test(path)]
    cited = [each.path for each in finding.evidence if not is_test(each.path)]
    return [path for path in dict.fromkeys([now.file.path, *cited, *others]) if index.file(path)]


def _context(workspace: Workspace, index: Index, finding: Finding, tests: Sequence[str], room: int) -> str:
    now = _find(workspace, index, finding)
    imports = import_spans(now.file)
    cited = [
        excerpt(file, [(each.start_line - 5, (each.end_line or each.start_line) + 5)])
        for each in finding.evidence[1:4]
        if each.start_line and (file := index.file(each.path))
    ]
    sections = {
        "Project rules": rules_for(workspace, index, now.file.path, room),
        "Code": "\n\n".join([code_around(index, now.file, *now.span, room // 5), *cited]),
        "Its imports": excerpt(now.file, imports) if imports else "",
        "Nearest tests": tests_shown(index, tests, room),
    }
    return "\n\n".join(section(title, body) for title, body in sections.items() if body)
