"""The feature and project records."""

from collections.abc import Callable
from typing import Any, ClassVar, Literal

from pydantic import Field

from clawsweep.state.base import Dated, Id, Model, now
from clawsweep.state.config import Commands
from clawsweep.state.enums import Confidence
from clawsweep.text import digest

FeatureKind = Literal[
    "cli-command",
    "route",
    "ui-flow",
    "service",
    "job",
    "agent-tool",
    "library",
    "config",
    "release",
    "test-suite",
    "infra",
    "unknown",
]
FeatureStatus = Literal[
    "pending", "claimed", "reviewed", "needs-fix", "fixing", "fixed", "revalidated", "skipped", "error"
]
TrustBoundary = Literal[
    "user-input",
    "network",
    "filesystem",
    "secrets",
    "process-exec",
    "database",
    "auth",
    "permissions",
    "concurrency",
    "external-api",
    "serialization",
]


class Entrypoint(Model):
    path: str
    symbol: str | None = None
    route: str | None = None
    command: str | None = None


class FileRef(Model):
    path: str
    reason: str = ""
    # For a file that features share: the qualified names owned here. The owner without a list has all the rest.
    symbols: list[str] | None = None


class TestRef(Model):
    path: str
    command: str | None = None


class Analysis(Model):
    run_id: str
    kind: str
    summary: str
    provider: str | None = None
    model: str | None = None
    reasoning_effort: str | None = None
    created_at: str = Field(default_factory=now)


class Feature(Dated):
    FOLDER: ClassVar[str] = "features"
    NOUN: ClassVar[str] = "feature"

    feature_id: Id
    title: str
    summary: str = ""
    kind: FeatureKind
    source: str
    confidence: Confidence = "medium"
    entrypoints: list[Entrypoint] = Field(default=[])
    owned_files: list[FileRef]
    context_files: list[FileRef] = Field(default=[])
    tests: list[TestRef] = Field(default=[])
    tags: list[str] = Field(default=[])
    trust_boundaries: list[TrustBoundary] = Field(default=[])
    status: FeatureStatus = "pending"
    lock: dict[str, Any] | None = None  # only clawpatch takes these
    finding_ids: list[str] = Field(default=[])
    patch_attempt_ids: list[str] = Field(default=[])
    analysis_history: list[Analysis] = Field(default=[])
    project_name: str | None = None  # the package or workspace member that it belongs to
    project_root: str | None = None
    commands: Commands | None = None  # validation narrowed to that project, run at the root
    size: int = 0  # bytes of owned source
    reviewed: dict[str, str] = Field(default={})  # by review mode: digest of the owned code when reviewed
    has_gaps: bool = False  # its last review had to leave source out, so under a gate it is always due

    @property
    def id(self) -> str:
        return self.feature_id

    def content_digest(self, read: Callable[[str], str | None]) -> str:
        """Returns the digest of its owned files, as `reviewed` stores it. `read` gives the text of a path."""
        paths = sorted({owned.path for owned in self.owned_files})
        return digest(*(f"{path}\n{read(path) or ''}" for path in paths))[:16]


class ProjectGit(Model):
    remote_url: str | None = None
    default_branch: str | None = None
    current_branch: str | None = None
    head_sha: str | None = None


class Detected(Model):
    languages: list[str] = Field(default=[])
    frameworks: list[str] = Field(default=[])
    package_managers: list[str] = Field(default=[])
    commands: Commands = Field(default_factory=Commands)


class Project(Dated):
    FOLDER: ClassVar[str] = ""
    NOUN: ClassVar[str] = "project"

    project_id: str
    name: str
    root_path: str
    git: ProjectGit
    detected: Detected

    @property
    def id(self) -> str:
        return "project"
