"""Runs the fix loop for an issue or for a review's findings, with a review of the branch as its last check."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from clawsweep.bot.implement.clone import Clone
from clawsweep.bot.implement.handover import Handover
from clawsweep.bot.implement.job import Blocked
from clawsweep.bot.implement.patch_rules import check_places, check_proof, check_reviewed, configured_checks
from clawsweep.bot.implement.planning import code_part
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.fix.commands import Check
from clawsweep.fix.contents import read_contents, text_of
from clawsweep.fix.loop import Task, run_task
from clawsweep.fix.patch import Rejected
from clawsweep.fix.validation import output_of, run_check
from clawsweep.fix.worktree import exclusive
from clawsweep.providers.runner import Runner
from clawsweep.providers.settings import ProviderChoice, count_from
from clawsweep.repo.change import ChangeChoice
from clawsweep.review.pipeline import review
from clawsweep.review.request import ReviewRequest
from clawsweep.source.index import Index
from clawsweep.state.findings import Finding
from clawsweep.state.patches import CommandResult, PatchAttempt
from clawsweep.text import plural
from clawsweep.workspace import Workspace

_EDIT_SECONDS = 20 * 60
_EXECUTION_SECONDS = 40 * 60


@dataclass
class Editor:
    """Asks for patches in the clone until one passes the validation commands and the review."""

    bot: Bot
    workspace: Workspace
    index: Index  # of the unpatched files, with the searches that planning has made
    runner: Runner
    reviewer: ProviderChoice
    clone: Clone
    handover: Handover
    recheck: Callable[[], object]  # before each round; raises if the job must halt

    def edit(self, text: str, names: list[str], *, needs_failing_test: bool) -> None:
        """Run the fix loop and put its patch into the handover, or raise an error if no patch held."""
        self._deadline = time.monotonic() + _EXECUTION_SECONDS
        task = Task(
            text=text,
            context=lambda _: self._context(text, names),
            scope=None,
            checks=configured_checks(self.bot, self.workspace),
            attempts=max(count_from("CLAWSWEEPER_CODEX_REVIEW_ATTEMPTS", 4), 1),
            expects_failure=needs_failing_test,
            needs_source=needs_failing_test,
            extra_check=lambda patch: self._check(task, patch),
            call_timeout=_EDIT_SECONDS,
            kept_copy=self.clone.kept_copy,
        )
        self._set_up()
        with exclusive(self.workspace):
            result = run_task(self.workspace, self.runner, task, self.bot.listener)
        if not (patch := result.patch):
            problem = (
                f"no patch held in {plural(len(result.attempts), 'round')}; the last: {result.attempts[-1].failure}"
            )
            failure = _last_failure(result.attempts[-1])
            raise ClawsweepError(problem, Exit.VALIDATION, output_of(failure) if failure else "", "validation-failed")
        contents = read_contents(self.workspace.root, patch.files_changed)
        self.handover.files = {path: text_of(content) or "" for path, content in contents.items()}
        self.handover.result, self.handover.patch = "patched", patch

    def _set_up(self) -> None:
        for command in self.bot.config.implement.setup_commands:
            result = run_check(Check("setup", command), self.workspace.root, "before", self.bot.listener).result
            if not result.passed:
                raise ClawsweepError(f"the setup command `{result.command}` failed", Exit.VALIDATION, output_of(result))
        if left := self.workspace.require_git("A job").dirty_paths():
            raise ClawsweepError(f"the setup left files that git does not ignore: {', '.join(left[:5])}", Exit.DIRTY)

    def _context(self, text: str, names: list[str]) -> str:
        if time.monotonic() > self._deadline:
            raise ClawsweepError(f"no patch held within {_EXECUTION_SECONDS // 60} minutes", Exit.VALIDATION)
        self.recheck()
        return code_part(self.workspace, self.index, self.runner, text, names)

    def _check(self, task: Task, patch: PatchAttempt) -> None:
        check_places(patch.files_changed)
        if patch.proof == "unvalidated" and (broken := _last_failure(patch)):
            raise Blocked(f"`{broken.command}` fails without the patch too: {output_of(broken)[-400:]}")
        check_proof(patch, task.checks, needs_failing_test=task.expects_failure)
        found = review_branch(self.workspace, self.reviewer, self.clone.main, patch.files_changed)
        if found.findings:
            raise Rejected(f"a review of the patch found:\n{found.text}")
        check_reviewed(patch.files_changed, found.reviewed_files)
        self.handover.reviewed_files = found.reviewed_files


def _last_failure(patch: PatchAttempt) -> CommandResult | None:
    return next((result for result in reversed(patch.test_results) if not result.passed), None)


class BranchReview(NamedTuple):
    """The serious findings of the branch review in the bot's own work, and the files that it covered."""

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


def review_branch(
    workspace: Workspace, provider: ProviderChoice, main: str, patched: Sequence[str] = ()
) -> BranchReview:
    """Review the commits since `main` and the `patched` files, or raise an error if the review is incomplete."""
    git = workspace.require_git("A review")
    git.raw("--literal-pathspecs", "add", "--", *patched)
    try:
        change = ChangeChoice(since=main, staged=True)
        outcome = review(workspace, ReviewRequest(change, provider=provider, fail_on="medium"))
    finally:
        git.raw("reset", "--quiet")
    if outcome.error and outcome.error.status != Exit.GATE:
        raise outcome.error
    if outcome.nothing_to_review:
        raise ClawsweepError("the branch holds no change to review")
    findings = [finding for finding in outcome.open_findings if finding.is_serious and not finding.preexisting]
    return BranchReview(findings, [each.path for each in outcome.run.files if each.status in ("reviewed", "cached")])
