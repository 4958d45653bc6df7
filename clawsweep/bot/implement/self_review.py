"""The branch review that a developer runs, on the bot's own work."""

from collections.abc import Sequence
from typing import NamedTuple

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.providers.settings import ProviderChoice
from clawsweep.repo.change import ChangeChoice
from clawsweep.review.pipeline import review
from clawsweep.review.request import ReviewRequest
from clawsweep.state.findings import Finding
from clawsweep.workspace import Workspace


class Verdict(NamedTuple):
    findings: list[Finding]
    reviewed_files: list[str]

    @property
    def text(self) -> str:
        return "\n".join(
            f"{each.place.location if each.place else ''} {each.title}: {each.reasoning} {each.recommendation}"
            for each in self.findings
        )

    @property
    def paths(self) -> list[str]:
        return [each.place.path for each in self.findings if each.place]


def review_branch(workspace: Workspace, provider: ProviderChoice, main: str, patched: Sequence[str] = ()) -> Verdict:
    """Of the commits since `main` and the `patched` files, without what commands left. Raises if it is incomplete."""
    git = workspace.require_git("A review")
    git.raw("--literal-pathspecs", "add", "--", *patched)
    try:
        change = ChangeChoice(since=main, staged=True)
        outcome = review(workspace, ReviewRequest(change, provider=provider, fail_on="low"))
    finally:
        git.raw("reset", "--quiet")
    if outcome.error and outcome.error.status != Exit.GATE:
        raise outcome.error
    if outcome.nothing_to_review:
        raise ClawsweepError("the branch holds no change to review")
    findings = [finding for finding in outcome.open_findings if not finding.preexisting]
    return Verdict(findings, [each.path for each in outcome.run.files if each.status in ("reviewed", "cached")])
