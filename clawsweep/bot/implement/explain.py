"""Explains from the stored records why an issue did or did not get a pull request. GitHub is not asked."""

from typing import Any

from clawsweep.bot.implement.admission import decide_on_record
from clawsweep.bot.implement.job import Audit, Job, JobState, read_job, revision_of
from clawsweep.bot.implement.router import Handled, RouterLog
from clawsweep.bot.implement.status import headline
from clawsweep.bot.sweep.record import ItemRecord, read_record
from clawsweep.bot.sweep.store import RecordStore
from clawsweep.bot.target import Bot


def explain(bot: Bot, store: RecordStore, number: int) -> dict[str, Any]:
    """Return the answer and the trace for an issue, named by its own number or by its pull request's."""
    number = _issue_of_pull(bot, number) or number
    records = (read_record(folder / f"{number}.md", bot.repo) for folder in (store.items_dir, store.closed_dir))
    record, audit, job = next(filter(None, records), None), Audit.read(bot, number), read_job(bot, number)
    commands = [entry for entry in RouterLog.read(bot).of(bot) if entry.number == number]
    state = JobState.of(bot, job) if job else None
    trace = [f"review: {record.reviewed_at} {record.review_status}, {record.decision}"] if record else []
    trace += [f"audit: {audit.prepared_at} {audit.decision} ({Audit.shown_path(bot, number)})"] if audit else []
    trace += [f"command: {each.handled_at} {_describe(each)} ({each.url})" for each in commands]
    trace += [f"job: {job.requested_at} {Job.shown_path(bot, number)}, branch {job.target_branch}"] if job else []
    return {
        "issue": number,
        "pullRequest": state.pull_request if state else None,
        "answer": _why_work(job, state) if job and state else _why_none(bot, record, audit, commands),
        "trace": [*trace, *(f"run: {run}" for run in (state.history if state else []))],
    }


def _issue_of_pull(bot: Bot, number: int) -> int | None:
    issues = (int(path.stem) for path in JobState.path(bot, number).parent.glob("*.md") if path.stem.isdecimal())
    return next((each for each in issues if (found := JobState.read(bot, each)) and found.pull_request == number), None)


def _why_work(job: Job, state: JobState) -> list[str]:
    cause = f"its review was admitted as {job.trigger_source}" if job.trigger_source else f"{job.requested_by} asked"
    subject = f"Pull request #{state.pull_request} was opened" if state.pull_request else "It has a job"
    now = "A worker is running." if state.is_running else headline(state)
    return [
        f"{subject} for #{job.number} because {cause}.",
        now,
        *[f"Details: {state.reason}"] * bool(state.reason),
    ]


def _why_none(bot: Bot, record: ItemRecord | None, audit: Audit | None, commands: list[Handled]) -> list[str]:
    lines = ["It has no job, and a review alone never starts a pull request."]
    lines += [f"The last command: {_describe(commands[-1])}." if commands else "No command was handled."]
    if record is None:
        return [*lines, "The sweep has no record of it, so it cannot be admitted automatically."]
    if audit and audit.report_revision_sha256 == revision_of(record):
        return [*lines, f"Admission decided {audit.decision}:", *(f"- {each}" for each in audit.blockers)]
    blockers = decide_on_record(bot, record)[2] or ["nothing: it waits for admission to run, or for room"]
    intro = "Admission has not decided on this review. By its record and the variables set here, against it stands:"
    return [*lines, intro, *(f"- {each}" for each in blockers)]


def _describe(entry: Handled) -> str:
    return f"{entry.command} by {entry.author}, {entry.action}: {entry.reason}"
