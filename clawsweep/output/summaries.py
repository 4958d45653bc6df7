"""Findings as the JSON that scripts read."""

from typing import Any

from pydantic_core import PydanticSerializationError, to_json

from clawsweep.output.report import Report
from clawsweep.state.features import Feature
from clawsweep.state.findings import Evidence, Finding
from clawsweep.text import json_text


def json_report(report: Report) -> str:
    content = report_object(report)
    try:  # several times faster than `json`, which indents in pure Python
        return to_json(content, indent=2, ensure_ascii=True).decode().replace("\x7f", "\\u007f") + "\n"
    except PydanticSerializationError:  # it refuses the lone surrogates of a file name that is not UTF-8
        return json_text(content)


def report_object(report: Report) -> dict[str, Any]:
    """Returns the report as `report --json` prints it. clawpatch gave the count and the items two names each."""
    items = [finding_summary(finding, feature) for finding, feature in report.with_features()]
    counts = {"findings": len(items), "total": len(items), "output": report.output and str(report.output.absolute())}
    return counts | {"items": items, "results": items, "scope": report.scope.as_json()}


def finding_summary(finding: Finding, feature: Feature | None) -> dict[str, Any]:
    """Returns all that a program needs to act on a finding: place, quoted code, reasoning, scenario and fix."""
    return {
        "id": finding.id,
        "title": finding.title,
        "severity": finding.severity,
        "category": finding.category,
        "confidence": finding.confidence,
        "triage": finding.triage_class,
        "status": finding.status,
        "feature": {"id": finding.feature_id, "title": feature.title if feature else None},
        "evidence": [_evidence_summary(one) for one in finding.evidence],
        "reasoning": finding.reasoning,
        "recommendation": finding.recommendation,
        "reproduction": finding.reproduction,
        "whyTestsDoNotAlreadyCoverThis": finding.why_tests_do_not_already_cover_this,
        "suggestedRegressionTest": finding.suggested_regression_test,
        "minimumFixScope": finding.minimum_fix_scope,
        "replacement": finding.replacement,
        "serious": finding.is_serious,
        "preexisting": finding.preexisting,
        "codeChanged": finding.code_changed,
        "check": finding.check,
        "linter": finding.linter,
        "dispute": finding.dispute,
        "next": f"clawsweep show --finding {finding.id}",
    }


def _evidence_summary(evidence: Evidence) -> dict[str, Any]:
    return {
        "path": evidence.path,
        "startLine": evidence.start_line,
        "endLine": evidence.end_line,
        "symbol": evidence.symbol,
        "quote": evidence.quote,
    }
