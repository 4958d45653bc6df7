"""Publishes the worker's result. It is the only step that pushes, opens or labels a pull request, and never merges."""

from dataclasses import dataclass
from pathlib import Path

from clawsweep.bot.implement.clone import fresh_clone
from clawsweep.bot.implement.commit import checked_commit, continuing_branch, is_pushed, title_of
from clawsweep.bot.implement.handover import Handover, read_handover
from clawsweep.bot.implement.issue import (
    PULL_MARKER,
    Issue,
    awaits_labels,
    checks_problem,
    pull_of,
    require_autofix,
    workable_issue,
)
from clawsweep.bot.implement.job import Blocked, Job, JobState, Outcome
from clawsweep.bot.labels import Labeller
from clawsweep.bot.prompts import joined, prose
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.fix.pull_request.description import proof_blocks
from clawsweep.forge.github.client import GitHubError, Json, Unavailable
from clawsweep.forge.markers import marker
from clawsweep.text import digest

Result = tuple[Outcome, str]
_OWN_CHECKS = "The patch's code ran there too, so rely on this pull request's own checks"


@dataclass
class Publisher:
    """Carries out a handover on GitHub, after checking it and the issue again."""

    bot: Bot
    job: Job
    state: JobState
    remote: str

    def publish(self, path: Path) -> None:
        """Publish the handover at `path` and record the outcome. After an error it may be published again."""
        state = self.state
        if not (path.is_file() or state.running_since):
            hint = f"Run `clawsweep implement work {self.job.number}`, and check --artifact-dir."
            raise ClawsweepError(f"{path} does not exist", Exit.USAGE, hint)
        try:
            result = self._result(path)
        except Blocked as blocked:
            result = "blocked", str(blocked)
        except ClawsweepError as error:
            self._record(("deferred" if isinstance(error, Unavailable) else "failed", error.message))
            raise
        if result and result[0] == "blocked" and (pull := pull_of(self.bot, self.job.number)) and pull["merged_at"]:
            result = "merged", ""
        if result:
            self._record(result)

    def _record(self, result: Result) -> None:
        if not self.state.running_since:
            self.state.begin(self.bot, self.job)
        self.state.end(*result)
        self.state.write(self.bot, self.job.number)

    def _result(self, path: Path) -> Result | None:
        state, handover = self.state, read_handover(path) if path.is_file() else None
        if not handover or (name := digest(handover.model_dump_json())) == state.handover_sha256:
            return ("failed", "the worker ended without a result") if state.running_since else None
        if handover.job != self.job.cluster_id:
            raise Blocked("the worker's result is for another job")
        if handover.requested_at != self.job.requested_at:
            return "deferred", "the work was requested anew meanwhile"
        if handover.result in ("patched", "clean") and (gates := self.job.closed_gates()):
            return "planned", gates[0]
        result = self._carry_out(handover)
        if handover.is_repair and handover.base and result[0] in ("updated_branch", "failed"):
            state.repairs[handover.base] = state.repairs.get(handover.base, 0) + 1
        state.handover_sha256 = name
        return result

    def _carry_out(self, handover: Handover) -> Result:
        if handover.result not in ("patched", "clean"):
            return handover.result, handover.reason
        pull = workable_issue(self.bot, self.job).own_pull
        if handover.result == "patched" and not handover.is_repair:
            pull = pull or self._open(handover)
            self._adopt(pull)
            return "opened_pr", ""
        if not pull:
            raise Blocked("the worker's result is about a pull request that does not exist")
        require_autofix(self.bot, self.state, pull)
        self._adopt(pull)
        return self._repair(handover) if handover.result == "patched" else self._finish(handover, pull)

    def _recheck(self) -> Issue:
        issue = workable_issue(self.bot, self.job)
        issue.require_unchanged(self.job)
        if issue.own_pull:
            require_autofix(self.bot, self.state, issue.own_pull)
        return issue

    def _open(self, handover: Handover) -> Json:
        with fresh_clone(self.bot, self.job, self.remote) as clone:
            commit = checked_commit(clone, handover)
            if not is_pushed(clone, commit):
                commit = continuing_branch(clone, handover, commit)
                if pull := self._recheck().own_pull:
                    return pull
                clone.push(commit)
        return self._recheck().own_pull or self._create_pull(handover)

    def _create_pull(self, handover: Handover) -> Json:
        bot, job = self.bot, self.job
        fields = {"title": title_of(handover, job.number), "head": job.target_branch, "base": bot.default_branch}
        try:
            pull: Json = bot.github.post(
                "pulls",
                fields | {"body": _body(job, handover)},
                already=lambda: pull_of(bot, job.number),
                recheck=self._recheck,
            )
        except GitHubError as error:
            if not error.is_refusal(422) or not (raced := pull_of(bot, job.number)):
                raise
            return raced
        return pull

    def _adopt(self, pull: Json) -> None:
        if self.job.allows("label") and awaits_labels(self.bot, self.state, pull):
            Labeller(self.bot).add(pull["number"], self.job.required_pr_labels)
        self.state.pull_request = pull["number"]

    def _repair(self, handover: Handover) -> Result:
        if handover.base == self.state.clean_head:
            raise Blocked("the worker would repair a commit whose review was clean")
        self.state.require_repair_left(handover.base or "")
        with fresh_clone(self.bot, self.job, self.remote) as clone:
            commit = checked_commit(clone, handover)
            if not is_pushed(clone, commit):
                if clone.tip != handover.base:
                    return "deferred", "the branch moved"
                self._recheck()
                clone.push(commit)
        return "updated_branch", handover.patch.plan if handover.patch else ""

    def _finish(self, handover: Handover, pull: Json) -> Result:
        if pull["head"]["sha"] != handover.base:
            return "deferred", "the branch moved"
        self.state.clean_head = handover.base
        self.state.write(self.bot, self.job.number)
        if problem := checks_problem(self.bot, pull["head"]["sha"]):
            return "waiting_for_checks", problem
        if self.job.allows("label"):
            Labeller(self.bot).remove(pull["number"], self.bot.config.labels.autofix)
        return "ready", ""


def _body(job: Job, handover: Handover) -> str:
    assert handover.patch
    origin = f"by `{job.trigger_source}`" if job.trigger_source else f"at {prose(job.requested_by or '')}'s command"
    return joined(
        marker(PULL_MARKER),
        f"Closes #{job.number}",
        "## Change",
        prose(handover.patch.plan, 3000),
        *proof_blocks(handover.patch, f"a clone of {handover.base}, as the worker reports. {_OWN_CHECKS}"),
        f"Written by a model, and started {origin}. The bot never merges: a person must review it.",
    )
