"""The files that track the work on an issue: its job, the audit of its admission, and the state of its runs."""

import logging
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from clawsweep.bot import front_matter
from clawsweep.bot.config import Route
from clawsweep.bot.implement.settings import ATTEMPTS, LEASE_DAYS, closed_gates
from clawsweep.bot.items import days_since
from clawsweep.bot.prompts import clip_line, prose
from clawsweep.bot.sweep.record import ItemRecord, Time
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.providers.settings import count_from
from clawsweep.state.base import describe, now
from clawsweep.state.files import write_atomically
from clawsweep.text import decode, digest

Trigger = Literal["review_reproducible_bug", "review_vision_fit", "review_viable_issue"]
AdmissionDecision = Literal["queued_for_repair", "not_eligible", "already_queued", "owner_policy_blocked", "disabled"]
Outcome = Literal[
    "queued",
    "planned",
    "deferred",
    "failed",
    "blocked",
    "opened_pr",
    "updated_branch",
    "waiting_for_checks",
    "ready",
    "merged",
]
_ADVANCES = ("opened_pr", "updated_branch", "waiting_for_checks", "ready", "merged")
_KEPT_RUNS = 50
log = logging.getLogger(__name__)


class Document(BaseModel):
    """A Markdown file in the state folder, with fields for code and then text for people."""

    model_config = ConfigDict(extra="allow", defer_build=True)

    @classmethod
    def path(cls, bot: Bot, number: int | str) -> Path:
        raise NotImplementedError

    @classmethod
    def shown_path(cls, bot: Bot, number: int) -> str:
        return cls.path(bot, number).relative_to(bot.root).as_posix()

    @classmethod
    def read(cls, bot: Bot, number: int) -> Self | None:
        if not (path := cls.path(bot, number)).is_file():
            return None
        try:
            return cls.model_validate(front_matter.parse(decode(path.read_bytes()))[0])
        except ValueError as error:
            cause = describe(error) if isinstance(error, ValidationError) else error
            raise ClawsweepError(f"{path}: {cause}", Exit.USAGE, "Correct the file, or delete it.") from error

    def write(self, bot: Bot, number: int) -> None:
        write_atomically(self.path(bot, number), front_matter.render(self.model_dump(exclude_none=True), self.body()))

    def body(self) -> str:
        raise NotImplementedError


class Job(Document):
    """The file that says what work was requested on an issue, by whom, and what it permits."""

    repo: str
    cluster_id: str
    mode: Literal["autonomous"] = "autonomous"
    job_intent: Literal["implement_issue"] = "implement_issue"
    source: Literal["issue_implementation"] = "issue_implementation"
    # A file that loses a line must lose the permission with it.
    allowed_actions: tuple[str, ...] = ()
    blocked_actions: tuple[str, ...] = ("close", "merge")
    allow_fix_pr: bool = False
    allow_merge: bool = False
    target_branch: str
    source_issue_number: int
    source_issue_revision_sha256: str
    required_pr_labels: tuple[str, ...]
    requested_at: Time = Field(default_factory=now)  # a new request renews the job, and its attempts
    requested_by: str | None = None
    request_comment_id: int | None = None
    last_comment_id: int | None = None  # the issue's newest when the job was made
    trigger_source: Trigger | None = None
    report_revision_sha256: str | None = None
    work_prompt: str = ""
    work_validation: tuple[str, ...] = ()
    work_likely_files: tuple[str, ...] = ()

    @classmethod
    def path(cls, bot: Bot, number: int | str) -> Path:
        return bot.root / "jobs" / bot.repo.lower().partition("/")[0] / "inbox" / f"{cluster_of(bot, number)}.md"

    @property
    def number(self) -> int:
        return self.source_issue_number

    @property
    def is_strict_bug(self) -> bool:
        return self.trigger_source == "review_reproducible_bug"

    def allows(self, action: str) -> bool:
        return action in self.allowed_actions and action not in self.blocked_actions

    def closed_gates(self) -> list[str]:
        lacking = [f"the job does not allow {action}" for action in ("fix", "raise_pr") if not self.allows(action)]
        return [*closed_gates(), *lacking, *([] if self.allow_fix_pr else ["the job's allow_fix_pr is not true"])]

    def body(self) -> str:
        task = prose(self.work_prompt, 8000) or "Find the smallest change that settles the issue."
        limits = "One narrow pull request, with passing validation and a clean review. Nothing is closed or merged."
        return f"# Implement {self.repo}#{self.number}\n\n{task}\n\n## Limits\n\n{limits}"


def cluster_of(bot: Bot, number: int | str) -> str:
    return f"issue-{bot.slug}-{number}"


def branch_of(bot: Bot, number: int) -> str:
    return f"clawsweeper/{cluster_of(bot, number)}"


def queue_job(bot: Bot, number: int, **request: Any) -> Job:
    """Write the issue's job, or renew it. A renewed job keeps the permissions that a person may have narrowed."""
    old, labels = read_job(bot, number), bot.config.labels
    granted = {"allowed_actions": ("comment", "label", "fix", "raise_pr"), "allow_fix_pr": True}
    job = Job(
        repo=bot.repo,
        cluster_id=cluster_of(bot, number),
        target_branch=branch_of(bot, number),
        source_issue_number=number,
        required_pr_labels=(labels.autogenerated, labels.autofix),
        **(old.model_dump(include={*granted, "blocked_actions"}) if old else granted) | request,
    )
    job.write(bot, number)
    return job


def read_job(bot: Bot, number: int) -> Job | None:
    job = Job.read(bot, number)
    if job and (job.repo.lower(), job.number, job.target_branch) != (bot.repo.lower(), number, branch_of(bot, number)):
        message = f"{Job.path(bot, number)} names another repository, issue or branch"
        raise ClawsweepError(message, Exit.USAGE, "Correct the file, or delete it.")
    return job


def require_job(bot: Bot, number: int) -> Job:
    if job := read_job(bot, number):
        return job
    raise ClawsweepError(f"#{number} has no job", Exit.USAGE, f"See `clawsweep implement explain {number}`.")


def all_jobs(bot: Bot) -> list[Job]:
    """Return all jobs, oldest request first. A file that cannot be read gets a warning and is left alone."""
    pattern, jobs = Job.path(bot, "*"), []
    for path in pattern.parent.glob(pattern.name):
        if (number := path.stem.removeprefix(cluster_of(bot, ""))).isdecimal():
            try:
                jobs.append(require_job(bot, int(number)))
            except ClawsweepError as error:
                log.warning("skipped %s", error.message)
    return sorted(jobs, key=lambda job: job.requested_at)


class Audit(Document):
    """The file that says why a review did or did not become a job."""

    repo: str
    number: int
    report_path: str
    report_revision_sha256: str
    decision: AdmissionDecision
    prepared_at: str = Field(default_factory=now)
    worker_attempt_count: int = 0
    route: Route | None = None
    reason: str
    blockers: tuple[str, ...] = ()
    branch: str
    job: str | None = None

    @classmethod
    def path(cls, bot: Bot, number: int | str) -> Path:
        return bot.root / "results" / "issue-implementation-intake" / bot.slug / f"{number}.md"

    def body(self) -> str:
        reasons = "\n".join(f"- {prose(reason)}" for reason in self.blockers or [self.reason])
        return f"# Issue #{self.number}: {self.decision}\n\n{reasons}"


def revision_of(record: ItemRecord) -> str:
    """Return a hash of the record's review alone. The sweep also rewrites a record for its own bookkeeping."""
    return digest(record.reviewed_at, record.item_snapshot_hash, record.body)


class Blocked(Exception):
    """Raised when a job cannot go on until it is requested again."""


class JobState(Document):
    """The file that holds a job's outcome so far, and the history of its runs."""

    requested_at: str
    outcome: Outcome = "queued"
    reason: str = ""
    updated_at: str
    running_since: Time | None = None
    attempts: int = 0  # runs since the request, or since the last one that got further
    pull_request: int | None = None
    clean_head: str | None = None
    repairs: dict[str, int] = Field(default={})  # by the head that was repaired
    handover_sha256: str | None = None  # the last one published, so that none counts twice
    history: list[str] = Field(default=[])

    @classmethod
    def path(cls, bot: Bot, number: int | str) -> Path:
        return bot.root / "results" / "issue-implementation" / bot.slug / f"{number}.md"

    @classmethod
    def of(cls, bot: Bot, job: Job) -> "JobState":
        state = cls.read(bot, job.number) or cls(requested_at=job.requested_at, updated_at=job.requested_at)
        if state.requested_at != job.requested_at:
            state.requested_at = state.updated_at = job.requested_at
            state.outcome, state.reason, state.attempts = "queued", "", 0
        return state

    @property
    def is_running(self) -> bool:
        return self.running_since is not None and days_since(self.running_since) < LEASE_DAYS

    @property
    def is_spent(self) -> bool:
        return self.attempts >= ATTEMPTS and not self.is_running

    @property
    def has_stopped(self) -> bool:
        return self.outcome == "blocked" or self.is_spent

    @property
    def has_ended(self) -> bool:
        return self.has_stopped or self.outcome in ("ready", "merged")

    def begin(self, bot: Bot, job: Job) -> None:
        self.running_since, self.attempts = now(), self.attempts + 1
        audit = Audit.read(bot, job.number)
        if audit and audit.report_revision_sha256 == job.report_revision_sha256 and not self.pull_request:
            audit.worker_attempt_count = self.attempts
            audit.write(bot, job.number)

    def end(self, outcome: Outcome, reason: str) -> None:
        self.outcome, self.reason, self.updated_at, self.running_since = outcome, clip_line(reason, 1500), now(), None
        if outcome in _ADVANCES:
            self.attempts = 0
        elif outcome in ("planned", "deferred"):
            self.attempts = max(self.attempts - 1, 0)
        self.history = [*self.history, f"{self.updated_at} {outcome}: {self.reason}"][-_KEPT_RUNS:]

    def require_repair_left(self, head: str) -> None:
        limits = (
            ("this pull request", sum(self.repairs.values()), count_from("CLAWSWEEPER_MAX_REPAIRS_PER_PR", 10)),
            ("this commit", self.repairs.get(head, 0), count_from("CLAWSWEEPER_MAX_REPAIRS_PER_HEAD", 2)),
        )
        for subject, made, most in limits:
            if made >= most:
                raise Blocked(f"the review has findings, and {subject} has reached its limit of repairs ({most})")

    def body(self) -> str:
        return "\n".join(["# Runs", "", *(f"- {prose(run, 2000)}" for run in self.history)])
