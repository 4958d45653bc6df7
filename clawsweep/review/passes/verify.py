"""The pass that tries to refute each doubtful claim that would fail the gate. A refutation needs a true quote."""

from pathlib import Path

from clawsweep.context.sources import BROKEN_USE, Snippet, UnitWithContext
from clawsweep.findings.quotes import span_of
from clawsweep.review.answers import VerifyAnswer
from clawsweep.review.cache import JudgedClaim, Refutation, Results
from clawsweep.review.conversation import Conversation
from clawsweep.review.evidence import check_quote, prose
from clawsweep.review.packets import Packet
from clawsweep.review.plan import Plan
from clawsweep.source.excerpts import quoted
from clawsweep.text import squeeze

_AROUND = 20  # lines shown on each side of a claim's evidence


def unverified(plan: Plan, results: Results) -> list[UnitWithContext]:
    return [unit for unit in plan.units if unit in results and _doubtful(plan, results, [unit])]


def verify_prompt(plan: Plan, results: Results, units: list[UnitWithContext]) -> str:
    claims = [each.claim for each in _doubtful(plan, results, units)]
    listed = "\n\n".join(
        f"Claim {number}\n"
        + quoted(f"{claim.place.location}: {claim.title}\n{claim.reasoning[:1200]}\n{(claim.reproduction or '')[:800]}")
        for number, claim in enumerate(claims, 1)
    )
    places = ((plan.target.index.file(each.path), *span_of(each)) for claim in claims for each in claim.evidence)
    cited = [
        Snippet(BROKEN_USE + 1, file, max(start - _AROUND, 1), end + _AROUND, "cited", start)
        for file, start, end in places
        if file and start
    ]
    return plan.prompter.verify(units, listed, cited)


def verify(plan: Plan, results: Results, packet: Packet, workdir: Path | None) -> Results:
    """The units' results, with a verdict on each doubtful claim."""
    conversation = Conversation(plan, "verify", packet.prompt, workdir)
    answer = conversation.ask(VerifyAnswer)
    while found := conversation.look_up(answer.need):
        conversation.go_on(found, "Give a verdict on every claim.")
        answer = conversation.ask(VerifyAnswer)
    refutations = {
        verdict.claim: Refutation(
            reason=squeeze(prose(verdict.reasoning))[:500], evidence=evidence, looked_up=conversation.looked_up
        )
        for verdict in answer.verdicts
        if verdict.refuted
        and verdict.evidence
        and (evidence := check_quote(verdict.evidence, plan.target.index, packet.units))
    }
    judged = {unit: results[unit].model_copy(deep=True) for unit in packet.units}
    for number, each in enumerate(_doubtful(plan, judged, packet.units), 1):
        each.verified, each.refutation = True, refutations.get(number)
    return judged


def _doubtful(plan: Plan, results: Results, units: list[UnitWithContext]) -> list[JudgedClaim]:
    request = plan.request
    if not request.verify or request.depth == "quick":
        return []
    return [
        each
        for unit in units
        for each in results[unit].claims
        if not (each.verified or each.claim.preexisting)
        and each.claim.confidence != "high"
        and request.fails_gate(each.claim.severity)
    ]
