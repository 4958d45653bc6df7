"""Reviewing a change or features, previewing what would be sent, and merging the shards of a review."""

from typing import NamedTuple

from clawsweep.repo.change import ChangeChoice
from clawsweep.repo.patch_file import PatchFile
from clawsweep.review.lint_reports import MAX_REPORT_BYTES, LintReport, read_sarif
from clawsweep.review.packets import Packet
from clawsweep.review.passes import FIRST_PASS
from clawsweep.review.pipeline import Approver, announce, review
from clawsweep.review.plan import make_plan
from clawsweep.review.request import Depth, Estimate, FeatureChoice, ReviewRequest, ReviewResult
from clawsweep.review.selection import touched_features
from clawsweep.review.shards import merge_shards as merge
from clawsweep.state.runs import FileAccount
from clawsweep.workspace import Workspace

__all__ = [
    "MAX_REPORT_BYTES",
    "Approver",
    "ChangeChoice",
    "Depth",
    "Estimate",
    "FeatureChoice",
    "LintReport",
    "PatchFile",
    "Preview",
    "ReviewRequest",
    "ReviewResult",
    "announce",
    "merge",
    "preview",
    "read_sarif",
    "review",
]


class Preview(NamedTuple):
    subject: str
    no_change: bool
    would_review: int  # files of a change, or features
    jobs: int
    packets: list[Packet]
    cached_units: int
    skipped: list[FileAccount]
    feature_ids: list[str]


def preview(workspace: Workspace, request: ReviewRequest, *, with_features: bool = False) -> Preview:
    """What a review would send first. It calls no model and writes no state. `with_features` takes a map."""
    plan = make_plan(workspace, request, dry_run=True)
    target = plan.target
    features = (target.features or touched_features(target)) if with_features else []
    return Preview(
        subject=target.subject,
        no_change=target.is_empty and target.change is not None,
        would_review=len(target.files if target.change else target.features),
        jobs=plan.runner.jobs,
        packets=FIRST_PASS.packets(plan, plan.cached),
        cached_units=len(plan.cached),
        skipped=plan.skipped,
        feature_ids=[feature.id for feature in features],
    )
