"""Changing a finding's status, and keeping its feature and the team's dismissals in step."""

from collections.abc import Iterable

from clawsweep.state.dismissals import Dismissal, set_dismissal
from clawsweep.state.enums import UNRESOLVED
from clawsweep.state.features import Feature
from clawsweep.state.findings import Finding, HistoryEntry
from clawsweep.state.store import Store


def set_status(store: Store, finding_id: str, entry: HistoryEntry) -> Finding:
    with store.locked():
        with store.editing(Finding, finding_id) as finding:
            finding.move_to(entry)
            if entry.kind == "triage":
                set_dismissal(store, finding.id, _dismissal(finding, entry))
        refresh_features(store, [finding])
    return finding


def refresh_features(store: Store, changed: Iterable[Finding]) -> None:
    """Call with the store locked, after saving the findings."""
    by_feature: dict[str, dict[str, Finding]] = {}
    for finding in changed:
        by_feature.setdefault(finding.feature_id, {})[finding.id] = finding
    for feature_id, fresh in by_feature.items():
        if feature := store.get(Feature, feature_id):
            feature.finding_ids = list(dict.fromkeys([*feature.finding_ids, *fresh]))
            findings = (fresh.get(name) or store.get(Finding, name) for name in feature.finding_ids)
            if feature.status != "skipped":
                unresolved = any(each and each.status in UNRESOLVED for each in findings)
                feature.status = "needs-fix" if unresolved else "fixed"
            store.save(feature)


def _dismissal(finding: Finding, entry: HistoryEntry) -> Dismissal | None:
    if entry.status not in ("false-positive", "wont-fix") or finding.place is None:
        return None
    about = finding.model_dump(include={"title", "category", "severity"})
    return Dismissal.model_validate({"status": entry.status, "note": entry.note, "place": finding.place, **about})
