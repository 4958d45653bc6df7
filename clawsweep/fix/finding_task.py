"""Turning a finding into a task for the fix loop: its prompt, its code, and the files that may change."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from clawsweep.changes.units import WHOLE_FUNCTION
from clawsweep.context.around import ROOM, code_around, import_spans, rules_for, units_around
from clawsweep.context.subject import worth_resolving
from clawsweep.context.tests import nearest_tests, tests_shown
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.findings.locate import Location, Locator
from clawsweep.fix.commands import Checks
from clawsweep.fix.finding_text import describe
from clawsweep.fix.loop import Task
from clawsweep.repo.paths import stem_of
from clawsweep.repo.policy import is_test
from clawsweep.source.excerpts import excerpt, quoted, section
from clawsweep.source.index import WORD, Index
from clawsweep.source.resolve.guesses import is_common, is_distinctive
from clawsweep.state.cache import cache_folder
from clawsweep.state.features import Feature
from clawsweep.state.findings import Finding
from clawsweep.state.patches import PatchAttempt
from clawsweep.text import digest
from clawsweep.workspace import Workspace

SPECIAL_CASED = "it only special-cases its test"
_LARGE_REPOSITORY = 1_000  # files
_NO_FAILING_TEST = ("test-gap", "docs-gap", "maintainability", "performance")


def finding_task(workspace: Workspace, finding: Finding, prompt_limit: int | None) -> Task:
    index = Index(workspace, workspace.files())
    now = _find(workspace, index, finding)
    with ThreadPoolExecutor() as pool:
        pool.submit(index.mentions, _likely_searched(now))  # one search serves the scope, the tests and the verdict
        checks = Checks(workspace, workspace.config.commands, [now.file.path])
    scope = _scope(workspace, index, finding, now)
    feature = workspace.store.get(Feature, finding.feature_id)
    tests = nearest_tests(index, now.file, now.span[0], [test.path for test in feature.tests] if feature else [])
    checks.nearest_tests = tests
    room = min(prompt_limit or ROOM, ROOM)

    def link(patch: PatchAttempt) -> None:
        with workspace.store.editing(Finding, finding.id) as stored:
            stored.linked_patch_attempt_ids.append(patch.id)

    return Task(
        text=f"# Task\nFix this defect.\n\n{describe(finding, now)}{_warning(workspace, finding)}",
        context=lambda index: _context(workspace, index, finding, tests, room),
        scope=scope,
        checks=checks,
        expects_failure=finding.category not in _NO_FAILING_TEST,
        needs_source=finding.category != "test-gap" and not is_test(now.file.path),
        on_record=link,
        kept_copy=_kept_copy(workspace, index),
        tries_commands_first=True,
        finding_ids=[finding.id],
        feature_ids=[finding.feature_id] if finding.feature_id else [],
    )


def _likely_searched(now: Location) -> set[str]:
    stem, cited = stem_of(now.file.path), WORD.findall(now.file.raw_lines(*now.span))[:50]
    symbols = now.file.enclosing(now.span[0])
    # The verdict is about the whole function, once the patch has replaced the cited lines.
    lines = [range(each.line, each.end + 1) for each in symbols if each.kind == "function"] or [range(0)]
    used = (use.name for use in worth_resolving(now.file, lines[-1][:WHOLE_FUNCTION]) if not is_common(use.name))
    names = (*(each.name for each in symbols), stem, stem.removesuffix("s"), *filter(is_distinctive, cited), *used)
    return set(names) - {""}


def _kept_copy(workspace: Workspace, index: Index) -> Path | None:
    """Return the folder in which a large repository's private copy stays, so that it is masked only once."""
    folder = cache_folder().resolve() / "copies" / digest(str(workspace.root))[:16]
    # Agents load the plugins of a checkout that lies above them.
    if len(index.snapshot.paths) < _LARGE_REPOSITORY or any((each / ".git").exists() for each in folder.parents):
        return None
    with suppress(OSError):  # a sandbox may forbid writing there
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder if os.access(folder.parent, os.W_OK) else None


def _warning(workspace: Workspace, finding: Finding) -> str:
    """Return prompt text that says why earlier patches were undone after they had passed their tests."""
    patches = (workspace.store.get(PatchAttempt, name) for name in finding.linked_patch_attempt_ids)
    reasons = [each.failure for each in patches if each and each.failure and each.failure.startswith(SPECIAL_CASED)]
    return "".join(f"\n\nAn earlier patch was undone:\n{quoted(reason[:1000])}" for reason in reasons)


def _find(workspace: Workspace, index: Index, finding: Finding) -> Location:
    if now := Locator(workspace, index).find(finding):
        return now
    hint = f"Switch to its branch or apply its patch, or see `clawsweep revalidate {finding.id}`."
    raise ClawsweepError(f"the code of {finding.id} is not here, or may not be shown to a model", Exit.USAGE, hint)


def _scope(workspace: Workspace, index: Index, finding: Finding, now: Location) -> list[str]:
    """Return the files that a patch may change: those cited or named, and those with callers and callees."""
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
