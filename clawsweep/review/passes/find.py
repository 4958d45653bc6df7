"""The passes that find problems: the review, and under `--depth deep` a hunt for what the review missed."""

from pathlib import Path

from clawsweep.context.sources import UnitWithContext
from clawsweep.findings.claim import Claim
from clawsweep.review.answers import QuickAnswer, ReviewAnswer
from clawsweep.review.cache import JudgedClaim, Results, UnitResult
from clawsweep.review.conversation import Conversation
from clawsweep.review.draft import Draft
from clawsweep.review.evidence import home_of
from clawsweep.review.packets import Packet
from clawsweep.review.plan import Plan
from clawsweep.review.prompting import review_text
from clawsweep.source.excerpts import quoted, section
from clawsweep.state.base import now
from clawsweep.text import digest


def unreviewed(plan: Plan, results: Results) -> list[UnitWithContext]:
    return [unit for unit in plan.units if unit not in results]


def review_prompt(plan: Plan, _: Results, units: list[UnitWithContext]) -> str:
    paths = {unit.file.path for unit in units} | {each.file.path for unit in units for each in unit.context}
    checked = [
        f"(already reported; do not repeat) {_line(claim)}" for claim in plan.checked if claim.place.path in paths
    ]
    return plan.prompter.review(units, [*plan.known.prompt_lines(units), *checked])


def review(plan: Plan, _: Results, packet: Packet, workdir: Path | None) -> Results:
    """A result for each unit of the packet."""
    draft, looked_up = _investigate(plan, packet, workdir)
    shared = {"summary": draft.summary, "made_at": now(), "answer": digest(packet.prompt)[:16]}
    blank = {unit: UnitResult(start=unit.start).model_copy(update=shared) for unit in packet.units}
    blank[packet.units[0]].resolved = [name for name in draft.resolved if f"\n> {name} " in packet.prompt]
    return _with_draft(blank, draft, looked_up)


def unhunted(plan: Plan, results: Results) -> list[UnitWithContext]:
    deep = plan.request.depth == "deep"
    return [unit for unit in plan.units if deep and unit in results and not results[unit].hunted]


def hunt_prompt(plan: Plan, results: Results, units: list[UnitWithContext]) -> str:
    """The review's prompt, so that the provider's cache hits, and then what the review found."""
    found = "\n".join(_line(each.claim) for unit in units for each in results[unit].claims)
    listed = section("Found so far", quoted(found or "Nothing."))
    return f"{review_prompt(plan, results, units)}\n{listed}\n\n{review_text('hunt')}\n"


def hunt(plan: Plan, results: Results, packet: Packet, workdir: Path | None) -> Results:
    """The units' results, with the claims of a second reviewer added."""
    earlier = {unit: results[unit].model_copy(update={"hunted": True}, deep=True) for unit in packet.units}
    return _with_draft(earlier, *_investigate(plan, packet, workdir))


def _investigate(plan: Plan, packet: Packet, workdir: Path | None) -> tuple[Draft, dict[str, str]]:
    """Ask until the model has no more questions. Returns what it reported and what it looked up."""
    conversation = Conversation(plan, "review", packet.prompt, workdir)
    draft = Draft(plan.target.index, packet.units, cleanup_only=plan.request.mode == "deslopify")
    may_repair = True
    while True:
        answer = conversation.ask(QuickAnswer if plan.request.depth == "quick" else ReviewAnswer)
        placed, unplaced = draft.take(answer)
        found = conversation.look_up(answer.need if isinstance(answer, ReviewAnswer) else ())
        if not (found or (unplaced and may_repair)):
            return draft, conversation.looked_up
        may_repair = may_repair and bool(found)
        conversation.go_on(
            section("You reported", quoted("\n".join(placed))),
            section("To repair", quoted("\n".join(unplaced)), review_text("unplaced") if unplaced else ""),
            found,
            review_text("next_round"),
            keep_answer=not unplaced,  # a rerun must get another chance at it
        )


def _with_draft(results: Results, draft: Draft, looked_up: dict[str, str]) -> Results:
    units = list(results)
    for result in results.values():
        result.looked_up = result.looked_up | looked_up
    for claim in draft.claims:
        home = results[home_of(claim, units)]
        home.claims = [*home.claims, JudgedClaim(claim=claim)]
    for dropped in draft.dropped:
        # One that names none of the packet's files could be about any of them.
        for unit in [unit for unit in units if unit.file.path == dropped.path] or units:
            results[unit].dropped = [*results[unit].dropped, dropped]
    return results


def _line(claim: Claim) -> str:
    return f"{claim.place.location} {claim.title}"
