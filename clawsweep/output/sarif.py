"""SARIF 2.1.0, within what GitHub code scanning takes and shows."""

import json
from typing import Any

from clawsweep import __version__
from clawsweep.output import escape
from clawsweep.output.plain import credited_title
from clawsweep.output.report import Report, Site
from clawsweep.output.scope import Scope
from clawsweep.state.enums import DISMISSED, Category, Severity
from clawsweep.state.findings import Evidence, Finding
from clawsweep.text import plural

MAX_RESULTS = 5000
# An upload may be 10 MB after gzip, which at least halves this JSON.
MAX_BYTES = 18_000_000
_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_LEVELS: dict[Severity, str] = {"critical": "error", "high": "error", "medium": "warning", "low": "note"}
_SCORES: dict[Severity, str] = {"critical": "9.5", "high": "8.0", "medium": "5.5", "low": "2.0"}
_MEANINGS: dict[Category, str] = {
    "bug": "The code does not do what it is meant to do",
    "security": "The code can be abused, or exposes what it should protect",
    "performance": "The code wastes time or memory",
    "concurrency": "The code can race or deadlock",
    "api-contract": "The code breaks a promise that its callers rely on",
    "data-loss": "The code can lose or corrupt data",
    "test-gap": "Behaviour that matters has no test",
    "docs-gap": "The documentation and the code disagree",
    "build-release": "The build or the release can break",
    "maintainability": "The code is harder to change than it need be",
}


def sarif_report(report: Report) -> str:
    results: list[dict[str, Any]] = []
    rules, room = {}, MAX_BYTES
    for finding in [finding for finding in report.findings if finding.evidence][:MAX_RESULTS]:
        result = _result(finding, report.site)
        if (room := room - len(json.dumps(result))) < 0:
            break
        results.append(result)
        rules[result["ruleId"]] = finding
    driver = {"name": "clawsweep", "version": __version__, "rules": [_rule(rules[name]) for name in sorted(rules)]}
    invocation = _invocation(report.scope, len(report.findings) - len(results))
    run = {"tool": {"driver": driver}, "invocations": [invocation], "results": results}
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n"


def _rule_id(finding: Finding) -> str:
    # GitHub reads a security severity from the rule alone, so each needs a rule of its own.
    return f"security/{finding.severity}" if finding.category == "security" else finding.category


def _rule(finding: Finding) -> dict[str, Any]:
    meaning = _MEANINGS[finding.category]
    score = {"security-severity": _SCORES[finding.severity]} if finding.category == "security" else {}
    return {
        "id": _rule_id(finding),
        "shortDescription": {"text": meaning},
        "fullDescription": {"text": f"{meaning}. Each result gives its own reasoning and recommendation."},
        "help": {"text": "Read a finding with `clawsweep show`, and dismiss it with `clawsweep triage`."},
        "properties": {"tags": [finding.category], **score},
    }


def _result(finding: Finding, site: Site) -> dict[str, Any]:
    place, *related = finding.evidence
    paragraphs = [escape.line(credited_title(finding)), finding.reasoning, finding.recommendation]
    text = "\n\n".join(escape.clip(paragraph, 2000) for paragraph in paragraphs if paragraph)
    result = {
        "ruleId": _rule_id(finding),
        "level": _LEVELS[finding.severity],
        "message": _message(text or finding.id),
        "locations": [_location(place, site)],
        "relatedLocations": [{"id": number, **_location(one, site)} for number, one in enumerate(related[:20], 1)],
        # GitHub's upload works out `primaryLocationLineHash` itself, and warns of any other value.
        "partialFingerprints": {"clawsweep/v1": finding.signature},
        "fingerprints": {"clawsweep/v1": finding.signature},
        "properties": {"id": finding.id, "severity": finding.severity, "confidence": finding.confidence},
    }
    return result | ({"suppressions": [{"kind": "external"}]} if finding.status in DISMISSED else {})


def _message(text: str) -> dict[str, str]:
    """Returns the text as a message. In SARIF's plain text, `[a](b)` is a link and `{0}` a placeholder."""
    text = escape.block(text).replace("](", "]\u200b(")
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _location(evidence: Evidence, site: Site) -> dict[str, Any]:
    start = evidence.start_line or 1
    region = {"startLine": start, "endLine": max(start, evidence.end_line or 0)}
    return {"physicalLocation": {"artifactLocation": {"uri": site.uri(evidence)}, "region": region}}


def _invocation(scope: Scope, left_out: int) -> dict[str, Any]:
    """Returns what the review covers. An incomplete one is never successful, since its upload would close alerts."""
    lacking = [f"{plural(left_out, 'finding')} left out, for want of a place or of room."] if left_out else []
    notes = [*(("warning", text) for text in (*lacking, *scope.warnings)), ("note", " ".join(scope.sentences))]
    return {
        "executionSuccessful": scope.is_complete,
        "toolExecutionNotifications": [{"level": level, "message": _message(text)} for level, text in notes if text],
        "properties": scope.as_json(),
    }
