"""What a model said about each unit, and the cache that keeps it while the code that it rests on is unchanged."""

from collections.abc import Mapping

from pydantic import Field, ValidationError

from clawsweep.changes.target import Target
from clawsweep.context.lookups import Lookups
from clawsweep.context.sources import UnitWithContext
from clawsweep.findings.claim import Claim
from clawsweep.findings.quotes import relocate
from clawsweep.repo.paths import name_of
from clawsweep.state.base import Model
from clawsweep.state.cache import Cache
from clawsweep.state.enums import Severity
from clawsweep.state.findings import Evidence


class Refutation(Model):
    reason: str
    evidence: Evidence
    looked_up: dict[str, str] = Field(default={})


class JudgedClaim(Model):
    """A claim with its verdict."""

    claim: Claim
    verified: bool = False
    refutation: Refutation | None = None


class DroppedClaim(Model):
    """A report that could not be used."""

    code: str
    message: str
    severity: Severity | None = None  # None where it is dropped on purpose, so that no gate need mind it
    path: str = ""
    reasoning: str = ""


class UnitResult(Model):
    start: int  # where the unit stood, so that cited lines can move with it
    answer: str = ""  # the same for the units that were reviewed together
    made_at: str = ""
    summary: str = ""  # of the whole change
    claims: list[JudgedClaim] = Field(default=[])
    dropped: list[DroppedClaim] = Field(default=[])
    resolved: list[str] = Field(default=[])
    looked_up: dict[str, str] = Field(default={})  # each request, with the digest of its answer
    files_named: list[str] = Field(default=[])  # the changed files that its claims speak of
    hunted: bool = False


Results = dict[UnitWithContext, UnitResult]


class ResultCache:
    def __init__(self, keys: dict[UnitWithContext, str], target: Target, lookups: Lookups) -> None:
        self.keys = keys
        self._target, self._lookups = target, lookups
        self._cache = Cache("reviews")

    def load(self) -> Results:
        """The results that still hold, with their claims moved to where the cited lines are now."""
        return {unit: result for unit in self.keys if (result := self._load(unit))}

    def save(self, results: Results) -> None:
        for unit, result in results.items():
            stored = result.model_copy(update={"files_named": self._files_named(result)})
            self._cache.put(self.keys[unit], stored.model_dump(mode="json", exclude_defaults=True))

    def still_holds(self, looked_up: Mapping[str, str]) -> bool:
        """Whether each look-up would get the same answer today."""
        return all(self._lookups.digest(request) == was for request, was in looked_up.items())

    def _load(self, unit: UnitWithContext) -> UnitResult | None:
        if (stored := self._cache.get(self.keys[unit])) is None:
            return None
        try:
            result = UnitResult.model_validate(stored)
        except ValidationError:
            return None
        if result.files_named != self._files_named(result) or not self.still_holds(result.looked_up):
            return None
        for each in result.claims:
            moved = [self._moved(evidence, unit, unit.start - result.start) for evidence in each.claim.evidence]
            if None in moved:
                return None
            each.claim.evidence = list(filter(None, moved))
            if (why := each.refutation) and not (
                self._moved(why.evidence, unit, 0) and self.still_holds(why.looked_up)
            ):
                each.verified, each.refutation = False, None
        result.start = unit.start
        return result

    def _files_named(self, result: UnitResult) -> list[str]:
        """The changed files that the claims name. "The lock file was not updated" must lapse once it is."""
        words = " ".join(
            f"{each.claim.title} {each.claim.reasoning} {each.claim.recommendation}" for each in result.claims
        )
        change = self._target.change
        return [entry.path for entry in change.entries if name_of(entry.path) in words] if change and words else []

    def _moved(self, evidence: Evidence, unit: UnitWithContext, shift: int) -> Evidence | None:
        if evidence.start_line is None:
            return evidence
        if evidence.path == unit.file.path:
            evidence.start_line += shift
        file = self._target.index.file(evidence.path)
        return relocate(file, evidence) if file else None
