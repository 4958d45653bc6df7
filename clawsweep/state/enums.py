"""The values that severity, category, status and the like may have. Flags need them, so this imports nothing."""

from typing import Literal, get_args

Severity = Literal["critical", "high", "medium", "low"]
Confidence = Literal["high", "medium", "low"]
Category = Literal[
    "bug",
    "security",
    "performance",
    "concurrency",
    "api-contract",
    "data-loss",
    "test-gap",
    "docs-gap",
    "build-release",
    "maintainability",
]
FindingStatus = Literal["open", "false-positive", "fixed", "wont-fix", "uncertain"]
Triage = Literal["confirmed-bug", "contract-mismatch", "risk", "test-gap", "docs-gap"]
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
Mode = Literal["default", "deslopify"]

SEVERITIES: tuple[Severity, ...] = get_args(Severity)
CONFIDENCES: tuple[Confidence, ...] = get_args(Confidence)
DISMISSED: tuple[FindingStatus, ...] = ("false-positive", "wont-fix")
UNRESOLVED: tuple[FindingStatus, ...] = ("open", "uncertain")
