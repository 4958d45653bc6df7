"""The Markdown record of an item's last review. Only its front matter is read back."""

import logging
import os
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from clawsweep.bot import front_matter
from clawsweep.bot.config import CloseReason
from clawsweep.bot.items import Kind
from clawsweep.state.base import describe
from clawsweep.state.enums import Confidence
from clawsweep.state.files import write_atomically
from clawsweep.text import decode

ReviewDecision = Literal["keep_open", "close"]
Reason = Literal["none", CloseReason]
Category = Literal["unclear", "bug", "regression", "feature", "skill", "docs", "cleanup", "support", "security"]
Reproduction = Literal["unclear", "reproduced", "source_reproducible", "not_reproduced", "not_applicable"]
VisionFit = Literal["unknown", "aligned", "not_aligned"]
Complexity = Literal["unknown", "small", "medium", "large"]
WorkCandidate = Literal["none", "manual_review", "queue_fix_pr"]
RECORD_NAME = re.compile(r"[1-9][0-9]*\.md")
log = logging.getLogger(__name__)


def _with_zone(time: str) -> str:
    if datetime.fromisoformat(time).tzinfo is None:
        raise ValueError("the time has no zone")
    return time


Time = Annotated[str, AfterValidator(_with_zone)]


class ItemRecord(BaseModel):
    """The fields of a record: the item as it was reviewed, the result, the work it needs, and what happened since."""

    model_config = ConfigDict(extra="allow", defer_build=True)

    repository: str
    number: int
    type: Kind
    title: str
    url: str
    state_at_review: str = "open"
    item_created_at: Time
    item_updated_at: Time
    author: str
    author_association: str | None = None
    labels: tuple[str, ...] = ()
    reviewed_at: Time
    main_sha: str
    latest_release: str | None = None
    fixed_release: str | None = None
    fixed_sha: str | None = None
    fixed_after_report: bool = False  # whether `fixed_sha` reached main after the item was opened
    fixed_pull_request: int | None = None
    review_policy: str
    review_mode: Literal["propose", "apply"] = "propose"
    review_status: Literal["complete", "failed", "stale_reopened"] = "failed"
    local_checkout_access: Literal["verified", "unverified"] = "unverified"
    item_snapshot_hash: str
    close_comment_sha256: str | None = None
    decision: ReviewDecision = "keep_open"
    close_reason: Reason = "none"
    confidence: Confidence = "low"
    action_taken: str = "kept_open"
    summary: str = ""
    evidence_count: int = 0
    evidence_files: tuple[str, ...] = ()  # those whose quotes were found on main
    security_concern: bool = False
    duplicate_of: int | None = None
    close_comment: str | None = None

    item_category: Category = "unclear"
    reproduction_status: Reproduction = "unclear"
    reproduction_confidence: Confidence = "low"
    requires_new_feature: bool = False
    requires_new_config_option: bool = False
    requires_product_decision: bool = False
    auto_implementation_candidate: str = "none"
    vision_fit: VisionFit = "unknown"
    vision_fit_evidence: tuple[str, ...] = ()
    implementation_complexity: Complexity = "unknown"
    work_candidate: WorkCandidate = "none"
    work_confidence: Confidence = "low"
    work_prompt: str = ""
    work_validation: tuple[str, ...] = ()
    work_likely_files: tuple[str, ...] = ()
    work_cluster_refs: tuple[int, ...] = ()

    applied_at: Time | None = None
    apply_checked_at: Time | None = None
    apply_reason: str | None = None
    current_state: Literal["open", "closed", "gone"] | None = None
    reconciled_at: Time | None = None

    body: str = Field("", exclude=True)

    @property
    def is_archived(self) -> bool:
        return (self.current_state or self.state_at_review) != "open"

    @property
    def is_proposal(self) -> bool:
        return self.action_taken == "proposed_close"

    def write_into(self, folder: Path) -> None:
        write_atomically(folder / f"{self.number}.md", front_matter.render(self.model_dump(), self.body))


def read_record(path: Path, repo: str) -> ItemRecord | None:
    """Return the record in a file. For one that is not a record of this repository, warn and return None."""
    try:
        fields, body = front_matter.parse(decode(path.read_bytes()))
        record = ItemRecord.model_validate(fields | {"body": body})
        if (record.repository.lower(), f"{record.number}.md") != (repo.lower(), path.name):
            raise ValueError(f"it is about {record.repository}#{record.number}")
    except FileNotFoundError:
        return None
    except ValueError as error:
        log.warning("skipped %s: %s", path, describe(error) if isinstance(error, ValidationError) else error)
        return None
    return record


def records_in(folder: Path, repo: str) -> Iterator[ItemRecord]:
    names = filter(RECORD_NAME.fullmatch, os.listdir(folder) if folder.is_dir() else [])
    return filter(None, (read_record(folder / name, repo) for name in names))
