"""What a review is asked to do, and what it returns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from clawsweep.errors import ClawsweepError
from clawsweep.providers.settings import ProviderChoice
from clawsweep.repo.change import ChangeChoice
from clawsweep.state.enums import UNRESOLVED, Mode, Severity
from clawsweep.state.findings import Finding
from clawsweep.state.runs import Run, Shard


class FeatureChoice(NamedTuple):
    ids: tuple[str, ...] = ()
    project: str | None = None
    limit: int | None = None
    everything: bool = False
    shard: Shard | None = None


class ReviewRequest(NamedTuple):
    change: ChangeChoice | None  # None reviews features; with both, the features narrow the change
    features: FeatureChoice | None = None
    provider: ProviderChoice = ProviderChoice()
    mode: Mode = "default"
    guidance: str = ""  # from --prompt-file
    verify: bool = True
    tools: bool = False
    fail_on: Severity | None = None
    accept_new_dismissals: bool = False
    command: str = "review"
    args: tuple[str, ...] = ()  # the command line, for the run's record
    intent: str = ""  # what the author says that the change does
    or_next_feature: bool = False  # with no change, take the next feature that is due


@dataclass
class ReviewResult:
    run: Run
    findings: list[Finding]  # all that this run saw, dismissed ones too, most severe first
    subject: str  # what was reviewed, in words
    jobs: int
    report: Path
    error: ClawsweepError | None = None  # what the command must end with, after printing: a failure or the gate
    new_dismissals: list[str] = field(default_factory=list)  # descriptions of those that the change itself adds
    features_left: int = 0
    nothing_to_review: bool = False

    @property
    def open_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.status in UNRESOLVED]
