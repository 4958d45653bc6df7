"""GitLab's Code Quality report. It is a bare list of issues, so each one says what the report covers."""

import json
from typing import Any

from clawsweep.output import escape
from clawsweep.output.plain import credited_title
from clawsweep.output.report import Report, Site
from clawsweep.state.enums import Severity
from clawsweep.state.findings import Finding

_SEVERITIES: dict[Severity, str] = {"critical": "blocker", "high": "critical", "medium": "major", "low": "minor"}


def gitlab_report(report: Report) -> str:
    scope = report.scope
    about = {"content": {"body": escape.markdown_prose(escape.line(" ".join([*scope.warnings, *scope.sentences])))}}
    items = [_item(finding, report.site) for finding in report.findings]
    if scope.warnings and not items:  # an empty list would read as a clean review
        items.append(_issue(scope.warnings[0], "coverage", "clawsweep-coverage", "info", ".", 1))
    return json.dumps([item | about for item in items]) + "\n"


def _item(finding: Finding, site: Site) -> dict[str, Any]:
    path, line = (site.prefix + finding.place.path, finding.place.start_line) if finding.place else (".", None)
    return _issue(
        credited_title(finding), finding.category, finding.signature, _SEVERITIES[finding.severity], path, line or 1
    )


def _issue(text: str, check: str, fingerprint: str, severity: str, path: str, line: int) -> dict[str, Any]:
    return {
        "description": escape.line(text),
        "check_name": f"clawsweep/{check}",
        "fingerprint": fingerprint,
        "severity": severity,
        "location": {"path": path, "lines": {"begin": line}},
    }
