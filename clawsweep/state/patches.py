"""The patch attempt record."""

from typing import ClassVar, Literal

from pydantic import Field

from clawsweep.state.base import Dated, Id, Model

PatchStatus = Literal["planned", "applying", "applied", "validated", "failed", "abandoned"]
Proof = Literal["proven", "validated", "unvalidated"]
Stage = Literal["before", "tests-only", "after"]  # how much of the patch was applied


class CommandResult(Model):
    command: str
    cwd: str
    exit_code: int | None
    duration_ms: int
    stdout: str
    stderr: str
    kind: str | None = None  # format, typecheck, lint or test
    stage: Stage = "after"
    timed_out: bool = False
    failed_tests: list[str] = Field(default=[])  # as far as the runner names them

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    @property
    def outcome(self) -> str:
        return "timeout" if self.timed_out else str(self.exit_code)


class PatchProvider(Model):
    name: str
    model: str | None = None
    reasoning_effort: str | None = None
    request_id: str | None = None
    started_at: str
    finished_at: str | None = None


class PatchGit(Model):
    base_sha: str | None = None
    commit_sha: str | None = None
    branch_name: str | None = None
    pr_url: str | None = None
    base_branch: str | None = None  # what the pull request targets
    local_commit: str | None = None  # made on the current branch by `fix --commit`


class PatchAttempt(Dated):
    FOLDER: ClassVar[str] = "patches"
    NOUN: ClassVar[str] = "patch"

    patch_attempt_id: Id
    finding_ids: list[str]
    feature_ids: list[str]
    status: PatchStatus
    plan: str
    files_changed: list[str] = Field(default=[])
    commands_run: list[CommandResult] = Field(default=[])
    test_results: list[CommandResult] = Field(default=[])
    provider: PatchProvider | None = None
    git: PatchGit = Field(default_factory=PatchGit)
    diff: str | None = None  # with LF endings and masked credentials; clawpatch stored none
    proof: Proof | None = None
    proof_note: str | None = None  # one sentence on what the checks showed
    failure: str | None = None
    # By path, the digest of what it left in a file that held no uncommitted work of the user's.
    left: dict[str, str] = Field(default={})

    @property
    def id(self) -> str:
        return self.patch_attempt_id

    @property
    def is_applied(self) -> bool:
        return self.status in ("applied", "validated")

    def add_result(self, result: CommandResult) -> None:
        self.commands_run.append(result)
        if result.stage == "after":
            self.test_results.append(result)

    def refuse(self, reason: str) -> None:
        """Mark the patch as failed, and withdraw any proof."""
        self.status, self.failure, self.proof, self.proof_note = "failed", reason, None, None
