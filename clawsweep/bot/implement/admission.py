"""From the sweep's records to jobs, with an audit of each decision."""

from dataclasses import dataclass, field

from clawsweep.bot.config import Route
from clawsweep.bot.implement import routes
from clawsweep.bot.implement.audit import Audit, Decision, revision_of
from clawsweep.bot.implement.dispatch import live_jobs
from clawsweep.bot.implement.issue import fetch_issue
from clawsweep.bot.implement.job import Job, branch_of, queue_job, read_job
from clawsweep.bot.implement.progress import Progress
from clawsweep.bot.implement.refusals import live_blockers
from clawsweep.bot.implement.settings import is_owner_allowed, most_admissions, most_live_workers, switched_off
from clawsweep.bot.sweep.record import Record
from clawsweep.bot.sweep.store import Shelf
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError, Exit

# These follow from variables, which may change while the review stays.
_ASKED_AGAIN = ("disabled", "owner_policy_blocked")


@dataclass
class Admission:
    bot: Bot
    shelf: Shelf
    audits: list[Audit] = field(default_factory=list)
    waiting: list[int] = field(default_factory=list)  # for room; they get no audit, so the next run asks again

    def __post_init__(self) -> None:
        self._room = min(most_admissions(), most_live_workers() - live_jobs(self.bot))

    def admit_all(self) -> None:
        is_off = switched_off(routes.MASTER_SWITCH)
        for number, record in sorted(self.shelf.items.items()):
            if record.type == "issue" and not (is_off and not routes.fitting_routes(self.bot, record)):
                old = Audit.read(self.bot, number)
                if not old or old.report_revision_sha256 != revision_of(record) or old.decision in _ASKED_AGAIN:
                    self._consider(record)

    def admit_one(self, number: int) -> None:
        if (record := self.shelf.items.get(number)) is None or record.type != "issue":
            hint = f"Review it with `clawsweep sweep run --item-number {number}`."
            raise ClawsweepError(f"#{number} has no record as an open issue", Exit.USAGE, hint)
        self._consider(record)

    def _consider(self, record: Record) -> None:
        route, decision, blockers = verdict_on_record(self.bot, record)
        if route is None or blockers:
            self._note(record, route, decision, blockers)
        elif self._room <= 0:
            self.waiting.append(record.number)
        elif not (issue := fetch_issue(self.bot, record.number)):
            self._note(record, route, "not_eligible", ["the issue was deleted or transferred"])
        elif blockers := live_blockers(issue, record):
            self._note(record, route, "not_eligible", blockers)
        else:
            work = record.model_dump(include={"work_prompt", "work_validation", "work_likely_files"})
            origin = {"trigger_source": routes.RULES[route].trigger, "report_revision_sha256": revision_of(record)}
            queue_job(self.bot, record.number, issue.hash, **origin, **work)
            self._room -= 1
            self._note(record, route, decision, [])

    def _note(self, record: Record, route: Route | None, decision: Decision, blockers: list[str]) -> None:
        bot, number = self.bot, record.number
        report = self.shelf.items_dir / f"{number}.md"
        audit = Audit(
            repo=bot.repo,
            number=number,
            report_path=bot.workspace.relative(report) or str(report),
            report_revision_sha256=revision_of(record),
            decision=decision,
            route=route,
            reason=blockers[0] if blockers else f"the review meets the route {route}",
            blockers=tuple(blockers),
            branch=branch_of(bot, number),
            job=Job.shown_path(bot, number) if Job.path(bot, number).exists() else None,
        )
        if (old := Audit.read(bot, number)) and old.report_revision_sha256 == audit.report_revision_sha256:
            audit.worker_attempt_count = old.worker_attempt_count
        if not old or old.model_dump(exclude={"prepared_at"}) != audit.model_dump(exclude={"prepared_at"}):
            audit.write(bot, number)
        self.audits.append(audit)


def verdict_on_record(bot: Bot, record: Record) -> tuple[Route | None, Decision, list[str]]:
    """All that can be decided without asking GitHub."""
    fitting = routes.fitting_routes(bot, record)
    route = min(fitting, key=lambda name: len(routes.switches_off(name)), default=None)
    verdicts: dict[Decision, list[str]] = {
        "disabled": routes.switches_off(route) if route else switched_off(routes.MASTER_SWITCH),
        "owner_policy_blocked": [] if is_owner_allowed(bot.repo) else ["CLAWSWEEPER_ALLOWED_OWNER lacks the owner"],
        "already_queued": ["the issue has a job"] if _has_standing_job(bot, record) else [],
        "not_eligible": [*routes.record_blockers(record), *([] if route else routes.missing_evidence(bot, record))],
    }
    blockers = [reason for reasons in verdicts.values() for reason in reasons]
    return route, next((name for name in verdicts if verdicts[name]), "queued_for_repair"), blockers


def _has_standing_job(bot: Bot, record: Record) -> bool:
    """Only a later review renews a job, and only one that has stopped."""
    if not (job := read_job(bot, record.number)):
        return False
    is_later = job.report_revision_sha256 != revision_of(record) and record.reviewed_at > job.requested_at
    return not (is_later and Progress.of(bot, job).has_stopped)
