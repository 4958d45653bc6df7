"""A finding's status: setting it, and reopening the finding wherever its fix is missing.

A record says `fixed` once, but the fix may be stashed, reverted or on another branch. So a finding also records which
parts of its code the fix changed, and is open again in any work tree where one of them is as it was.
"""

from collections.abc import Iterable, Sequence

from clawsweep.findings.applied import patch_is_present
from clawsweep.findings.locate import Locator, cited_files_digest
from clawsweep.source.index import Index
from clawsweep.state.dismissals import Dismissal, set_dismissal
from clawsweep.state.enums import UNRESOLVED
from clawsweep.state.features import Feature
from clawsweep.state.findings import Evidence, Finding, HistoryEntry, code_digest
from clawsweep.state.store import Store
from clawsweep.text import compact
from clawsweep.workspace import Workspace

CODE_IS_GONE = "The cited code is gone."


def set_status(workspace: Workspace, finding_id: str, entry: HistoryEntry) -> Finding:
    """Adds the entry to a stored finding, updates its feature and the team's dismissals, and returns it."""
    store = workspace.store
    with store.locked():
        with store.editing(Finding, finding_id) as finding:
            move(finding, entry, Locator(workspace))
            if entry.kind == "triage":
                set_dismissal(store, finding.id, _dismissal(finding, entry))
        refresh_features(store, [finding])
    return finding


def move(finding: Finding, entry: HistoryEntry, locator: Locator) -> None:
    """Adds the entry to the finding, and for a fix notes which parts of its code have changed. Saves nothing."""
    if entry.status in ("fixed", "uncertain"):
        parts = {"quote", "patch", *(finding.last_seen.digests if finding.last_seen else ())}
        finding.changed_by_fix = sorted(parts - _unchanged_parts(finding, locator))
    finding.move_to(entry)


def reopened(finding: Finding, locator: Locator) -> Finding:
    """Returns the finding, or an open copy of it where its fix is not in the locator's files."""
    if finding.status not in ("fixed", "uncertain"):
        return finding
    changed = finding.changed_by_fix
    if changed is None:  # an older record
        changed = ["patch", *(["quote"] if finding.history and finding.history[-1].reasoning == CODE_IS_GONE else [])]
    if _unchanged_parts(finding, locator).isdisjoint(changed):
        return finding
    entry = HistoryEntry(kind="fix", note="The fix is not in this code.", created_at=finding.updated_at)
    return finding.model_copy(update={"status": "open", "history": [*finding.history, entry]})


def digests_around(evidence: Sequence[Evidence], index: Index) -> dict[str, str]:
    """Returns one digest of the symbols that hold the evidence, and one of its files."""
    symbols = []
    for each in evidence:
        if each.start_line and (file := index.file(each.path)):
            symbol = file.symbol_at(each.start_line)
            symbols.append(compact(file.raw_lines(symbol.start, symbol.end) if symbol else file.text))
    return {"symbols": code_digest("\0".join(symbols)), "files": cited_files_digest(evidence, index)} if symbols else {}


def refresh_features(store: Store, changed: Iterable[Finding]) -> None:
    """Updates the findings and the status of their features. Call it with the store locked, after saving them."""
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


def _unchanged_parts(finding: Finding, locator: Locator) -> set[str]:
    """Returns the parts of the finding's code that are as they were when it was found."""
    place = locator.place(finding)
    if not (place and place.quote and locator.index.file(place.path)) or locator.presence(finding) != "here":
        return set()
    now = digests_around(locator.evidence(finding), locator.index)
    then = finding.last_seen.digests if finding.last_seen else {}
    is_unpatched = patch_is_present(finding, locator.store, locator.index) is False
    return {"quote", *(["patch"] if is_unpatched else []), *(part for part in then if then[part] == now.get(part))}


def _dismissal(finding: Finding, entry: HistoryEntry) -> Dismissal | None:
    if entry.status not in ("false-positive", "wont-fix") or finding.place is None:
        return None
    about = finding.model_dump(include={"title", "category", "severity"})
    return Dismissal.model_validate({"status": entry.status, "note": entry.note, "place": finding.place, **about})
