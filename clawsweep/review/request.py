"""What a review is asked to do, and what it returns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from clawsweep.errors import ClawsweepError
from clawsweep.providers.failures import Waiting
from clawsweep.providers.settings import ProviderChoice
from clawsweep.repo.change import ChangeChoice
from clawsweep.review.lint_reports import LintReport
from clawsweep.state.enums import SEVERITIES, UNRESOLVED, Mode, Severity
from clawsweep.state.findings import Finding
from clawsweep.state.runs import Run, Shard

Depth = Literal["quick", "normal", "deep"]


class FeatureChoice(NamedTuple):
    """The features to audit."""

    ids: tuple[str, ...] = ()
    project: str | None = None
    limit: int | None = None
    everything: bool = False
    shard: Shard | None = None


class ReviewRequest(NamedTuple):
    """With no field set, a review of the current branch with its uncommitted work."""

    change: ChangeChoice | None = ChangeChoice(include_dirty=True)  # None audits features
    features: FeatureChoice | None = None  # with a change, these narrow it
    provider: ProviderChoice = ProviderChoice()
    paths: tuple[str, ...] = ()  # files or folders, from the root; only these are reviewed
    depth: Depth = "normal"
    mode: Mode = "default"
    intent: str = ""  # what the author says that the change does
    guidance: str = ""  # from --prompt-file
    lint_reports: tuple[LintReport, ...] = ()
    verify: bool = True
    tools: bool = False
    fail_on: Severity | None = None
    accept_new_dismissals: bool = False
    command: str = "review"
    args: tuple[str, ...] = ()  # the command line, for the run's record
    or_next_feature: bool = False  # with no change, take the next feature that is due

    def fails_gate(self, severity: Severity | None) -> bool:
        """Whether there is a gate, and this severity is at or above it."""
        return bool(severity and self.fail_on and SEVERITIES.index(severity) <= SEVERITIES.index(self.fail_on))


class Estimate(NamedTuple):
    """What the first round of a review would send."""

    calls: int
    tokens: int
    subject: str
    instead_of_change: bool  # there was no change, so this is an audit that nobody asked for by name


@dataclass
class ReviewResult:
    run: Run
    findings: list[Finding]  # all that this run saw, dismissed ones too, most severe first
    subject: str  # what was reviewed, in words
    jobs: int
    report: Path
    error: ClawsweepError | None = None  # what the command must end with, after printing: a failure, a wait or the gate
    new_dismissals: list[str] = field(default_factory=list)  # descriptions of those that the change itself adds
    features_left: int = 0
    nothing_to_review: bool = False
    waiting: list[Waiting] = field(default_factory=list)  # the prompts that `handoff` has left to answer

    @property
    def open_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.status in UNRESOLVED]

    @property
    def complete(self) -> bool:
        """Whether a model reviewed all the code that it should have."""
        return self.run.status == "completed" and not self.run.gaps and not self.run.coverage["unreviewed"]
