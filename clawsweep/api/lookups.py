"""The reviewer's look-ups, for a caller that reviews by itself."""

from collections.abc import Sequence

from clawsweep.changes.target import change_target
from clawsweep.context.lookups import REQUESTS, Lookups
from clawsweep.repo.change import ChangeChoice
from clawsweep.workspace import Workspace

__all__ = ["REQUESTS", "look_up"]


def look_up(workspace: Workspace, requests: Sequence[str], *, change: ChangeChoice) -> list[str]:
    """The answer to each request, from the code of a change. `REQUESTS` describes their forms."""
    lookups = Lookups(change_target(workspace, change, gated=False))
    return [lookups.answer(request) for request in requests]
