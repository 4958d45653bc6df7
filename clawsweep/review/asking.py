"""Putting a packet to the model, with one more round if it asks to see something."""

from pathlib import Path

from clawsweep.context.requested import MOST_NAMES, look_up
from clawsweep.providers.base import Access
from clawsweep.review.answers import GatedAnswer, Malformed, ReviewAnswer
from clawsweep.review.cache import UnitResult
from clawsweep.review.evidence import check_finding, home_of
from clawsweep.review.plan import Packet, Plan
from clawsweep.secrets import mask
from clawsweep.state.cache import Cache
from clawsweep.state.runs import RunError
from clawsweep.text import digest, squeeze

_CLEANUP = ("maintainability", "performance")


def review_packet(plan: Plan, packet: Packet, workdir: Path | None) -> None:
    schema: type[ReviewAnswer] = GatedAnswer if plan.request.fail_on else ReviewAnswer

    def ask(prompt: str) -> ReviewAnswer:
        access = Access.READ if workdir else Access.NONE
        return plan.runner.ask("review", prompt, schema, access=access, workdir=workdir)

    # What the first round asked for is kept, so that a run killed in the second does not repeat the first.
    requests, key = Cache("requests"), digest(plan.runner.fingerprint, packet.prompt)
    need = requests.get(key)
    answer = None if need else ask(packet.prompt)
    need = need or (answer.need if answer else [])
    snippets = look_up(plan.target.index, need) if need else []
    if answer is None or snippets:
        requests.put(key, list(map(mask, need)))
        answer = ask(plan.prompter.review(packet.units, packet.known, snippets))
    _keep(plan, packet, answer, list(map(mask, need[:MOST_NAMES])) if snippets else [])


def _keep(plan: Plan, packet: Packet, answer: ReviewAnswer, asked_for: list[str]) -> None:
    shown = plan.results.declarations_digest(*asked_for) if asked_for else ""
    results = {unit: UnitResult(start=unit.start, asked_for=asked_for, was_shown=shown) for unit in packet.units}
    first = results[packet.units[0]]
    first.resolved = [name for name in answer.resolved if any(line.startswith(f"{name} ") for line in packet.known)]
    for reported in answer.findings:
        if isinstance(reported, Malformed):
            first.dropped.append(_dropped("schema-drop", f"a finding does not fit the schema: {reported}"))
        elif plan.request.mode == "deslopify" and reported.category not in _CLEANUP:
            first.dropped.append(_dropped("mode-drop", f"{reported.title}: {reported.category} is not cleanup"))
        elif claim := check_finding(reported, plan.target.index, packet.units):
            results[home_of(claim, packet.units)].claims.append(claim)
        else:
            where = reported.evidence[0].path if reported.evidence else "any file"
            first.dropped.append(_dropped("validation-drop", f"{reported.title}: its quote is not in {where}"))
    for unit, result in results.items():
        plan.results.put(unit, result)


def _dropped(code: str, message: str) -> RunError:
    return RunError(message=mask(squeeze(message[:2000]))[:400], code=code)
