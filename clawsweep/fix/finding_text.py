"""Describing a stored finding to the model that fixes or revalidates it."""

from clawsweep.findings.locate import Location
from clawsweep.source.excerpts import quoted, show_path
from clawsweep.state.findings import Finding

_FIELD_CHARACTERS = 1_500


def describe(finding: Finding, now: Location | None) -> str:
    """Return a finding as prompt text. Of its history only the last note is given, to keep it short."""
    notes = [entry.note for entry in finding.history if entry.kind == "triage" and entry.note]
    fields = {
        "Title": finding.title,
        "Reasoning": finding.reasoning,
        "Reproduction": finding.reproduction,
        "Recommendation": finding.recommendation,
        "Smallest scope": finding.minimum_fix_scope,
        "Suggested test": finding.suggested_regression_test,
        "A maintainer's note": notes[-1] if notes else None,
    }
    lines = [f"## Finding {finding.id}"]
    lines += [quoted(f"{label}: {text[:_FIELD_CHARACTERS]}") for label, text in fields.items() if text]
    if now and finding.place:
        line = now.span[0] if now.cited else max(now.span[0], min(finding.place.start_line or 1, now.span[1]))
        state = "now at" if now.cited else "no longer there as written; see"
        lines.append(f"Cited code, {state} {show_path(now.file.path)}:{line}")
        lines.append(quoted(((now.cited or finding.place).quote or "(not quoted)")[:_FIELD_CHARACTERS]))
    return "\n".join(lines)
