"""A second call that tries to refute each claim. Only a refutation whose own quote checks out drops one."""

import re
from collections.abc import Sequence
from pathlib import Path

from clawsweep.changes.changed_symbols import is_distinctive
from clawsweep.context.requested import look_up
from clawsweep.context.sources import BROKEN_USE, Snippet, UnitWithContext
from clawsweep.findings.claim import Claim
from clawsweep.findings.quotes import span_of
from clawsweep.providers.base import Access
from clawsweep.review.answers import VerifyAnswer
from clawsweep.review.evidence import check_quote
from clawsweep.review.plan import Plan
from clawsweep.secrets import mask
from clawsweep.source.excerpts import quoted
from clawsweep.text import squeeze

_NAMED = re.compile(r"(`?)([A-Za-z_]\w*(?:(?:\.|::)\w+)*)(\(?)")


def unverified(plan: Plan) -> list[list[UnitWithContext]]:
    """The units that have claims and no verdicts, in groups that fit a call with their claims."""
    groups: list[list[UnitWithContext]] = []
    size = limit = plan.prompter.code_limit
    for unit in plan.units:
        result = plan.results.by_unit.get(unit)
        if result and result.is_unverified:
            own = unit.size + len(_listed(result.claims))
            if size + own > limit:
                groups.append([])
                size = 0
            groups[-1].append(unit)
            size += own
    return groups


def verify(plan: Plan, units: list[UnitWithContext], workdir: Path | None) -> None:
    index = plan.target.index
    claims = [claim for unit in units for claim in plan.results.by_unit[unit].claims]
    named = [snippet for claim in claims for snippet in _cited(plan, claim)] + look_up(index, *map(_names, claims))
    prompt = plan.prompter.verify(units, _listed(claims), named)
    answer = plan.runner.ask(
        "verify", prompt, VerifyAnswer, access=Access.READ if workdir else Access.NONE, workdir=workdir
    )
    refutations = {
        verdict.claim: (f"{mask(squeeze(verdict.reasoning[:2000]))[:500]} ({evidence.location})", evidence)
        for verdict in answer.verdicts
        if verdict.refuted and verdict.evidence and (evidence := check_quote(verdict.evidence, index, units))
    }
    numbers = iter(range(1, len(claims) + 1))
    for unit in units:
        result = plan.results.by_unit[unit]
        verdicts = [refutations.get(next(numbers)) for _ in result.claims]
        result.refutations = [each[0] if each else "" for each in verdicts]
        result.refuted_by = [each[1] for each in verdicts if each]
        plan.results.put(unit, result)


def _listed(claims: Sequence[Claim]) -> str:
    return "\n\n".join(
        f"Claim {number}\n"
        + quoted(f"{claim.place.location}: {claim.title}\n{claim.reasoning[:1200]}\n{(claim.reproduction or '')[:800]}")
        for number, claim in enumerate(claims, 1)
    )


def _cited(plan: Plan, claim: Claim) -> list[Snippet]:
    files = ((plan.target.index.file(each.path), *span_of(each)) for each in claim.evidence)
    return [
        Snippet(BROKEN_USE + 1, file, max(start - 20, 1), end + 20, "cited", start)
        for file, start, end in files
        if file and start
    ]


def _names(claim: Claim) -> list[str]:
    """Words of the claim that are written like code."""
    text = f"{claim.title} {claim.reasoning} {claim.reproduction or ''}"
    names = [name for tick, name, call in _NAMED.findall(text) if tick or call or is_distinctive(name)]
    return [*filter(None, [claim.place.symbol]), *names]
