"""Finds the feature that owns a place in the code, and orders features by risk."""

from collections.abc import Sequence
from functools import cached_property

from clawsweep.mapping.ecosystem import folder_of, upwards
from clawsweep.state.features import Feature, FeatureKind, TrustBoundary

_KIND_RISK: dict[FeatureKind, int] = {
    "route": 6,
    "agent-tool": 6,
    "cli-command": 5,
    "service": 5,
    "job": 5,
    "library": 4,
    "ui-flow": 3,
    "config": -4,
    "test-suite": -20,
}
_BOUNDARY_RISK: dict[TrustBoundary, int] = {"auth": 3, "permissions": 3, "secrets": 2, "process-exec": 2, "database": 2}
_SIDE_FOLDERS = {"example", "examples", "samples", "demo", "docs", "bench", "benches", "benchmarks"}


class Owners:
    def __init__(self, features: Sequence[Feature]) -> None:
        self._by_place = {
            (file.path, symbol): feature
            for feature in features
            if feature.status != "skipped"
            for file in feature.owned_files
            for symbol in file.symbols or [""]
        }

    def of(self, path: str, symbol: str | None = None) -> Feature | None:
        """Returns the feature that owns a symbol, else an enclosing symbol, else the rest of its file."""
        while symbol and (path, symbol) not in self._by_place:
            symbol = symbol.rpartition(".")[0]
        return self._by_place.get((path, symbol or ""))

    def nearest(self, path: str, symbol: str | None = None) -> Feature | None:
        """Returns the owner or, for a file without one such as a page of docs, a feature in the nearest folder."""
        folders = (self._by_folder[folder] for folder in upwards(folder_of(path)) if folder in self._by_folder)
        return self.of(path, symbol) or next(folders, None)

    @cached_property
    def _by_folder(self) -> dict[str, Feature]:
        return {folder_of(path): self._by_place[path, symbol] for path, symbol in sorted(self._by_place, reverse=True)}


def risk_order(feature: Feature) -> tuple[int, int, str, str]:
    """Returns a sort key that puts the riskiest feature first."""
    risk = _KIND_RISK.get(feature.kind, 0) + sum(_BOUNDARY_RISK.get(name, 1) for name in feature.trust_boundaries)
    if all(_SIDE_FOLDERS.intersection(file.path.split("/")[:2]) for file in feature.owned_files):
        risk -= 12
    return -risk, -feature.size, feature.title, feature.id
