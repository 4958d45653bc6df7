"""Matching new claims to stored findings, by their place in the code and never by title or line number."""

from collections import defaultdict
from collections.abc import Container, Sequence
from itertools import count

from clawsweep.findings.claim import Claim
from clawsweep.findings.known import Known, KnownFindings
from clawsweep.findings.quotes import lines_of, same_place, span_of
from clawsweep.state.base import short_id
from clawsweep.state.enums import CONFIDENCES, DISMISSED, SEVERITIES
from clawsweep.state.findings import Evidence
from clawsweep.text import compact, overlap

_ALIKE = 0.5  # the share of their words that two titles of one defect have in common


def distinct(claims: Sequence[Claim]) -> list[Claim]:
    """Returns one claim for each defect. The earliest stays, so list those of built-in checks first."""
    kept: list[Claim] = []
    on_line: dict[tuple[str, int], list[Claim]] = defaultdict(list)
    for claim in claims:
        neighbours = [on_line[claim.place.path, line] for line in lines_of(claim.place)]
        twins = [other for earlier in neighbours for other in earlier if _same_defect(claim, other)]
        if twins:
            keep_graver_rating(twins[0], claim)
        else:
            for earlier in (kept, *neighbours):
                earlier.append(claim)
    return kept


def keep_graver_rating(kept: Claim, twin: Claim) -> None:
    """Gives the kept claim the graver rating of the two, so that the order of the reports lifts no gate."""
    kept.severity = min(kept.severity, twin.severity, key=SEVERITIES.index)
    kept.confidence = min(kept.confidence, twin.confidence, key=CONFIDENCES.index)
    kept.preexisting &= twin.preexisting


def match(claims: Sequence[Claim], stored: KnownFindings) -> dict[int, Known]:
    """Returns the known finding that each claim repeats, by the claim's position. Two defects on one line stay two."""
    alike: dict[tuple[str, str, str], list[Known]] = defaultdict(list)
    for path in {claim.place.path for claim in claims}:
        for known in stored.in_file(path):
            if known.place.symbol:
                alike[_identity(known.place)].append(known)
    pairs = [
        (_likeness(claim, known, stored), position, known)
        for position, claim in enumerate(claims)
        for known in (*stored.on_lines(claim.place.path, lines_of(claim.place)), *alike[_identity(claim.place)])
        if _may_repeat(claim, known)
    ]
    matched: dict[int, Known] = {}
    taken: set[str] = set()
    for _, position, known in sorted(pairs, key=lambda pair: pair[0], reverse=True):
        if position not in matched and known.finding.id not in taken:
            matched[position] = known
            taken.add(known.finding.id)
    return matched


def new_id(claim: Claim, taken: Container[str]) -> str:
    """Returns an unused id. It is the same on every machine for the same code, so it serves as a fingerprint."""
    parts = *_identity(claim.place), claim.check or claim.linter or claim.category
    return next(name for number in count() if (name := short_id("fnd", *parts, str(number))) not in taken)


def _same_defect(claim: Claim, earlier: Claim) -> bool:
    if claim.linter != earlier.linter:  # a linter's remark on a line says nothing of a defect there
        return False
    if earlier.check and not claim.check:
        family = ("security",) if earlier.category == "security" else ("bug", "api-contract", "build-release")
        return claim.category in family
    return claim.category == earlier.category and title_overlap(claim.title, earlier.title) == 1


def _may_repeat(claim: Claim, known: Known) -> bool:
    finding, place = known
    if (claim.check, claim.linter) != (finding.check, finding.linter):
        return False
    # Equal lines in one symbol are one place, unless a nearer claim takes it first.
    twin = bool(place.symbol) and _identity(place) == _identity(claim.place)
    if claim.repeats == finding.id:
        return True
    # A dismissal covers the lines that a person judged, and a finding without lines does not cover its whole file.
    (start, end), (first, last) = span_of(claim.place), span_of(place)
    covered = twin or first <= start <= end <= last or (first > 0 and finding.status not in DISMISSED)
    return claim.category == finding.category and (covered or title_overlap(claim.title, finding.title) >= _ALIKE)


def _identity(place: Evidence) -> tuple[str, str, str]:
    return place.path, place.symbol or "", compact(place.quote or "")


def _likeness(claim: Claim, known: Known, stored: KnownFindings) -> tuple[bool, bool, float, bool]:
    named, words = claim.repeats == known.finding.id, title_overlap(claim.title, known.finding.title)
    return same_place(claim.place, known.place), named, words, stored.is_excused(known.finding)


def title_overlap(one: str, other: str) -> float:
    """Returns the share of their words that two titles have in common."""
    return overlap(set(one.lower().split()), set(other.lower().split()))
