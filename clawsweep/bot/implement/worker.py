"""Runs a job once, for a first patch or a round of autofix. It reads GitHub and writes only the handover."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from clawsweep.bot.implement.clone import Clone, kept_clone
from clawsweep.bot.implement.editing import Editor, review_branch
from clawsweep.bot.implement.handover import Handover
from clawsweep.bot.implement.issue import Issue, require_autofix, workable_issue
from clawsweep.bot.implement.job import Blocked, Job, JobState
from clawsweep.bot.implement.planning import issue_part, make_plan
from clawsweep.bot.implement.settings import ATTEMPTS
from clawsweep.bot.models import is_no_fault_of_item, lane_runner, require_ready
from clawsweep.bot.prompts import joined, quote
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.forge.github.client import Json
from clawsweep.providers.settings import ProviderChoice
from clawsweep.secrets import mask
from clawsweep.source.excerpts import section
from clawsweep.source.index import Index
from clawsweep.state.config import ProviderConfig
from clawsweep.workspace import Workspace

_VERDICTS = {
    "already_fixed": "it is already fixed",
    "unsafe": "it is not safe to do without a person",
    "broad": "it is too broad",
    "vague": "it is too vague",
}


@dataclass
class Worker:
    """One run of a job. Its result is `handover`."""

    bot: Bot
    job: Job
    remote: str
    choice: ProviderChoice

    def __post_init__(self) -> None:
        default = ProviderConfig(name="codex", model="gpt-5.5")
        self.runner = runner = lane_runner(self.bot, self.bot.config.implement, self.choice, default)
        self._reviewer = self.choice._replace(
            name=runner.name, model=runner.model, reasoning_effort=runner.reasoning_effort
        )
        self._state = JobState.of(self.bot, self.job)
        self.handover = Handover(job=self.job.cluster_id, requested_at=self.job.requested_at)

    def run(self, output: Path) -> None:
        """Do the work and write the handover to `output`. An error is written there too, and then raised."""
        if self._state.is_spent:
            hint = "A maintainer's command, or a new review, starts it again."
            raise ClawsweepError(f"the job of #{self.job.number} has had its {ATTEMPTS} attempts", Exit.USAGE, hint)
        handover = self.handover
        output.unlink(missing_ok=True)
        try:
            self._work()
        except Blocked as blocked:
            handover.result, handover.reason = "blocked", mask(str(blocked))
        except ClawsweepError as error:
            handover.result = "deferred" if is_no_fault_of_item(error) else "failed"
            handover.reason = mask(error.message)
            handover.write(output)
            raise
        handover.write(output)

    def _work(self) -> None:
        require_ready(self.runner)
        issue = workable_issue(self.bot, self.job)
        with kept_clone(self.bot, self.job, self.remote) as clone:
            if issue.own_pull:
                self._autofix(clone, issue, issue.own_pull)
            else:
                self._implement(clone, issue)

    def _implement(self, clone: Clone, issue: Issue) -> None:
        issue.require_unchanged(self.job)
        workspace, handover = clone.check_out(clone.main), self.handover
        self.bot.progress("plan")
        index = Index(workspace, workspace.files())
        plan = make_plan(workspace, index, self.runner, self.job, issue, clone.kept_copy)
        if plan.verdict != "implement":
            raise Blocked(f"{_VERDICTS[plan.verdict]}: {plan.reasoning}")
        handover.base, handover.title = clone.main, mask(plan.title)
        if gates := self.job.closed_gates():
            handover.result, handover.reason = "planned", mask(f"{gates[0]}. The plan: {plan.steps}")
            return
        said = issue_part(self.job, issue)
        text = joined("# Task\nSettle this issue.", said, section("The plan", quote(plan.steps, 6000)))
        needs_test = plan.changes_behaviour or self.job.is_strict_bug
        names = [*plan.needs, *self.job.work_likely_files]
        self._editor(clone, workspace, index).edit(text, names, needs_failing_test=needs_test)

    def _autofix(self, clone: Clone, issue: Issue, pull: Json) -> None:
        require_autofix(self.bot, self._state, pull)
        handover, head = self.handover, pull["head"]["sha"]
        if gates := self.job.closed_gates():
            handover.result, handover.reason = "planned", gates[0]
            return
        if clone.tip != head:
            handover.result, handover.reason = "deferred", "the branch moved"
            return
        handover.base, workspace = head, clone.check_out(head)
        # Reviewed before any of its code has run on this machine.
        review = None if self._state.clean_head == head else review_branch(workspace, self._reviewer, clone.main)
        if not (review and review.findings):
            handover.result = "clean"
            return
        self._state.require_repair_left(head)
        issue.require_unchanged(self.job)
        handover.is_repair, handover.title = True, "Repair what the review found"
        task = "# Task\nThis branch settles the issue below. Mend the defects that a review found in it."
        text = joined(task, section("Defects", quote(review.text, 12_000)), issue_part(self.job, issue))
        index = Index(workspace, workspace.files())
        self._editor(clone, workspace, index).edit(text, review.paths, needs_failing_test=False)

    def _editor(self, clone: Clone, workspace: Workspace, index: Index) -> Editor:
        recheck = partial(workable_issue, self.bot, self.job)
        return Editor(self.bot, workspace, index, self.runner, self._reviewer, clone, self.handover, recheck)
