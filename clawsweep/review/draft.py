"""The findings that a model has reported so far in one conversation."""

from collections.abc import Sequence

from clawsweep.context.sources import UnitWithContext
from clawsweep.findings.claim import Claim
from clawsweep.findings.quotes import same_place
from clawsweep.review.answers import Malformed, QuickAnswer, Reported
from clawsweep.review.cache import DroppedClaim
from clawsweep.review.evidence import check_finding, prose
from clawsweep.source.index import Index
from clawsweep.text import squeeze

_CLEANUP = ("maintainability", "performance")
_MOST_SUMMARY = 700


class Draft:
    """Each finding gets an id, and stands until the model corrects or withdraws it by that id. Silence loses none."""

    def __init__(self, index: Index, units: Sequence[UnitWithContext], *, cleanup_only: bool) -> None:
        self.summary = ""
        self.resolved: list[str] = []
        self._index, self._units, self._cleanup_only = index, units, cleanup_only
        self._entries: dict[str, Claim | DroppedClaim] = {}
        self._count = 0

    @property
    def claims(self) -> list[Claim]:
        return [each for each in self._entries.values() if isinstance(each, Claim)]

    @property
    def dropped(self) -> list[DroppedClaim]:
        return [each for each in self._entries.values() if isinstance(each, DroppedClaim)]

    def take(self, answer: QuickAnswer) -> tuple[list[str], list[str]]:
        """Add an answer. Returns a line for each new finding that was placed, and for each that needs repair."""
        self.summary = squeeze(prose(answer.summary or ""))[:_MOST_SUMMARY] or self.summary
        self.resolved += answer.resolved
        earlier = {name: each for name, each in self._entries.items() if name not in answer.resolved}
        new, corrected = {}, {}
        for reported in answer.findings:
            entry = self._checked(reported)
            name = next((name for name, old in earlier.items() if _corrects(reported, entry, name, old)), None)
            if name is None:
                self._count += 1
                new[f"r{self._count}"] = entry
                continue
            old = earlier.pop(name)
            if isinstance(entry, Claim) and entry.repeats == name:
                entry.repeats = old.repeats if isinstance(old, Claim) else None
            corrected[name] = old if isinstance(old, Claim) and isinstance(entry, DroppedClaim) else entry
        self._entries = earlier | corrected | new
        placed = [
            f"{name} {each.place.location} [{each.severity}, {each.confidence} confidence] {each.title}"
            for name, each in new.items()
            if isinstance(each, Claim)
        ]
        unplaced = [
            f"{name} {each.message} {each.reasoning}"
            for name, each in new.items()
            if isinstance(each, DroppedClaim) and each.severity
        ]
        return placed, unplaced

    def _checked(self, reported: Reported) -> Claim | DroppedClaim:
        if isinstance(reported, Malformed):  # its severity is unknown, so it may be the worst
            return DroppedClaim(code="schema-drop", message=_short(reported), severity="critical")
        if self._cleanup_only and reported.category not in _CLEANUP:
            return DroppedClaim(
                code="mode-drop", message=_short(f"{reported.title}: {reported.category} is not cleanup")
            )
        if claim := check_finding(reported, self._index, self._units):
            return claim
        path = reported.evidence[0].path if reported.evidence else "any file"
        message = _short(f"{reported.title}: its quote is not in {path}")
        about = {"severity": reported.severity, "path": _short(path), "reasoning": _short(reported.reasoning)}
        return DroppedClaim(code="validation-drop", message=message).model_copy(update=about)


def _corrects(reported: Reported, entry: Claim | DroppedClaim, name: str, old: Claim | DroppedClaim) -> bool:
    """Whether a report is an earlier one again: by its id, or else by its title."""
    if isinstance(reported, Malformed):
        return entry == old
    if reported.repeats == name:
        return True
    if isinstance(old, DroppedClaim):
        return old.message.startswith(f"{_short(reported.title)}: ")
    return isinstance(entry, Claim) and entry.title == old.title and same_place(entry.place, old.place)


def _short(text: str) -> str:
    return squeeze(prose(text))[:400]
