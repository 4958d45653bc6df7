"""What a review learned about each unit, and its cache."""

from functools import cache

from pydantic import Field, ValidationError

from clawsweep.context.sources import UnitWithContext
from clawsweep.findings.claim import Claim
from clawsweep.findings.quotes import relocate
from clawsweep.source.index import Index
from clawsweep.state.base import Model
from clawsweep.state.cache import Cache
from clawsweep.state.findings import Evidence
from clawsweep.state.runs import RunError
from clawsweep.text import digest


class UnitResult(Model):
    start: int  # where the unit stood, so that cited lines can move with it
    claims: list[Claim] = Field(default_factory=list)
    dropped: list[RunError] = Field(default_factory=list)
    resolved: list[str] = Field(default_factory=list)
    refutations: list[str] | None = None  # one per claim, empty where it stands; None until verified
    refuted_by: list[Evidence] = Field(default_factory=list)
    asked_for: list[str] = Field(default_factory=list)  # the names that the model wanted to see
    was_shown: str = ""  # a digest of their declarations

    @property
    def is_unverified(self) -> bool:
        return bool(self.claims) and self.refutations is None


class Results:
    def __init__(self, keys: dict[UnitWithContext, str], index: Index) -> None:
        self.keys = keys
        self._index = index
        self._cache = Cache("reviews")
        self.declarations_digest = cache(self._declarations_digest)
        self.by_unit = {unit: result for unit in keys if (result := self._load(unit))}

    @property
    def lost_a_finding(self) -> bool:
        """To its form, so that nobody knows which unit it was about."""
        return any(error.code == "schema-drop" for result in self.by_unit.values() for error in result.dropped)

    def put(self, unit: UnitWithContext, result: UnitResult) -> None:
        self.by_unit[unit] = result
        self._cache.put(self.keys[unit], result.model_dump(mode="json", exclude_defaults=True))

    def _load(self, unit: UnitWithContext) -> UnitResult | None:
        """A result that cites or rests on code which has since changed is a miss."""
        if (stored := self._cache.get(self.keys[unit])) is None:
            return None
        try:
            result = UnitResult.model_validate(stored)
        except ValidationError:
            return None
        if result.asked_for and result.was_shown != self.declarations_digest(*result.asked_for):
            return None
        if not all(self._moved(each, unit, 0) for each in result.refuted_by):
            result.refutations, result.refuted_by = None, []
        for claim in result.claims:
            moved = [self._moved(each, unit, unit.start - result.start) for each in claim.evidence]
            if None in moved:
                return None
            claim.evidence = list(filter(None, moved))
        result.start = unit.start
        return result

    def _declarations_digest(self, *names: str) -> str:
        from clawsweep.context.requested import look_up

        declarations = (each for each in look_up(self._index, names) if not each.line)
        return digest(*(each.file.raw_lines(each.start, each.end) for each in declarations))

    def _moved(self, evidence: Evidence, unit: UnitWithContext, shift: int) -> Evidence | None:
        if evidence.start_line is None:
            return evidence
        if evidence.path == unit.file.path:
            evidence.start_line += shift
        file = self._index.file(evidence.path)
        return relocate(file, evidence) if file else None
