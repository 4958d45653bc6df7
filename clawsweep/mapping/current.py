"""Kept until `ci` uses `update.feature_count`."""

from clawsweep.mapping.tree import Tree
from clawsweep.mapping.update import _last_map
from clawsweep.state.store import Store


def stored_count(store: Store, tree: Tree) -> int | None:
    last = _last_map(store, tree)
    return last["count"] if last else None
