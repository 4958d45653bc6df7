"""The HTML report: one offline file. The records travel as JSON, and the page's script sets them only as text."""

import base64
import hashlib
import json
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any

from clawsweep import __version__
from clawsweep.output import escape
from clawsweep.output.highlight import Highlighter
from clawsweep.output.markdown import advice, command_ending, command_output
from clawsweep.output.plain import finding_tags, usage_line
from clawsweep.output.report import Report
from clawsweep.output.scope import FeatureCoverage
from clawsweep.state.base import now
from clawsweep.state.enums import UNRESOLVED
from clawsweep.state.features import Feature
from clawsweep.state.findings import Evidence, Finding
from clawsweep.state.patches import PatchAttempt
from clawsweep.state.runs import Run
from clawsweep.text import split_lines

_CONTEXT_LINES = 3
_FINDINGS_WITH_CONTEXT = 500
_COLOURED_CHARACTERS = 150_000
_LONGEST_LINE = 400
_MOST_FILES = 1000
_SCRIPTS = ("dom.js", "view.js", "treemap.js", "finding.js", "list.js", "overview.js", "report.js")


def html_report(report: Report) -> str:
    folder = files("clawsweep.output") / "page"
    style = (folder / "report.css").read_text("utf-8")
    script = "\n".join((folder / name).read_text("utf-8") for name in _SCRIPTS)
    # With no `<` in it, the data cannot end its element.
    data = json.dumps(_data(report), separators=(",", ":")).replace("<", "\\u003c")
    policy = f"default-src 'none'; base-uri 'none'; img-src data:; style-src {_hash(style)}; script-src {_hash(script)}"
    page = Template((folder / "report.html").read_text("utf-8"))
    return page.substitute(policy=policy, style=style, script=script, data=data)


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _data(report: Report) -> dict[str, Any]:
    highlighter = Highlighter(_COLOURED_CHARACTERS)
    findings = [
        _finding(finding, report, highlighter, with_context=number < _FINDINGS_WITH_CONTEXT)
        for number, finding in enumerate(report.findings)
    ]
    scope, hidden = report.scope, [each for each in report.hidden if each.status in UNRESOLVED]
    return {
        "project": escape.line(report.project),
        "made": now(),
        "version": __version__,
        "covers": list(map(escape.line, scope.sentences)),
        "warnings": list(map(escape.line, scope.warnings)),
        "filter": escape.line(scope.filters),
        "hidden": [{"severity": each.severity, "feature": each.feature_id} for each in hidden],
        "run": scope.run and _run(scope.run),
        "findings": findings,
        "features": [_feature(each, scope.features[each.id]) for each in report.features if each.id in scope.features],
        "patches": list(map(_patch, report.patches)),
        "abridged": highlighter.budget < 0 or len(findings) > _FINDINGS_WITH_CONTEXT,
    }


def _run(run: Run) -> dict[str, Any]:
    files = sorted(run.files, key=lambda file: (not file.gap, not file.reason))
    return {
        "commit": (run.head_sha or "")[:10],
        "isChange": bool(run.base_sha),
        "summary": escape.block(run.summary or ""),
        "coverage": run.coverage,
        "usage": usage_line(run.usage),
        "files": [[escape.line(file.path), escape.line(file.reason or file.status)] for file in files[:_MOST_FILES]],
    }


def _feature(feature: Feature, coverage: FeatureCoverage) -> dict[str, Any]:
    return {
        "id": feature.id,
        "title": escape.line(feature.title),
        "size": feature.size,
        "files": len(feature.owned_files),
        "coverage": coverage,
    }


def _finding(finding: Finding, report: Report, highlighter: Highlighter, *, with_context: bool) -> dict[str, Any]:
    return {
        "id": finding.id,
        "title": escape.line(finding.title),
        "severity": finding.severity,
        "category": finding.category,
        "confidence": finding.confidence,
        "status": finding.status,
        "feature": finding.feature_id,
        "serious": finding.is_serious,
        "tags": escape.line(finding_tags(finding)).split(", "),
        "dispute": escape.block(finding.dispute or ""),
        "reasoning": escape.block(finding.reasoning),
        "advice": {label: escape.block(text) for label, text in advice(finding).items()},
        "evidence": [
            _evidence(one, report.source(one.path) if with_context else (), highlighter)
            | {"link": report.site.link(one)}
            for one in finding.evidence
        ],
        "history": [
            [entry.created_at[:10], entry.kind, entry.status, escape.block(entry.note or entry.reasoning or "")]
            for entry in finding.history
        ],
    }


def _evidence(evidence: Evidence, source: Sequence[str], highlighter: Highlighter) -> dict[str, Any]:
    cited, start = split_lines(evidence.quote or ""), evidence.start_line or 1
    end = start - 1 + len(cited)
    # The file may have moved on since the review, and other lines would mislead.
    current = cited and cited == source[start - 1 : end]
    before = _shown(source[max(start - 1 - _CONTEXT_LINES, 0) : start - 1]) if current else []
    rest = _shown([*cited, *source[end : end + _CONTEXT_LINES]] if current else cited)
    return {
        "path": escape.line(evidence.path),
        "line": evidence.start_line,
        "symbol": escape.line(evidence.symbol or ""),
        "before": len(before),
        "cited": len(cited),
        # Lexed apart, so that the end of a string in the lines before cannot open one over the cited lines.
        "code": [*highlighter.lines(evidence.path, before), *highlighter.lines(evidence.path, rest)],
    }


def _shown(lines: Sequence[str]) -> list[str]:
    return [escape.block(escape.clip(line, _LONGEST_LINE)) for line in lines]


def _patch(patch: PatchAttempt) -> dict[str, Any]:
    return {
        "id": patch.id,
        "findings": patch.finding_ids,
        "status": patch.status,
        "proof": patch.proof,
        "plan": escape.block(f"{patch.plan}\n{patch.failure or ''}".strip()),
        "diff": _shown(split_lines((patch.diff or "").replace("\r\n", "\n"))),
        "commands": [
            [escape.line(one.command), one.passed, command_ending(one), escape.block(command_output(one))]
            for one in patch.commands_run
        ],
    }
