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
from clawsweep.findings.query import caused_elsewhere
from clawsweep.findings.quotes import lines_of
from clawsweep.findings.status import refresh_features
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


class Recorded(NamedTuple):
    findings: list[Finding]
    new_dismissals: list[str]


def record_findings(
    target: Target, seen: Observations, run: Run, *, gated: bool, accept_new_dismissals: bool
) -> Recorded:
    store = target.workspace.store
    has_work = store.ids(Finding) or seen.claims
    with store.locked() if has_work else nullcontext():
        # Read afresh: another run or a triage may have written during our calls.
        known = KnownFindings(target, gated=gated, accept_new_dismissals=accept_new_dismissals)
        return _Recorder(target, seen, run, known).record()


class _Recorder:
    def __init__(self, target: Target, observed: Observations, run: Run, known: KnownFindings) -> None:
        self._observed, self._run, self._target, self._memory = observed, run, target, known
        self._store = target.workspace.store
        self._added = {file.path: file.added for file in target.files}
        self._changed: dict[str, Finding] = {}
        self._run_by_id = cache(lambda name: self._store.get(Run, name))
        self._is_committed = cache(target.is_committed)

    def record(self) -> Recorded:
        basis = {id(each.claim): each.basis for each in self._observed.claims}
        refuted = [(each.claim, each.refutation) for each in self._observed.claims if each.refutation]
        claims = distinct([each.claim for each in self._observed.claims if not each.refutation])
        known = match(claims, self._memory)
        seen = {}
        for position, claim in enumerate(claims):
            finding = known[position].finding if position in known else self._new(claim)
            seen[finding.id] = self._sighted(finding, claim, basis[id(claim)])
        self._drop(refuted, seen)
        for finding, why in list(fixed_findings(self._target, self._observed, self._memory, seen)):
            self._move(finding, "fixed", why)
        self._follow_edits(seen)
        self._save()
        earlier = [*self._unmentioned(seen), *self._standing(seen)]
        foreign = set() if self._target.change else caused_elsewhere(self._target.workspace.git, earlier)
        findings = [self._as_judged(each) for each in (*seen.values(), *earlier) if each.id not in foreign]
        added = [
            f"{each.place.location}: {each.title} ({each.status})" for each in self._memory.new_dismissals.values()
        ]
        return Recorded(sorted(findings, key=report_order), added)

    def _new(self, claim: Claim) -> Finding:
        name = new_id(claim, self._taken_ids)
        self._taken_ids.add(name)
        fields = claim.model_dump(exclude={"repeats"})
        return Finding.model_validate(
            fields | {"findingId": name, "featureId": "", "signature": f"sig{name[3:]}", "createdByRunId": self._run.id}
        )

    def _sighted(self, finding: Finding, claim: Claim, basis: str | None) -> Finding:
        before = finding.model_copy()
        earlier = {each.path: each for each in reversed(finding.evidence)}  # for fields that we do not know
        finding.evidence = [earlier.get(each.path, each).model_copy(update=dict(each)) for each in claim.evidence]
        decided = finding.status in DISMISSED and finding.reasoning  # it keeps the words that a person judged
        for field in _RATINGS if decided else (*_RATINGS, *_WORDS):
            setattr(finding, field, getattr(claim, field))
        finding.triage = derive_triage(finding.category, finding.confidence)
        finding.created_by_run_id = finding.created_by_run_id or self._run.id
        # What a check cites may be an untouched caller, broken by an edit elsewhere.
        committed = self._is_committed(claim.place.path) and (not claim.check or self._target.is_all_committed)
        finding.last_seen = Sighting(
            branch=self._target.branch,
            commit=self._target.head if committed else None,
            unit=basis,
            broken_by_change=bool(self._target.change) and not claim.preexisting and not self._is_new(claim.place),
        )
        refuted_earlier = (
            finding.status == "false-positive" and finding.history and finding.history[-1].kind == "review"
        )
        if finding.status == "fixed" or refuted_earlier:
            self._move(finding, "open", "Reported again.")
        if finding != before or finding.id not in self._memory.stored_ids:
            self._changed[finding.id] = finding
        return finding

    def _drop(self, refuted: Sequence[tuple[Claim, str]], seen: dict[str, Finding]) -> None:
        for claim, reason in refuted:
            message = f"{claim.place.location}: {claim.title}: refuted: {reason}"
            self._run.errors.append(RunError(message=message, code="refuted-drop"))
        for position, (finding, _) in match([claim for claim, _ in refuted], self._memory).items():
            if finding.id not in seen and finding.status in UNRESOLVED:
                self._move(finding, "false-positive", f"Refuted: {refuted[position][1]}")

    def _follow_edits(self, seen: dict[str, Finding]) -> None:
        for path in self._memory.followed_to.union(self._added):
            for finding, place in self._memory.in_file(path):
                if finding.id not in seen and finding.id in self._memory.stored_ids and place != finding.place:
                    finding.evidence[0] = place
                    self._changed[finding.id] = finding

    def _unmentioned(self, seen: dict[str, Finding]) -> Iterator[Finding]:
        """Earlier findings on the lines under review still count, even if this run did not repeat them."""
        for file in self._target.files:
            for finding, place in self._memory.in_file(file.path):
                unsettled = finding.id not in seen and finding.status in UNRESOLVED
                if unsettled and (self._is_new(place) or self._is_of_this_change(finding)):
                    yield finding

    def _is_new(self, place: Evidence) -> bool:
        return place.path in self._added and not self._added[place.path].isdisjoint(lines_of(place))

    def _standing(self, seen: dict[str, Finding]) -> Iterator[Finding]:
        """Those of the features that were passed over: running a gate again must not lift it."""
        for path in filter(self._memory.cites, self._target.passed_over):
            for finding, _ in self._memory.in_file(path):
                if finding.id not in seen and self._as_judged(finding).status in UNRESOLVED:
                    yield finding

    def _is_of_this_change(self, finding: Finding) -> bool:
        """Such as a defect that a removed line causes, which stands on an unchanged one."""
        last, base = finding.last_seen, self._run.base_sha
        if not last or not base or finding.check or last.branch != self._target.branch:
            return False
        is_in_view = last.commit is not None or isinstance(self._target.index.snapshot, WorkTree)
        first = self._run_by_id(finding.created_by_run_id)
        return is_in_view and first is not None and first.base_sha == base and finding.id in self._ids_in_units

    @cached_property
    def _ids_in_units(self) -> set[str]:
        return {known.finding.id for known in self._memory.in_units(self._observed.units)}

    def _as_judged(self, finding: Finding) -> Finding:
        excuse_fails = finding.status in DISMISSED and not self._memory.is_excused(finding)
        return finding.model_copy(update={"status": "open"}) if excuse_fails else finding

    def _move(self, finding: Finding, status: FindingStatus, why: str) -> None:
        finding.move_to(HistoryEntry(run_id=self._run.id, kind="review", status=status, reasoning=why))
        self._changed[finding.id] = finding

    def _save(self) -> None:
        if orphans := [finding for finding in self._changed.values() if not finding.feature_id]:
            assign_features(self._target.workspace, orphans)
        for finding in self._changed.values():
            self._store.save(finding)
        refresh_features(self._store, self._changed.values())

    @cached_property
    def _taken_ids(self) -> set[str]:
        return self._memory.stored_ids | set(self._memory.findings)


def assign_features(workspace: Workspace, findings: Sequence[Finding]) -> None:
    """Maps the repository only if the stored map lacks a finding's file."""
    places = [(finding, finding.place) for finding in findings if finding.place]
    owners = Owners(workspace.store.mentioning(Feature, {place.path for _, place in places}))
    if not all(owners.of(place.path, place.symbol) for _, place in places):
        owners = Owners(current_features(workspace))
    for finding, place in places:
        if owner := owners.nearest(place.path, place.symbol):
            finding.feature_id = owner.id
