"""The steps of the implement lane, one function for each subcommand of `clawsweep implement`."""

from pathlib import Path

from clawsweep.bot.implement import dispatch, router
from clawsweep.bot.implement.admission import Admission
from clawsweep.bot.implement.explain import explain
from clawsweep.bot.implement.handover import Handover, handover_path
from clawsweep.bot.implement.job import JobState, require_job
from clawsweep.bot.implement.publisher import Publisher
from clawsweep.bot.implement.settings import switched_off
from clawsweep.bot.implement.status import headline, show_state
from clawsweep.bot.implement.worker import Worker
from clawsweep.bot.remote import remote_of
from clawsweep.bot.sweep.store import RecordStore
from clawsweep.bot.target import Bot
from clawsweep.providers.settings import ProviderChoice

__all__ = [
    "JobState",
    "admit",
    "explain",
    "hand_out",
    "headline",
    "post_reviews",
    "publish",
    "route",
    "update_status",
    "work",
]


def route(bot: Bot, lookback_hours: int, *, execute: bool) -> list[router.Handled]:
    """Handle the commands in new comments. It is a dry run unless `execute` or its variable is set."""
    if execute or not switched_off("CLAWSWEEPER_COMMENT_ROUTER_EXECUTE"):
        bot.allow_writes()
    with bot.lock("queue"):
        return router.route(bot, lookback_hours)


def admit(bot: Bot, store: RecordStore, number: int | None) -> Admission:
    """Make jobs of the reviews that meet an automatic route, or consider only the review of `number`."""
    with bot.lock("queue"):
        admission = Admission(bot, store)
        if number:
            admission.admit_one(number)
        else:
            admission.admit_all()
    return admission


def hand_out(bot: Bot) -> dict[str, list[int]]:
    """Return the requested reviews and the jobs to start now, and mark them as started."""
    with bot.lock("queue"):
        return {"reviews": dispatch.due_reviews(bot), "jobs": dispatch.dispatch(bot)}


def post_reviews(bot: Bot, artifact_dir: Path) -> list[int]:
    """Post the requested reviews that the sweep left in `artifact_dir`, and return their numbers."""
    bot.allow_writes()
    with bot.lock("queue"):
        return dispatch.post_reviews(bot, artifact_dir)


def work(
    bot: Bot, number: int, artifact_dir: Path, remote: str | None, provider: ProviderChoice
) -> tuple[Handover, Path]:
    """Run the issue's job in a clone of the target. Return the result, and the file that holds it for `publish`."""
    with bot.lock(f"job-{number}"):
        worker = Worker(bot, require_job(bot, number), remote_of(bot, remote), provider)
        worker.run(output := handover_path(artifact_dir, number))
    return worker.handover, output


def publish(bot: Bot, number: int, artifact_dir: Path, remote: str | None, *, with_status: bool) -> JobState:
    """Check the worker's result again, push it, and open or update the pull request."""
    with bot.lock(f"job-{number}"):
        job = require_job(bot, number)
        publisher = Publisher(bot, job, state := JobState.of(bot, job), remote_of(bot, remote))
        bot.allow_writes()
        publisher.publish(handover_path(artifact_dir, number))
        if with_status:
            show_state(bot, job, state)
    return state


def update_status(bot: Bot, number: int) -> JobState:
    """Bring the job's status comment up to date."""
    with bot.lock(f"job-{number}"):
        job = require_job(bot, number)
        bot.allow_writes()
        show_state(bot, job, state := JobState.of(bot, job))
    return state
