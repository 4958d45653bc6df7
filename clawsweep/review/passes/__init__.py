"""The passes that a model makes over the code under review, in order. To add one, put a `Pass` into `PASSES`."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from clawsweep.context.sources import UnitWithContext
from clawsweep.review.cache import Results
from clawsweep.review.packets import Packet, pack
from clawsweep.review.passes import find, verify
from clawsweep.review.plan import Plan


class Pass(NamedTuple):
    stage: str  # its name in progress events
    due: Callable[[Plan, Results], list[UnitWithContext]]  # the units that need it, given the results so far
    prompt: Callable[[Plan, Results, list[UnitWithContext]], str]
    ask: Callable[[Plan, Results, Packet, Path | None], Results]  # the new results of the packet's units

    def packets(self, plan: Plan, results: Results) -> list[Packet]:
        groups = pack(self.due(plan, results), plan.prompter.code_limit)
        return [Packet(units, self.prompt(plan, results, units)) for units in groups]


FIRST_PASS = Pass("reviewing", find.unreviewed, find.review_prompt, find.review)
PASSES = (
    FIRST_PASS,
    Pass("hunting", find.unhunted, find.hunt_prompt, find.hunt),
    Pass("verifying", verify.unverified, verify.verify_prompt, verify.verify),
)
