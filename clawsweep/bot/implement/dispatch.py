"""Hands out the jobs and the requested reviews that are due, and posts those reviews when they are made."""

from pathlib import Path

from clawsweep.bot.implement.issue import checks_problem
from clawsweep.bot.implement.job import Job, JobState, all_jobs
from clawsweep.bot.implement.router import Handled, RouterLog
from clawsweep.bot.implement.settings import ATTEMPTS, LEASE_DAYS, most_live_workers
from clawsweep.bot.implement.status import comment
from clawsweep.bot.items import days_since, fetch_item
from clawsweep.bot.prompts import prose
from clawsweep.bot.sweep.record import ItemRecord, records_in
from clawsweep.bot.target import Bot
from clawsweep.forge.github.comments import find_comment
from clawsweep.forge.markers import marker_time
from clawsweep.output import escape
from clawsweep.state.base import now

_MARKER = "review"


def dispatch(bot: Bot) -> list[int]:
    """Return the jobs to start now, and mark them as running.

    No second worker starts before the first reports or its time is up.
    """
    jobs = [(job, JobState.of(bot, job)) for job in all_jobs(bot)]
    room = most_live_workers() - sum(state.is_running for _, state in jobs)
    chosen: list[tuple[Job, JobState]] = []
    for job, state in sorted(jobs, key=lambda each: each[1].updated_at):
        if len(chosen) < room and not state.is_running and _is_due(bot, job, state):
            chosen.append((job, state))
    for job, state in chosen:
        state.begin(bot, job)
        state.write(bot, job.number)
    return [job.number for job, _ in chosen]


def live_jobs(bot: Bot) -> int:
    """Count the jobs that have a worker, or wait for their first."""
    states = [JobState.of(bot, job) for job in all_jobs(bot)]
    return sum(each.is_running or (each.outcome == "queued" and not each.has_stopped) for each in states)


def _is_due(bot: Bot, job: Job, state: JobState) -> bool:
    if state.has_ended:
        return False
    if job.closed_gates() and (state.outcome == "planned" or state.pull_request):
        return False
    if state.outcome != "waiting_for_checks":
        return True
    pull = bot.github.find(f"pulls/{state.pull_request}")
    if not pull or pull["state"] != "open" or pull["head"]["sha"] != state.clean_head:
        return True
    return checks_problem(bot, pull["head"]["sha"]) is None


def due_reviews(bot: Bot) -> list[int]:
    """Return the requested reviews to start now, and mark them. One that gets no answer is handed out again."""
    log, due = RouterLog.read(bot), set()
    for entry in (waiting := _waiting(bot, log)):
        if _is_answered(bot, entry):
            entry.action = "reviewed"
        elif entry.dispatched_at and days_since(entry.dispatched_at[-1]) < LEASE_DAYS:
            continue
        elif len(entry.dispatched_at) >= ATTEMPTS:
            entry.action = "review_failed"
        else:
            entry.dispatched_at.append(now())
            due.add(entry.number)
    if waiting:
        log.write(bot)
    return sorted(due)


def post_reviews(bot: Bot, folder: Path) -> list[int]:
    """Post each requested review that `folder` holds, and return their numbers."""
    asked = {entry.number for entry in _waiting(bot, RouterLog.read(bot))}
    records = [each for each in records_in(folder, bot.repo) if each.number in asked and _is_usable(each)]
    for record in records:
        comment(bot, record.number, _MARKER, _review_parts(record), record.reviewed_at)
    return sorted(record.number for record in records)


def _is_usable(record: ItemRecord) -> bool:
    """Return whether the review is complete and not dated in the future, which would keep later ones out."""
    return record.review_status == "complete" and days_since(record.reviewed_at) >= 0


def _waiting(bot: Bot, log: RouterLog) -> list[Handled]:
    return [entry for entry in log.of(bot) if entry.action == "review_requested"]


def _is_answered(bot: Bot, entry: Handled) -> bool:
    posted = fetch_item(bot.github, entry.number) and find_comment(bot.github, entry.number, _MARKER)
    return bool(posted and marker_time(posted) >= entry.handled_at)


def _review_parts(record: ItemRecord) -> list[str]:
    footer = f"_Automated review of {escape.code_span(record.main_sha[:12])}. It closes nothing and starts no work._"
    if record.security_concern or record.item_category == "security":
        return ["**Review:** a maintainer should look at this.", footer]
    verdict = f"it could be closed ({record.close_reason})" if record.is_proposal else "keep it open"
    files = ", ".join(escape.code_span(path[:300]) for path in record.evidence_files[:10])
    return [
        f"**Review:** {prose(verdict)}.",
        prose(record.summary, 4000),
        files and f"Evidence: {files}",
        record.work_prompt and f"Suggested work: {prose(record.work_prompt, 4000)}",
        footer,
    ]
