"""Writing a run's claims into the store: new findings, repeated ones, and those that are gone."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import cache, cached_property
from typing import NamedTuple

from clawsweep.changes.target import Target
from clawsweep.findings.claim import Claim, Observations
from clawsweep.findings.closing import fixed_findings
from clawsweep.findings.identity import distinct, match, new_id
from clawsweep.findings.known import KnownFindings
from clawsweep.findings.locate import file_digest
from clawsweep.findings.quotes import lines_of
from clawsweep.findings.status import digests_around, move, refresh_features
from clawsweep.mapping.ownership import Owners
from clawsweep.mapping.update import current_features
from clawsweep.repo.snapshots import WorkTree
from clawsweep.state.enums import DISMISSED, UNRESOLVED, FindingStatus
from clawsweep.state.features import Feature
from clawsweep.state.findings import Evidence, Finding, HistoryEntry, Sighting, derive_triage, report_order
from clawsweep.state.runs import Run, RunError
from clawsweep.workspace import Workspace

_RATINGS = ("severity", "confidence", "preexisting")
_WORDS = ("title", "reasoning", "reproduction", "recommendation", "replacement")
_MOST_CAUSES = 20  # files


class Recorded(NamedTuple):
    findings: list[Finding]  # all that count for this run, dismissed ones too, most severe first
    new_dismissals: list[str]  # descriptions of those that the change itself adds


def record_findings(
    target: Target, seen: Observations, run: Run, *, gated: bool, accept_new_dismissals: bool
) -> Recorded:
    """Stores what a review found, closes what it shows to be fixed, and returns the findings that count for it."""
    store = target.workspace.store
    has_work = store.ids(Finding) or seen.claims
    with store.locked() if has_work else nullcontext():
        # Read afresh: another run or a triage may have written during our calls.
        known = KnownFindings(target, gated=gated, accept_new_dismissals=accept_new_dismissals)
        return _Recorder(target, seen, run, known).record()


class _Recorder:
    def __init__(self, target: Target, observed: Observations, run: Run, known: KnownFindings) -> None:
        self._observed, self._run, self._target, self._known = observed, run, target, known
        self._store = target.workspace.store
        self._added = {file.path: file.added for file in target.files}
        self._changed: dict[str, Finding] = {}
        self._run_by_id = cache(lambda name: self._store.get(Run, name))
        self._is_checkout = not target.change or target.change.is_checkout
        self._is_committed = cache(target.is_committed)
        self._digest_before = cache(lambda path: file_digest(target.trusted, path))

    def record(self) -> Recorded:
        basis = {id(each.claim): each.basis for each in self._observed.claims}
        refuted = [(each.claim, each.refutation) for each in self._observed.claims if each.refutation]
        claims = distinct([each.claim for each in self._observed.claims if not each.refutation])
        repeated = match(claims, self._known)
        seen = {}
        for position, claim in enumerate(claims):
            finding = repeated[position].finding if position in repeated else self._new(claim)
            finding = finding if self._may_change(finding) else finding.model_copy(deep=True)
            seen[finding.id] = self._sighted(finding, claim, basis[id(claim)])
        self._drop(refuted, seen)
        unresolved = (each for each in self._known.findings.values() if each.status in UNRESOLVED)
        unreported = [each for each in unresolved if each.id not in seen and self._may_change(each)]
        for finding, why in list(fixed_findings(self._target, self._observed, self._known, unreported)):
            self._move(finding, "fixed", why)
        self._follow_edits(seen)
        self._save()
        findings = [*map(self._known.as_judged, seen.values()), *self._still_standing(seen)]
        added = [f"{each.place.location}: {each.title} ({each.status})" for each in self._known.new_dismissals.values()]
        return Recorded(sorted(findings, key=report_order), added)

    def _new(self, claim: Claim) -> Finding:
        name = new_id(claim, self._taken_ids)
        self._taken_ids.add(name)
        fields = claim.model_dump(exclude={"repeats"})
        return Finding.model_validate(
            fields | {"findingId": name, "featureId": "", "signature": f"sig{name[3:]}", "createdByRunId": self._run.id}
        )

    def _sighted(self, finding: Finding, claim: Claim, basis: str | None) -> Finding:
        """Updates a finding from the claim that reports it, and returns it."""
        before = finding.model_copy()
        earlier = {each.path: each for each in reversed(finding.evidence)}  # for fields that we do not know
        finding.evidence = [earlier.get(each.path, each).model_copy(update=dict(each)) for each in claim.evidence]
        decided = finding.status in DISMISSED and finding.reasoning  # it keeps the words that a person judged
        for field in _RATINGS if decided else (*_RATINGS, *_WORDS):
            setattr(finding, field, getattr(claim, field))
        finding.triage = derive_triage(finding.category, finding.confidence)
        finding.created_by_run_id = finding.created_by_run_id or self._run.id
        is_broken = bool(self._target.change) and not claim.preexisting and not self._is_new(claim.place)
        # What a check cites may be an untouched caller, broken by an edit elsewhere.
        committed = self._is_committed(claim.place.path) and (not claim.check or self._target.is_all_committed)
        finding.last_seen = Sighting(
            branch=self._target.branch,
            commit=self._target.head if committed else None,
            checked_out=self._is_checkout,
            unit=basis,
            broken_by_change=is_broken,
            before={} if claim.preexisting else self._causes(claim, anywhere=is_broken),
            digests=digests_around(claim.evidence, self._target.index),
        )
        refuted_earlier = (
            finding.status == "false-positive" and finding.history and finding.history[-1].kind == "review"
        )
        if finding.status == "fixed" or refuted_earlier:
            self._move(finding, "open", "Reported again.")
        finding.changed_by_fix = [] if finding.status == "uncertain" else None
        if finding != before or finding.id not in self._known.stored_ids:
            self._changed[finding.id] = finding
        return finding

    def _causes(self, claim: Claim, *, anywhere: bool) -> dict[str, str]:
        """Returns the digests, before the change, of the claim's file or, with `anywhere`, of all the changed files."""
        changed = [entry.path for entry in self._target.change.entries] if self._target.change else []
        cited = [each.path for each in (claim.evidence if anywhere else [claim.place]) if each.path in changed]
        paths = [*cited, *(self._added if anywhere and len(self._added) <= _MOST_CAUSES else ())]
        return {path: self._digest_before(path) for path in paths}

    def _may_change(self, finding: Finding) -> bool:
        """Returns whether this review may write the record. One of other commits leaves the checkout's alone."""
        if self._is_checkout or finding.id not in self._known.findings:
            return True
        return self._known.locator.origin(finding) == "own" and self._known.work_tree.origin(finding) != "own"

    def _drop(self, refuted: Sequence[tuple[Claim, str]], seen: dict[str, Finding]) -> None:
        """Notes the claims that verification refuted, and dismisses the open findings that they repeat."""
        for claim, reason in refuted:
            message = f"{claim.place.location}: {claim.title}: refuted: {reason}"
            self._run.errors.append(RunError(message=message, code="refuted-drop"))
        for position, (finding, _) in match([claim for claim, _ in refuted], self._known).items():
            if finding.id not in seen and finding.status in UNRESOLVED and self._may_change(finding):
                self._move(finding, "false-positive", f"Refuted: {refuted[position][1]}")

    def _follow_edits(self, seen: dict[str, Finding]) -> None:
        """Stores the present places of the findings in the files under review."""
        for path in self._known.moved_to.union(self._added):
            for finding, _ in self._known.in_file(path):
                is_ours = finding.id not in seen and finding.id in self._known.stored_ids and self._may_change(finding)
                if is_ours and (evidence := self._known.locator.evidence(finding)) != finding.evidence:
                    finding.evidence = evidence
                    self._changed[finding.id] = finding

    def _still_standing(self, seen: dict[str, Finding]) -> Iterator[Finding]:
        """Yields the earlier findings that count though this run did not repeat them: a rerun must lift no gate.

        They are those on the lines under review, and those of the features that were passed over.
        """
        passed_over, locator = self._target.passed_over, self._known.locator
        for path in passed_over.union(self._added):
            for finding, place in self._known.in_file(path):
                is_in_change = self._is_new(place) or self._is_of_this_change(finding)
                counts = path in passed_over or (is_in_change and finding.status not in DISMISSED)
                if counts and finding.id not in seen and self._has_reporter(finding):
                    judged = self._known.as_judged(finding)
                    if judged.status in UNRESOLVED and locator.presence(finding) == "here":
                        yield judged.model_copy(update={"evidence": locator.evidence(finding)})

    def _has_reporter(self, finding: Finding) -> bool:
        """Returns whether whoever found it, a check, a linter or a model, takes part in this run."""
        if finding.linter:
            return finding.linter in self._observed.linters
        return bool(finding.check) or self._run.provider != "none"

    def _is_new(self, place: Evidence) -> bool:
        return place.path in self._added and not self._added[place.path].isdisjoint(lines_of(place))

    def _is_of_this_change(self, finding: Finding) -> bool:
        """Returns whether an earlier review of this change found it, as for a defect that a removed line causes."""
        last, base = finding.last_seen, self._run.base_sha
        if not last or not base or finding.check or finding.linter or last.branch != self._target.branch:
            return False
        is_in_view = last.commit is not None or isinstance(self._target.index.snapshot, WorkTree)
        first = self._run_by_id(finding.created_by_run_id)
        return is_in_view and first is not None and first.base_sha == base and finding.id in self._ids_in_units

    @cached_property
    def _ids_in_units(self) -> set[str]:
        return {known.finding.id for known in self._known.in_units(self._observed.units)}

    def _move(self, finding: Finding, status: FindingStatus, why: str) -> None:
        entry = HistoryEntry(run_id=self._run.id, kind="review", status=status, reasoning=why)
        move(finding, entry, self._known.locator)
        self._changed[finding.id] = finding

    def _save(self) -> None:
        """Writes the changed findings, but for the copies of records that this review may not change."""
        changed = [each for each in self._changed.values() if self._known.findings.get(each.id, each) is each]
        if orphans := [finding for finding in changed if not finding.feature_id]:
            assign_features(self._target.workspace, orphans)
        for finding in changed:
            self._store.save(finding)
        refresh_features(self._store, changed)

    @cached_property
    def _taken_ids(self) -> set[str]:
        return self._known.stored_ids | set(self._known.findings)


def assign_features(workspace: Workspace, findings: Sequence[Finding]) -> None:
    """Links each finding to the feature that owns its file. Maps the repository if the stored map lacks one."""
    places = [(finding, finding.place) for finding in findings if finding.place]
    owners = Owners(workspace.store.mentioning(Feature, {place.path for _, place in places}))
    if not all(owners.of(place.path, place.symbol) for _, place in places):
        owners = Owners(current_features(workspace))
    for finding, place in places:
        if owner := owners.nearest(place.path, place.symbol):
            finding.feature_id = owner.id
