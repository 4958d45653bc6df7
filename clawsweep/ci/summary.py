"""The summary of a review for a CI system, and GitHub's step summary, which shows it."""

import logging
import os

from clawsweep.api.reports import site_of
from clawsweep.api.reviews import ReviewResult
from clawsweep.errors import ClawsweepError
from clawsweep.findings.anchors import as_on
from clawsweep.output.github_markdown import MAX_STEP_SUMMARY, ReviewSummary, step_summary
from clawsweep.repo.history import obtain
from clawsweep.secrets import mask
from clawsweep.state.enums import Severity
from clawsweep.workspace import Workspace

_LABELS = {"mapped": "mapped features"}  # as clawpatch wrote them
_YES_OR_NO = {True: "yes", False: "no"}
log = logging.getLogger(__name__)


def summarise(workspace: Workspace, result: ReviewResult, head: str | None, fail_on: Severity | None) -> ReviewSummary:
    """Returns the summary, with the findings on the lines of the commit `head`; None stands for uncommitted work.

    A pull request shows its own head, whose lines differ from those of a test merge where the base has moved.
    """
    findings, git, commit = result.open_findings, workspace.git, result.run.head_sha
    if findings and git and commit and head and commit != head:
        try:
            findings, commit = as_on(git, findings, commit, obtain(git, head)), head
        except ClawsweepError as error:
            log.warning("line numbers are the checkout's, which may not be the pull request's: %s", error.message)
    blocking = {each.id for each in findings if fail_on and each.reaches(fail_on) and not each.preexisting}
    problem = mask(f"{result.error.message}. {result.error.hint}").strip() if result.error else ""
    site = site_of(workspace, head and commit)
    return ReviewSummary(result.run, findings, site, result.subject, problem, result.new_dismissals, blocking)


def write_step_summary(summary: ReviewSummary, counts: dict[str, object]) -> str | None:
    """Appends to GitHub's step summary, if the job has one, and returns its path."""
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        shown = {
            _LABELS.get(key, key): _YES_OR_NO[value] if isinstance(value, bool) else value
            for key, value in counts.items()
            if value is not None
        }
        with open(path, "ab") as file:
            room = MAX_STEP_SUMMARY - os.fstat(file.fileno()).st_size
            text = f"\n{step_summary(summary, shown, room - 1)}".encode()
            if len(text) <= room:
                file.write(text)
            else:
                log.warning("the step summary is full; with more in it, GitHub would show none of it")
    return path or None
