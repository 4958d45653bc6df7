"""The finding record."""

from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, Field

from clawsweep.state.base import Dated, Id, Model, now
from clawsweep.state.enums import (
    CONFIDENCES,
    SEVERITIES,
    UNRESOLVED,
    Category,
    Confidence,
    FindingStatus,
    Severity,
    Triage,
)
from clawsweep.text import digest

Line = Annotated[int | None, AfterValidator(lambda line: line or None)]
_SUGGESTIONS = ("maintainability", "test-gap", "docs-gap")
_URGENT = ("security", "data-loss", "concurrency")


class Evidence(Model):
    path: str
    start_line: Line = None
    end_line: Line = None
    symbol: str | None = None
    quote: str | None = None

    @property
    def location(self) -> str:
        return f"{self.path}:{self.start_line}" if self.start_line else self.path


class HistoryEntry(Model):
    run_id: str | None = None
    kind: str  # triage, revalidate, review, fix or dispute
    status: FindingStatus | None = None
    note: str | None = None
    reasoning: str | None = None
    commands: list[str] = Field(default=[])
    created_at: str = Field(default_factory=now)


class Sighting(Model):
    """Where a review last saw the defect."""

    branch: str | None = None
    commit: str | None = None  # None for uncommitted code
    checked_out: bool = True  # False for a review of other commits, such as a pull request's
    unit: str | None = None  # digest of the code and context that the finding was made from
    broken_by_change: bool = False  # the cited lines are older than the change, so other branches have them too
    before: dict[str, str] = Field(default={})  # by path, digests of the files before that change
    digests: dict[str, str] = Field(default={})  # of the "symbols" and the "files" that it cites


class Finding(Dated):
    FOLDER: ClassVar[str] = "findings"
    NOUN: ClassVar[str] = "finding"

    finding_id: Id
    feature_id: str
    title: str
    category: Category
    severity: Severity
    confidence: Confidence
    triage: Triage | None = None
    evidence: list[Evidence]  # the first entry is the finding's place
    reasoning: str
    reproduction: str | None = None
    recommendation: str
    why_tests_do_not_already_cover_this: str = ""
    suggested_regression_test: str | None = None
    minimum_fix_scope: str = ""
    status: FindingStatus = "open"
    history: list[HistoryEntry] = Field(default=[])
    signature: str  # stable across moved lines, renames and rewording: the fingerprint for other tools
    linked_patch_attempt_ids: list[str] = Field(default=[])
    created_by_run_id: str
    check: str | None = None  # the built-in check that found it; None for a model
    linter: str | None = None  # the analyser that reported it, through `--lint-report`
    replacement: str | None = None  # new text for the lines of its place, where the fix is small and certain
    preexisting: bool = False  # older than the change that was under review; fails no gate
    last_seen: Sighting | None = None
    revalidated_against: str | None = None  # digest of the code and context at the last revalidation
    changed_by_fix: list[str] | None = None  # the parts of its code that its fix changed: see findings/status.py
    code_changed: bool = Field(default=False, exclude=True)  # in a list: its cited lines have been edited since
    code_elsewhere: bool = Field(default=False, exclude=True)  # when it is shown: its code is not in the work tree

    @property
    def id(self) -> str:
        return self.finding_id

    @property
    def short_id(self) -> str:
        """The start of its id's hash, which every command takes for the id."""
        return self.id.rpartition("_")[2][:6]

    @property
    def place(self) -> Evidence | None:
        return self.evidence[0] if self.evidence else None

    @property
    def triage_class(self) -> Triage:
        return self.triage or derive_triage(self.category, self.confidence)

    @property
    def is_serious(self) -> bool:
        """Whether it is shown in full. Every other finding takes one line, and is never an inline comment."""
        return self.severity != "low" and self.confidence != "low" and self.category not in _SUGGESTIONS

    @property
    def dispute(self) -> str | None:
        """An agent's reason to doubt it, until a person has decided in `triage`."""
        last = next((entry for entry in reversed(self.history) if entry.kind in ("dispute", "triage")), None)
        return last.note if last and last.kind == "dispute" and self.status in UNRESOLVED else None

    def move_to(self, entry: HistoryEntry) -> None:
        self.status = entry.status or self.status
        self.history.append(entry)

    def reaches(self, severity: Severity) -> bool:
        return SEVERITIES.index(self.severity) <= SEVERITIES.index(severity)


def code_digest(text: str | None) -> str:
    """Returns the short digest by which a record knows some code again."""
    return digest(text or "")[:12]


def derive_triage(category: Category, confidence: Confidence) -> Triage:
    by_category: dict[str, Triage] = {
        "test-gap": "test-gap",
        "docs-gap": "docs-gap",
        "api-contract": "contract-mismatch",
    }
    confirmed = confidence == "high" and category in ("bug", *_URGENT)
    return by_category.get(category, "confirmed-bug" if confirmed else "risk")


def report_order(finding: Finding) -> tuple[Any, ...]:
    """Returns the key that sorts the most severe finding first."""
    return SEVERITIES.index(finding.severity), CONFIDENCES.index(finding.confidence), finding.title, finding.id


def work_order(finding: Finding) -> tuple[Any, ...]:
    """Returns the key that sorts confirmed bugs first, then security, data loss and concurrency."""
    group = 0 if finding.triage_class == "confirmed-bug" else 1 if finding.category in _URGENT else 2
    return group, CONFIDENCES.index(finding.confidence), *report_order(finding)
