"""`dismissals.json`: the findings that a team has decided not to fix, committed with its code."""

import json
from collections.abc import Iterable
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.state.base import Id, Model, describe
from clawsweep.state.enums import UNRESOLVED, Category, Severity
from clawsweep.state.findings import Evidence, Finding, HistoryEntry, Sighting
from clawsweep.state.store import Store
from clawsweep.text import decode

FILE = "dismissals.json"


class Dismissal(Model):
    status: Literal["false-positive", "wont-fix"]
    note: str | None = None
    title: str
    category: Category
    severity: Severity
    place: Evidence

    @property
    def entry(self) -> HistoryEntry:
        return HistoryEntry(kind="triage", status=self.status, note=self.note)

    def as_finding(self, finding_id: str) -> Finding:
        """Returns a stand-in record, for a checkout that has the team's decision and not the finding."""
        return Finding(
            finding_id=finding_id,
            feature_id="",
            title=self.title,
            category=self.category,
            severity=self.severity,
            confidence="medium",
            evidence=[self.place],
            reasoning="",
            recommendation="",
            status=self.status,
            history=[self.entry],
            signature=finding_id.replace("fnd_", "sig_", 1),
            created_by_run_id="",
            last_seen=Sighting(),
        )


def parse_dismissals(data: bytes | None, name: str) -> dict[str, Dismissal]:
    """Returns the dismissals in a file's content, by finding id. `name` is for messages."""
    entries = _entries(data, name)
    try:
        found = {key: value for key, value in entries.items() if key.startswith("fnd_")}
        return TypeAdapter(dict[Id, Dismissal]).validate_python(found) if found else {}
    except ValidationError as error:
        raise ClawsweepError(f"{name}: {describe(error)}", Exit.USAGE, "Correct or delete that line.") from error


def stored_dismissals(store: Store) -> dict[str, Dismissal]:
    path = store.path(FILE)
    return parse_dismissals(path.read_bytes(), str(path)) if path.exists() else {}


def apply_dismissals(findings: Iterable[Finding], dismissals: dict[str, Dismissal]) -> None:
    """Gives each open finding that the team has dismissed that status, without saving it."""
    for finding in findings:
        if finding.status in UNRESOLVED and (dismissal := dismissals.get(finding.id)):
            finding.move_to(dismissal.entry)


def set_dismissal(store: Store, finding_id: str, dismissal: Dismissal | None) -> None:
    """Stores a dismissal, or with None removes it.

    Each entry is one line that starts with its comma, so that git's union merge always leaves valid JSON.
    """
    path = store.path(FILE)
    with store.locked():
        entries = _entries(path.read_bytes() if path.exists() else None, str(path))
        if dismissal is None and entries.pop(finding_id, None) is None:
            return
        if dismissal:
            entries[finding_id] = entries.get(finding_id, {}) | dismissal.as_json()
        entries.pop("schemaVersion", None)
        lines = (f", {json.dumps(key)}: {json.dumps(entries[key], ensure_ascii=False)}\n" for key in sorted(entries))
        store.write(path, f'{{ "schemaVersion": 1\n{"".join(lines)}}}\n')
        if not (attributes := store.path(".gitattributes")).exists():
            store.write(attributes, f"{FILE} merge=union\n")


def _entries(data: bytes | None, name: str) -> dict[str, Any]:
    try:
        entries = json.loads(decode(data or b"").strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise ClawsweepError(
            f"{name} is not JSON: {error}", Exit.USAGE, "Correct it; keep both sides of a conflict."
        ) from error
    if not isinstance(entries, dict) or entries.get("schemaVersion", 1) != 1:
        raise ClawsweepError(f"{name} is not a dismissals file of version 1", Exit.USAGE, "Upgrade, or correct it.")
    return entries
