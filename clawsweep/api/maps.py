"""Dividing a repository into features, and writing its first config file."""

from pathlib import Path
from typing import Literal, NamedTuple

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.mapping.agent import AgentMap, propose_features
from clawsweep.mapping.ownership import risk_order
from clawsweep.mapping.project import config_path, ensure_project, initialise
from clawsweep.mapping.tree import Tree
from clawsweep.mapping.update import map_repository
from clawsweep.progress import Listener, ignore
from clawsweep.providers.choosing import chosen_name
from clawsweep.providers.settings import ProviderChoice
from clawsweep.repo.policy import require_included
from clawsweep.state.features import Feature, Project
from clawsweep.workspace import Workspace

MapSource = Literal["heuristic", "auto", "agent"]


class MapResult(NamedTuple):
    """The current features, and how they differ from the stored ones."""

    features: list[Feature]  # riskiest first
    new: int
    changed: int
    stale: int  # vanished since the last map
    used_agent: bool
    reason: str  # why the provider was or was not asked


class InitResult(NamedTuple):
    """What `init` detected, and the files that hold it."""

    created: bool
    project: Project
    project_path: Path
    config_path: Path


def map(
    workspace: Workspace,
    *,
    source: MapSource | None = None,
    dry_run: bool = False,
    provider: ProviderChoice | None = None,
    progress: Listener = ignore,
) -> MapResult:
    """Divides the repository into features and stores them.

    Without `source` the built-in mappers do it, and features that a provider proposed earlier are kept.
    """
    proposed = AgentMap([], False, "heuristic mapper selected")
    if source in ("auto", "agent"):
        proposed = propose_features(workspace, provider or ProviderChoice(), source == "auto", progress)
    tree = Tree(workspace)
    require_included(tree.index.policy)
    if not dry_run:
        ensure_project(workspace, tree)
    chosen = proposed.seeds if source else None
    features, new, changed, stale = map_repository(workspace, chosen, dry_run=dry_run, tree=tree)
    return MapResult(sorted(features, key=risk_order), new, changed, stale, proposed.used_agent, proposed.reason)


def init(workspace: Workspace, *, force: bool = False, provider: str | None = None) -> InitResult:
    """Writes the project record and a config file with the detected commands.

    `force` detects everything again, and keeps the values that were set by hand. The config names `provider`,
    or else the one that this user has chosen, if any.
    """
    paths = workspace.store.path("project.json"), config_path(workspace)
    existed = all(path.exists() for path in paths)
    if existed and not force:
        raise ClawsweepError("the project is already initialised", Exit.USAGE, "Pass --force to detect it again.")
    chosen = chosen_name(ProviderChoice(provider), workspace.config.provider)
    return InitResult(not existed, initialise(workspace, Tree(workspace), force, chosen), *paths)
