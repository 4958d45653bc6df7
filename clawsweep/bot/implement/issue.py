"""Reads a job's issue and pull request from GitHub, and says what about them halts the job."""

from datetime import datetime
from functools import cached_property
from typing import Any

from clawsweep.bot.activity import ItemActivity
from clawsweep.bot.commands import is_bare_command
from clawsweep.bot.implement.job import Blocked, Job, JobState, branch_of
from clawsweep.bot.items import Item, fetch_item, is_in, parse_item, referring_items
from clawsweep.bot.rules import any_by_maintainer, true_reasons
from clawsweep.bot.target import Bot
from clawsweep.forge.github.client import Json
from clawsweep.forge.github.comments import author_of, is_from_app
from clawsweep.forge.markers import marker_name

PULL_MARKER = "implement"
_GREEN = ("success", "neutral", "skipped")


class Issue(ItemActivity):
    """A job's issue as it is now.

    A job's request is the issue's title, body and protected labels, its author's comments before the command, and the
    command. An edit of those, or a maintainer's later comment, halts the job. What others write later is ignored.
    """

    @cached_property
    def own_pull(self) -> Json | None:
        return pull_of(self.bot, self.item.number)

    def open_pulls(self) -> list[Item]:
        """Return the open pull requests, of any repository, that mention the issue."""
        return [other for other in referring_items(self.timeline) if other.kind == "pull_request" and other.is_open]

    def stops(self) -> list[str]:
        """Return the reasons, in the issue's state and labels, why no work may be done on it."""
        item, label = self.item, self.item.label_among(self.bot.config.labels.stop)
        reasons = {
            "it is a pull request, not an issue": item.kind != "issue",
            "the issue is closed": not item.is_open,
            f"the issue has the label {label}": label,
        }
        return true_reasons(reasons)

    def rivals(self) -> list[str]:
        """Return the reasons, among other pull requests, why the bot may not open its own."""
        if own := self.own_pull:
            if not (is_from_app(own) or marker_name(own) == PULL_MARKER):
                return [f"pull request {own['number']}, which the bot did not open, uses its branch"]
            return [] if own["state"] == "open" else [f"its pull request {own['number']} is closed"]
        return [f"{pull_name(self.bot, pull)} is open and mentions the issue" for pull in self.open_pulls()]

    def request_fields(self, command_id: int | None) -> dict[str, Any]:
        """Return the fields in which a new job records the issue as it stood when the job was asked for."""
        last_id = max((comment["id"] for comment in self.all_comments), default=0)
        revision = self._request_hash(command_id, last_id)
        return {"source_issue_revision_sha256": revision, "request_comment_id": command_id, "last_comment_id": last_id}

    def change_since(self, job: Job) -> str | None:
        """Return how the request has changed since the job was made, or None."""
        later = [comment for comment in self._remarks if _is_later(comment, job.last_comment_id, job.requested_at)]
        if job.last_comment_id is None:  # 0.1.0 hashed every label and comment
            revision = self.hash_with(self.labels, [each for each in self._remarks if each not in later])
        else:
            revision = self._request_hash(job.request_comment_id, job.last_comment_id)
        if revision != job.source_issue_revision_sha256:
            return "the issue changed after the work was requested"
        is_redirected = job.requested_by in set(map(author_of, later)) or any_by_maintainer(self.bot, later)
        return "a maintainer commented after the work was requested" if is_redirected else None

    def require_unchanged(self, job: Job) -> None:
        if change := self.change_since(job):
            raise Blocked(change)

    def vetted_comments(self, job: Job) -> list[Json]:
        """Return the comments for the model: those written before the request, and later ones of maintainers."""
        command = next((each for each in self.all_comments if each["id"] == job.request_comment_id), None)
        last_id = job.request_comment_id or job.last_comment_id
        asked_at = command["created_at"] if command else job.requested_at
        return [
            comment
            for comment in self._remarks
            if comment is command or not _is_later(comment, last_id, asked_at) or any_by_maintainer(self.bot, [comment])
        ]

    @cached_property
    def _remarks(self) -> list[Json]:
        """The comments without those that are only a command, so that asking twice halts nothing."""
        return [each for each in self.comments if not is_bare_command(each.get("body") or "", self.bot.config.mention)]

    def _request_hash(self, command_id: int | None, last_id: int) -> str:
        # Who is a maintainer is left out, since the jobs' tokens may not agree on it.
        comments = (
            comment
            for comment in self._remarks
            if comment["id"] == command_id
            or (author_of(comment) == self.item.author and comment["id"] <= (command_id or last_id))
        )
        protected = {name.lower() for name in self.bot.config.labels.protected}
        return self.hash_with(protected.intersection(map(str.lower, self.item.labels)), comments)


def _is_later(comment: Json, last_id: int | None, time: str) -> bool:
    """Return whether the comment came after the one with `last_id`, or was edited after `time`."""
    is_recent = datetime.fromisoformat(comment["updated_at"]) > datetime.fromisoformat(time)
    if last_id is None:
        return is_recent
    return bool(comment["id"] > last_id or (is_recent and comment["updated_at"] != comment["created_at"]))


def fetch_issue(bot: Bot, number: int) -> Issue | None:
    item = fetch_item(bot.github, number)
    return Issue(bot, item) if item else None


def workable_issue(bot: Bot, job: Job) -> Issue:
    """Fetch the job's issue again and return it, or raise Blocked if work on it must halt."""
    if not (issue := fetch_issue(bot, job.number)):
        raise Blocked("the issue was deleted or transferred")
    if reasons := issue.stops() or issue.rivals():
        raise Blocked(reasons[0])
    return issue


def pull_of(bot: Bot, number: int) -> Json | None:
    """Return the pull request from the issue's branch, an open one first. A fork's branch does not count."""
    head = f"{bot.repo.partition('/')[0]}:{branch_of(bot, number)}"
    pulls = bot.github.pages("pulls", head=head, state="all")
    ours = [pull for pull in pulls if (pull["head"]["repo"] or {}).get("full_name", "").lower() == bot.repo.lower()]
    return max(ours, key=lambda pull: pull["state"] == "open", default=None)


def pull_name(bot: Bot, pull: Item) -> str:
    """Return words for a pull request in a public comment. Another repository may be private, so it is not named."""
    return f"pull request {pull.number}" if is_in(bot.repo, pull) else "a pull request in another repository"


def awaits_labels(bot: Bot, state: JobState, pull: Json) -> bool:
    """Return whether a run was killed between opening the pull request and labelling it."""
    return state.pull_request is None and not parse_item(pull).label_among([bot.config.labels.autogenerated])


def require_autofix(bot: Bot, state: JobState, pull: Json) -> None:
    """Raise Blocked unless the pull request's labels let the bot work on it."""
    item, labels = parse_item(pull), bot.config.labels
    if label := item.label_among(labels.stop):
        raise Blocked(f"the pull request has the label {label}")
    # Our own removal of the label may have gone unrecorded.
    is_done = state.clean_head == pull["head"]["sha"]
    if not (item.label_among([labels.autofix]) or is_done or awaits_labels(bot, state, pull)):
        raise Blocked(f"the pull request does not have the label {labels.autofix}")


def checks_problem(bot: Bot, sha: str) -> str | None:
    """Return why the commit's checks are not green, or None.

    Having no checks is not green, since they take a while to appear.
    """
    runs = bot.github.pages(f"commits/{sha}/check-runs", key="check_runs")
    statuses = bot.github.pages(f"commits/{sha}/status", key="statuses")
    states = [(run["name"], run["conclusion"] or "pending") for run in runs]
    states += [(status["context"], status["state"]) for status in statuses]
    if others := [f"{name} ({state})" for name, state in states if state not in _GREEN]:
        return f"checks are not green: {', '.join(others[:10])}"
    return None if any(state == "success" for _, state in states) else "no check has passed yet"
