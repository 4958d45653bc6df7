"""The schema of the model's answer about one item."""

from typing import Literal

from clawsweep.bot.sweep.record import (
    Category,
    Complexity,
    Reason,
    Reproduction,
    ReviewDecision,
    VisionFit,
    WorkCandidate,
)
from clawsweep.providers.base import Answer
from clawsweep.state.enums import Confidence


class Citation(Answer):
    label: str
    detail: str
    file: str | None
    line: int | None
    quote: str | None
    command: str | None
    sha: str | None


class Work(Answer):
    item_category: Category
    reproduction_status: Reproduction
    reproduction_confidence: Confidence
    requires_new_feature: bool
    requires_new_config_option: bool
    requires_product_decision: bool
    auto_implementation_candidate: Literal["none", "strict_bug", "vision_fit"]
    vision_fit: VisionFit
    vision_fit_evidence: list[str]
    implementation_complexity: Complexity
    candidate: WorkCandidate
    confidence: Confidence
    prompt: str
    validation: list[str]
    likely_files: list[str]
    cluster_refs: list[int]


class SweepAnswer(Answer):
    needs: list[str]
    summary: str
    evidence: list[Citation]
    risks: list[str]
    security_concern: bool
    duplicate_of: int | None
    decision: ReviewDecision
    close_reason: Reason
    confidence: Confidence
    fixed_release: str | None
    fixed_sha: str | None
    close_comment: str
    work: Work
