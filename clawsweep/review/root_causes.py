"""Merging the claims that different packets make about one root cause. Within a packet the model has done that."""

from collections import defaultdict
from collections.abc import Iterable

from clawsweep.findings.claim import Claim, Observation
from clawsweep.findings.identity import keep_graver_rating, title_overlap
from clawsweep.findings.quotes import same_place
from clawsweep.review.evidence import MAX_EVIDENCE
from clawsweep.state.findings import Evidence

_FAMILIES = {"api-contract": "bug", "build-release": "bug", "data-loss": "bug", "concurrency": "bug"}


def one_for_each_cause(observations: Iterable[tuple[Observation, str]]) -> list[Observation]:
    """The observations, each given with the id of the answer that held it, without second reports of a root cause."""
    kept: list[Observation] = []
    citing: dict[str, list[tuple[Claim, set[str]]]] = defaultdict(list)  # by path: a kept claim, and its answers
    for observation, answer in observations:
        claim = observation.claim.model_copy()
        paths = dict.fromkeys(each.path for each in claim.evidence) if not observation.refutation else {}
        others = (entry for path in paths for entry in citing[path] if answer not in entry[1])
        if twin := next((entry for entry in others if _same_cause(claim, entry[0])), None):
            _absorb(twin[0], claim)
            twin[1].add(answer)
            continue
        kept.append(observation._replace(claim=claim))
        entry = claim, {answer}
        for path in paths:
            citing[path].append(entry)
    return kept


def _same_cause(one: Claim, other: Claim) -> bool:
    """The less of their evidence two claims share, the more of their titles they must."""
    if _FAMILIES.get(one.category, one.category) != _FAMILIES.get(other.category, other.category):
        return False
    places_cited = _cites(one, other.place) + _cites(other, one.place)
    if not any(_cites(one, evidence) for evidence in other.evidence):
        return False
    return title_overlap(one.title, other.title) >= (0.5, 0.2, 0)[places_cited]


def _cites(claim: Claim, place: Evidence) -> bool:
    return any(same_place(evidence, place) for evidence in claim.evidence)


def _absorb(kept: Claim, twin: Claim) -> None:
    """Give the kept claim its twin's places and words, so that a wrong merge loses nothing."""
    keep_graver_rating(kept, twin)
    kept.evidence = [*kept.evidence, *(each for each in twin.evidence if not _cites(kept, each))][: 2 * MAX_EVIDENCE]
    if twin.title != kept.title:
        kept.reasoning += f"\n\nAlso reported at {twin.place.location}: {twin.title}. {twin.reasoning}"
