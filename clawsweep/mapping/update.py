"""Maps the repository and merges the result into the stored features."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

from clawsweep.mapping.ecosystem import Entry, Seed
from clawsweep.mapping.ownership import Owners
from clawsweep.mapping.partition import Partition
from clawsweep.mapping.records import Draft, draft_features
from clawsweep.mapping.tree import Tree
from clawsweep.state.enums import UNRESOLVED
from clawsweep.state.features import Feature
from clawsweep.state.findings import Finding
from clawsweep.state.store import Store
from clawsweep.text import digest
from clawsweep.workspace import Workspace

AGENT_SOURCE = "agent"
_LISTS_OF_PATHS = ("entrypoints", "ownedFiles", "contextFiles", "tests")


class MapUpdate(NamedTuple):
    """The current features, and counts of how they differ from the stored ones."""

    features: list[Feature]  # the current ones
    new: int
    changed: int
    stale: int  # vanished since the last map


def map_repository(
    workspace: Workspace, chosen: Sequence[Seed] | None = None, *, dry_run: bool = False, tree: Tree | None = None
) -> MapUpdate:
    """Maps the repository and stores the features.

    `chosen` replaces the features that an agent proposed earlier, which are otherwise kept.
    """
    store, tree = workspace.store, tree or Tree(workspace)
    with nullcontext() if dry_run else store.locked():
        result, altered = _merge(store, tree, chosen)
        if altered and not dry_run:
            for feature in (altered | _relink_findings(store, result.features)).values():
                store.save(feature)
        summary = {
            "basis": _basis(store, tree),
            "count": len(result.features),
            "ownership": _ownership(result.features),
        }
        tree.scans.save(None if dry_run and altered else summary)
    return result


def current_features(workspace: Workspace, *, dry_run: bool = False, tree: Tree | None = None) -> list[Feature]:
    """Returns the stored features, whose sizes may lag, or maps the repository if they are out of date."""
    tree = tree or Tree(workspace)
    return _stored_features(workspace.store, tree) or map_repository(workspace, dry_run=dry_run, tree=tree).features


def feature_count(workspace: Workspace, tree: Tree) -> int:
    """Returns the number of features, mapping the repository first if the stored map is out of date."""
    last = _last_map(workspace.store, tree)
    return last["count"] if last else len(map_repository(workspace, tree=tree).features)


def _agent_seeds(features: Sequence[Feature]) -> list[Seed]:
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


def _merge(store: Store, tree: Tree, chosen: Sequence[Seed] | None) -> tuple[MapUpdate, dict[str, Feature]]:
    """Returns the new map, and the records that need saving by their ids."""
    stored = {feature.id: feature for feature in store.all(Feature)}
    drafts = draft_features(Partition(tree, _agent_seeds(list(stored.values())) if chosen is None else chosen))
    features = [_updated(stored.get(feature_id), draft) for feature_id, draft in drafts.items()]
    altered = {feature.id: feature for feature in features if feature is not stored.get(feature.id)}
    new = len(drafts.keys() - stored.keys())
    stale = {old.id: old for old in stored.values() if old.id not in drafts and old.status != "skipped"}
    for feature in stale.values():
        feature.status = "skipped"
    return MapUpdate(features, new, len(altered) - new, len(stale)), altered | stale


def _updated(old: Feature | None, draft: Draft) -> Feature:
    """Returns the record with the draft's fields, or the old record itself if nothing changed."""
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


def _stored_features(store: Store, tree: Tree) -> list[Feature] | None:
    """Returns the stored features, or None if they are out of date.

    Ownership is compared too, so that an edited record cannot take a file out of review.
    """
    if not (last := _last_map(store, tree)):
        return None
    features = [feature for feature in store.all(Feature) if feature.status != "skipped"]
    return features if _ownership(features) == last["ownership"] else None


def _last_map(store: Store, tree: Tree) -> dict[str, Any] | None:
    """Returns the summary of the last map, or None if the repository has changed in a way that affects it."""
    last = tree.scans.summary
    return last if last and last["basis"] == _basis(store, tree) and tree.reads_as_before() else None


def _basis(store: Store, tree: Tree) -> str:
    return digest(tree.listing, *store.ids(Feature))


def _ownership(features: Sequence[Feature]) -> str:
    return digest(*sorted(f"{each.id} {file.path} {file.symbols}" for each in features for file in each.owned_files))
