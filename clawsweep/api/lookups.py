"""The reviewer's look-ups, for a caller that reviews by itself."""

from collections.abc import Iterable, Sequence

from clawsweep.changes.target import change_target
from clawsweep.context.lookups import REQUESTS, Lookups
from clawsweep.repo.change import ChangeChoice
from clawsweep.repo.policy import Skip
from clawsweep.source.index import Index
from clawsweep.workspace import Workspace

__all__ = ["REQUESTS", "look_up", "private_paths"]


def look_up(workspace: Workspace, requests: Sequence[str], *, change: ChangeChoice | None = None) -> list[str]:
    """The answer to each request, from a change that is by default the branch. `REQUESTS` describes their forms."""
    lookups = Lookups(change_target(workspace, change or ChangeChoice(include_dirty=True), gated=False))
    return [lookups.answer(request) for request in requests]


def private_paths(workspace: Workspace, paths: Iterable[str]) -> set[str]:
    """Those of the paths that are secret or excluded, and so may be shown to no model."""
    policy = Index(workspace, workspace.files()).policy
    return {path for path in paths if policy.skip_by_name(path) in (Skip.SECRET, Skip.EXCLUDED)}
