"""Writing a run's claims into the store: new findings, repeated ones, and those that are gone."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from clawsweep.repo.snapshots import WorkTree
from clawsweep.review.claims import Claim
from clawsweep.review.closing import fixed_findings
from clawsweep.review.identity import distinct, match, new_id
from clawsweep.review.listing import caused_elsewhere
from clawsweep.review.memory import Memory
from clawsweep.review.places import lines_of
from clawsweep.review.plan import Plan
from clawsweep.review.statuses import refresh_features
from clawsweep.state.enums import DISMISSED, UNRESOLVED, FindingStatus
from clawsweep.state.findings import Evidence, Finding, HistoryEntry, Sighting, derive_triage, report_order
from clawsweep.state.runs import Run, RunError

_RATINGS = ("severity", "confidence", "preexisting")
_WORDS = ("title", "reasoning", "reproduction", "recommendation")


class Recorded(NamedTuple):
    findings: list[Finding]
    new_dismissals: list[str]


def record_findings(plan: Plan, run: Run) -> Recorded:
    store = plan.target.workspace.store
    if not store.ids(Finding) and not plan.checked and not any(each.claims for each in plan.results.by_unit.values()):
        return _Ledger(plan, run).record()  # nothing to write, so no lock to wait for
    with store.locked():  # read afresh: another run or a triage may have written during our calls
        return _Ledger(plan, run).record()


class _Ledger:
    def __init__(self, plan: Plan, run: Run) -> None:
        self._plan, self._run, self._target = plan, run, plan.target
        self._store = plan.target.workspace.store
        self._memory = Memory(plan.target, plan.request)
        self._added = {file.path: file.added for file in plan.target.files}
        self._changed: dict[str, Finding] = {}
        self._run_by_id = cache(lambda name: self._store.get(Run, name))
        self._is_committed = cache(plan.target.is_committed)

    def record(self) -> Recorded:
        basis = {id(claim): self._run.base_sha for claim in self._plan.checked}
        standing, refuted = list(self._plan.checked), []
        for claim, key, refutation in self._model_claims():
            basis[id(claim)] = key
            if refutation:
                refuted.append((claim, refutation))
            else:
                standing.append(claim)
        claims = distinct(standing)
        known = match(claims, self._memory)
        seen = {}
        for position, claim in enumerate(claims):
            finding = known[position].finding if position in known else self._new(claim)
            seen[finding.id] = self._sighted(finding, claim, basis[id(claim)])
        self._drop(refuted, seen)
        for finding, why in list(fixed_findings(self._plan, self._memory, seen)):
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

    def _model_claims(self) -> Iterator[tuple[Claim, str, str]]:
        results = self._plan.results
        for unit in self._plan.units:
            if result := results.by_unit.get(unit):
                refutations = result.refutations if self._plan.request.verify else None
                for claim, refutation in zip(result.claims, refutations or [""] * len(result.claims), strict=True):
                    yield claim, results.keys[unit], refutation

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
        return {known.finding.id for known in self._memory.in_units(self._plan.units)}

    def _as_judged(self, finding: Finding) -> Finding:
        excuse_fails = finding.status in DISMISSED and not self._memory.is_excused(finding)
        return finding.model_copy(update={"status": "open"}) if excuse_fails else finding

    def _move(self, finding: Finding, status: FindingStatus, why: str) -> None:
        finding.move_to(HistoryEntry(run_id=self._run.id, kind="review", status=status, reasoning=why))
        self._changed[finding.id] = finding

    def _save(self) -> None:
        if orphans := [finding for finding in self._changed.values() if not finding.feature_id]:
            from clawsweep.review.selection import assign_features

            assign_features(self._target.workspace, orphans)
        for finding in self._changed.values():
            self._store.save(finding)
        refresh_features(self._store, self._changed.values())

    @cached_property
    def _taken_ids(self) -> set[str]:
        return self._memory.stored_ids | set(self._memory.findings)
