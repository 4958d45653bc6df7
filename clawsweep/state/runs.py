"""The run record: what was reviewed, what was not, and what it cost."""

import os
from collections import Counter
from datetime import UTC, datetime
from typing import ClassVar, Literal, get_args

from pydantic import Field

from clawsweep.state.base import Id, Model, Record, now

# `unreviewed` means that no model was asked (`--provider none`); `failed` that one should have looked and did not;
# `waiting` that its prompt is with `handoff`.
FileStatus = Literal["reviewed", "cached", "skipped", "unreviewed", "failed", "waiting"]
FILE_STATUSES: tuple[FileStatus, ...] = get_args(FileStatus)


class Usage(Model):
    calls: int = 0
    prompt_bytes: int = 0
    input_tokens: int = 0  # cached ones included
    cached_input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None  # only where the provider reports it


class FileAccount(Model):
    path: str
    status: FileStatus
    reason: str | None = None
    gap: bool = False  # source that should have been reviewed and was not, so no gate may pass


class RunError(Model):
    message: str
    code: str | None = None  # those ending in `-drop` are rejected findings, which do not fail the run


class Shard(Model):
    index: int  # from 1
    count: int


def _run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%dT%H%M%S}-{os.urandom(3).hex()}"


class Run(Record):
    FOLDER: ClassVar[str] = "runs"
    NOUN: ClassVar[str] = "run"

    run_id: Id = Field(default_factory=_run_id)
    command: str
    args: list[str] = Field(default=[])
    root_path: str
    head_sha: str | None = None
    started_at: str = Field(default_factory=now)
    finished_at: str | None = None
    status: Literal["running", "completed", "failed", "cancelled", "waiting"] = "running"
    claimed_feature_ids: list[str] = Field(default=[])
    finding_ids: list[str] = Field(default=[])
    patch_attempt_ids: list[str] = Field(default=[])
    errors: list[RunError] = Field(default=[])
    base_sha: str | None = None  # None for a review of features
    branch: str | None = None
    subject: str | None = None  # what was reviewed, in words
    summary: str | None = None  # the model's two or three sentences on what the change does
    provider: str | None = None
    model: str | None = None
    shard: Shard | None = None
    files: list[FileAccount] = Field(default=[])
    digests: dict[str, str] = Field(default={})  # by path, of the text that was reviewed
    usage: Usage = Field(default_factory=Usage)
    seconds: float = 0

    @property
    def id(self) -> str:
        return self.run_id

    def finish(self, status: Literal["completed", "failed", "waiting"], seconds: float) -> None:
        self.status, self.finished_at, self.seconds = status, now(), round(seconds, 3)

    @property
    def coverage(self) -> Counter[FileStatus]:
        return Counter(file.status for file in self.files)

    @property
    def gaps(self) -> list[FileAccount]:
        return [file for file in self.files if file.gap]

    @property
    def dropped(self) -> list[RunError]:
        return [error for error in self.errors if (error.code or "").endswith("-drop")]
