"""Maps the repository and merges the result into the stored features."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import NamedTuple

from clawsweep.mapping.current import remember_map, stored_features
from clawsweep.mapping.ecosystem import Entry, Seed
from clawsweep.mapping.ownership import Owners
from clawsweep.mapping.partition import Division
from clawsweep.mapping.records import Draft, draft_features
from clawsweep.mapping.tree import Tree
from clawsweep.state.enums import UNRESOLVED
from clawsweep.state.features import Feature
from clawsweep.state.findings import Finding
from clawsweep.state.store import Store
from clawsweep.workspace import Workspace

AGENT_SOURCE = "agent"
_LISTS_OF_PATHS = ("entrypoints", "ownedFiles", "contextFiles", "tests")


class MapResult(NamedTuple):
    features: list[Feature]  # the current ones
    new: int
    changed: int
    stale: int  # vanished since the last map


def map_repository(
    workspace: Workspace, chosen: Sequence[Seed] | None = None, *, dry_run: bool = False, tree: Tree | None = None
) -> MapResult:
    """`chosen` replaces the features that an agent proposed earlier, which are otherwise kept."""
    store, tree = workspace.store, tree or Tree(workspace)
    with nullcontext() if dry_run else store.locked():
        result, altered = _merge(store, tree, chosen)
        if altered and not dry_run:
            for feature in (altered | _relink_findings(store, result.features)).values():
                store.save(feature)
        remember_map(store, tree, None if dry_run and altered else result.features)
    return result


def current_features(workspace: Workspace, *, dry_run: bool = False, tree: Tree | None = None) -> list[Feature]:
    """The stored map while it fits, in which sizes may be out of date; else a new one."""
    tree = tree or Tree(workspace)
    return stored_features(workspace.store, tree) or map_repository(workspace, dry_run=dry_run, tree=tree).features


def agent_seeds(features: Sequence[Feature]) -> list[Seed]:
    return [
        Seed(
            feature.title,
            feature.kind,
            AGENT_SOURCE,
            feature.entrypoints[0].path,
            [file.path for file in feature.owned_files if file.reason != "test"],
            [Entry(entry.path, entry.symbol, entry.route, entry.command) for entry in feature.entrypoints],
            context=[file.path for file in feature.context_files],
            boundaries=feature.trust_boundaries,
            summary=feature.summary,
            feature_id=feature.id,
        )
        for feature in features
        if feature.source == AGENT_SOURCE and feature.status != "skipped" and feature.entrypoints
    ]


def _merge(store: Store, tree: Tree, chosen: Sequence[Seed] | None) -> tuple[MapResult, dict[str, Feature]]:
    """Also returns the records that need saving."""
    stored = {feature.id: feature for feature in store.all(Feature)}
    drafts = draft_features(Division(tree, agent_seeds(list(stored.values())) if chosen is None else chosen))
    features = [_updated(stored.get(feature_id), draft) for feature_id, draft in drafts.items()]
    altered = {feature.id: feature for feature in features if feature is not stored.get(feature.id)}
    new = len(drafts.keys() - stored.keys())
    stale = {old.id: old for old in stored.values() if old.id not in drafts and old.status != "skipped"}
    for feature in stale.values():
        feature.status = "skipped"
    return MapResult(features, new, len(altered) - new, len(stale)), altered | stale


def _updated(old: Feature | None, draft: Draft) -> Feature:
    """The old record itself, where nothing changed."""
    if old is None:
        return Feature.model_validate(draft)
    before = old.model_dump()
    after = before | draft | ({"status": "pending"} if old.status == "skipped" else {})
    if after != before:
        for key in _LISTS_OF_PATHS:
            earlier = {entry["path"]: entry for entry in before[key]}
            after[key] = [earlier.get(entry["path"], {}) | entry for entry in draft[key]]
    return old if after == before else Feature.model_validate(after)


def _relink_findings(store: Store, features: list[Feature]) -> dict[str, Feature]:
    """Gives each finding to the feature that now owns its place. Returns the features that gained or lost one."""
    owners, current, touched = Owners(features), {feature.id: feature for feature in features}, {}
    for finding in store.all(Finding):
        former, place = current.get(finding.feature_id), finding.place
        owner = place and (owners.of if former else owners.nearest)(place.path, place.symbol)
        if owner and owner is not former:
            finding.feature_id = owner.id
            store.save(finding)
            owner.finding_ids = list(dict.fromkeys([*owner.finding_ids, finding.id]))
            if finding.status in UNRESOLVED and owner.status in ("reviewed", "fixed", "revalidated"):
                owner.status = "needs-fix"
            touched[owner.id] = owner
            if former:
                former.finding_ids = [other for other in former.finding_ids if other != finding.id]
                touched[former.id] = former
    return touched
