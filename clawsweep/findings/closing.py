"""Which open findings a review shows to be fixed. A model's silence closes none."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from clawsweep.changes.target import Target
from clawsweep.findings.claim import Observations
from clawsweep.findings.known import KnownFindings
from clawsweep.findings.status import CODE_IS_GONE
from clawsweep.state.findings import Finding


def fixed_findings(
    target: Target, observed: Observations, known: KnownFindings, unreported: Sequence[Finding]
) -> Iterator[tuple[Finding, str]]:
    """Yields those of the open findings that the review did not report and shows to be fixed, each with the reason."""
    scope = _Scope(target, observed, known)
    for finding in unreported:
        if finding.linter and finding.linter not in observed.linters:
            continue
        if finding.id in scope.resolved_ids:
            yield finding, "The reviewer found that it no longer holds."
        elif (finding.check or finding.linter) and scope.was_checked_again(finding):
            yield finding, f"{finding.linter or 'The check'} no longer finds it."
        elif scope.shows_code_gone(finding):
            yield finding, CODE_IS_GONE


class _Scope:
    """What one review has looked at, and so may close."""

    def __init__(self, target: Target, observed: Observations, known: KnownFindings) -> None:
        self._target, self._observed, self._known = target, observed, known
        self._files = {path: file for file in target.files for path in (file.renamed_from, file.path) if path}
        self._skipped = {account.path for account in target.skipped}
        self._read_by_model = {unit.file.path for unit in observed.units}
        self._is_whole_change = bool(target.checked_since) and not (target.change and target.change.is_partial)

    @cached_property
    def resolved_ids(self) -> set[str]:
        """The findings that the model calls resolved. Its word counts only for code that was edited since."""
        observed = self._observed
        return {
            finding.id
            for unit in (observed.units if observed.resolved else ())
            for finding, _ in self._known.in_units([unit])
            if finding.id in observed.resolved and not (finding.check or finding.linter)
            if finding.last_seen is None or finding.last_seen.unit != observed.units[unit]
        }

    def shows_code_gone(self, finding: Finding) -> bool:
        """Returns whether the cited code is missing from files that this review covers, and from the work tree."""
        target, locator = self._target, self._known.locator
        if not finding.place or finding.place.path in self._skipped:
            return False
        is_whole_audit = not target.change and 0 < len(target.all_features) == len(target.features)
        covers_all = finding.last_seen is not None and (self._is_whole_change or is_whole_audit)
        if not (covers_all or finding.place.path in self._files) or locator.place(finding):
            return False
        presence = locator.presence(finding)
        if presence == "elsewhere" or self._known.work_tree.place(finding):
            return False
        # Edited code may hold the defect still, so whoever found it must have looked again.
        path = locator.evidence(finding)[0].path
        return presence == "gone" or path in (self._files if finding.check or finding.linter else self._read_by_model)

    def was_checked_again(self, finding: Finding) -> bool:
        """Returns whether this review covers the change in which a built-in check or a linter found it."""
        target, last, place = self._target, finding.last_seen, finding.place
        choice, git = target.choice, target.workspace.git
        base = target.checked_since or (target.change and target.change.before.sha)
        if not (last and place and choice and base and git) or last.branch != target.branch:
            return False
        if not (self._is_whole_change or {place.path, *last.before} <= self._files.keys()):
            return False
        if not choice.include_dirty and last.commit is None:
            return False
        if last.unit == base:
            return True
        # A rebase moves the base too. But once the work is part of the base, no check looks at it any more.
        if not (choice.own_commits and not choice.since and base != target.head):
            return False
        if last.commit:
            return not git.is_ancestor(last.commit, base)
        now = self._known.locator.place(finding)
        return bool(now and now.path in self._files and now.start_line in self._files[now.path].added)
