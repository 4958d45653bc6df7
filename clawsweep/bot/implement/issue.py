"""The live issue, and what about it halts a job."""

import re
from functools import cached_property

from clawsweep.bot.implement.commands import is_bare_command
from clawsweep.bot.implement.job import Job, branch_of
from clawsweep.bot.implement.progress import Blocked
from clawsweep.bot.implement.routes import holding
from clawsweep.bot.items import Item, fetch_item, is_in, referring_items
from clawsweep.bot.sweep.activity import Snapshot
from clawsweep.bot.target import Bot
from clawsweep.forge.github.client import Json
from clawsweep.forge.github.comments import is_from_app
from clawsweep.forge.markers import marker_name

PULL_MARKER = "implement"
_CODE_OR_HIDDEN = re.compile(r"(^```.*?^```|`[^`\n]+`)|<!--.*?(?:-->|\Z)", re.DOTALL | re.MULTILINE)


class Issue(Snapshot):
    """A comment that is only a command is no part of it, so asking twice does not halt the first request."""

    @cached_property
    def comments(self) -> list[Json]:
        said = filter(self.is_foreign, self.all_comments)
        return [each for each in said if not is_bare_command(each.get("body") or "", self.bot.config.mention)]

    @cached_property
    def own_pull(self) -> Json | None:
        return pull_of(self.bot, self.item.number)

    def open_pulls(self) -> list[Item]:
        """Those that mention it, in any repository."""
        return [other for other in referring_items(self.timeline) if other.kind == "pull_request" and other.is_open]

    def stops(self) -> list[str]:
        item, label = self.item, self.item.label_among(self.bot.config.labels.stop)
        reasons = {
            "it is a pull request, not an issue": item.kind != "issue",
            "the issue is closed": not item.is_open,
            f"the issue has the label {label}": label,
        }
        return holding(reasons)

    def rivals(self) -> list[str]:
        """Pull requests that rule out opening ours."""
        if own := self.own_pull:
            if not (is_from_app(own) or marker_name(own) == PULL_MARKER):
                return [f"pull request {own['number']}, which the bot did not open, uses its branch"]
            return [] if own["state"] == "open" else [f"its pull request {own['number']} is closed"]
        return [f"{named(self.bot, pull)} is open and mentions the issue" for pull in self.open_pulls()]

    def require_unchanged(self, job: Job) -> None:
        if self.hash != job.source_issue_revision_sha256:
            raise Blocked("the issue changed after the work was requested")


def fetch_issue(bot: Bot, number: int) -> Issue | None:
    item = fetch_item(bot.github, number)
    return Issue(bot, item) if item else None


def workable_issue(bot: Bot, job: Job) -> Issue:
    """As it is at this moment. Raises Blocked."""
    if not (issue := fetch_issue(bot, job.number)):
        raise Blocked("the issue was deleted or transferred")
    if reasons := issue.stops() or issue.rivals():
        raise Blocked(reasons[0])
    return issue


def pull_of(bot: Bot, number: int) -> Json | None:
    """The pull request from the issue's branch, an open one first. A fork's branch of that name is not it."""
    head = f"{bot.repo.partition('/')[0]}:{branch_of(bot, number)}"
    pulls = bot.github.pages("pulls", head=head, state="all")
    ours = [pull for pull in pulls if (pull["head"]["repo"] or {}).get("full_name", "").lower() == bot.repo.lower()]
    return max(ours, key=lambda pull: pull["state"] == "open", default=None)


def visible(text: str | None) -> str:
    """Without HTML comments: a template's advice is no part of the issue, and nobody has vetted what is hidden."""
    return _CODE_OR_HIDDEN.sub(r"\1", text or "")


def named(bot: Bot, pull: Item) -> str:
    """Another repository may be private, so it is not named in a public comment."""
    return f"pull request {pull.number}" if is_in(bot.repo, pull) else "a pull request in another repository"
