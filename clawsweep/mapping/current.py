"""Whether the stored map still fits the repository, which is far quicker to tell than to map it."""

from collections.abc import Sequence
from typing import Any

from clawsweep.mapping.tree import Tree
from clawsweep.state.features import Feature
from clawsweep.state.store import Store
from clawsweep.text import digest


def remember_map(store: Store, tree: Tree, features: Sequence[Feature] | None) -> None:
    """`features` is None where the store does not hold what was just mapped."""
    if features is None:
        tree.lessons.keep(None)
    else:
        tree.lessons.keep({"basis": _basis(store, tree), "count": len(features), "ownership": _ownership(features)})


def stored_count(store: Store, tree: Tree) -> int | None:
    """The number of features; None where a new map is needed."""
    last = _last_map(store, tree)
    return last["count"] if last else None


def stored_features(store: Store, tree: Tree) -> list[Feature] | None:
    """None where a new map is needed. A record edited since must not take a file out of review."""
    if not (last := _last_map(store, tree)):
        return None
    features = [feature for feature in store.all(Feature) if feature.status != "skipped"]
    return features if _ownership(features) == last["ownership"] else None


def _last_map(store: Store, tree: Tree) -> dict[str, Any] | None:
    last = tree.lessons.outcome
    return last if last and last["basis"] == _basis(store, tree) and tree.reads_as_before() else None


def _basis(store: Store, tree: Tree) -> str:
    return digest(tree.listing, *store.ids(Feature))


def _ownership(features: Sequence[Feature]) -> str:
    return digest(*sorted(f"{each.id} {file.path} {file.symbols}" for each in features for file in each.owned_files))
