"""Lists the pull requests that wait for a maintainer, each with the model's summary. Nothing is posted on them."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from clawsweep.bot.items import Item, fetch_item, numbers_closed_by, parse_item
from clawsweep.bot.models import ModelCalls
from clawsweep.bot.prompts import clip, clip_line, instructions, joined, patch_text, quote
from clawsweep.bot.rules import is_by_maintainer
from clawsweep.bot.target import Bot
from clawsweep.forge.github.client import Json
from clawsweep.forge.github.comments import author_of
from clawsweep.providers.base import Answer
from clawsweep.repo.patterns import configured_patterns
from clawsweep.source.excerpts import section
from clawsweep.state.cache import Cache
from clawsweep.text import digest

MOST_EXAMINED = 200  # each costs a request, and a workflow's token has 1,000 an hour
_DIFF_CHARACTERS = 20_000


class PullSummary(Answer):
    summary: str
    risk: Literal["low", "medium", "high"]
    tests_present: Literal["yes", "no", "n/a"]
    scope_match: Literal["matches", "expanded", "no_linked_issue"]
    ai_smell: str | None
    concerns: list[str]


class PendingPull(NamedTuple):
    pull: Item
    summary: PullSummary | None


def pending_pulls(bot: Bot, calls: ModelCalls) -> tuple[list[PendingPull], int]:
    """Return the unreviewed pull requests, last updated first, and the number that were not examined."""
    listed = bot.github.pages("pulls", state="open", sort="updated", direction="desc")
    pulls = [pull for pull in listed if not pull.get("draft")]
    calls.start_pass()
    unreviewed = (parse_item(pull) for pull in pulls[:MOST_EXAMINED] if not _is_reviewed(bot, pull))
    waiting = [PendingPull(pull, _summary(bot, calls, pull) if calls.may_go_on else None) for pull in unreviewed]
    return waiting, len(pulls[MOST_EXAMINED:])


def _is_reviewed(bot: Bot, pull: Json) -> bool:
    return any(
        review["commit_id"] == pull["head"]["sha"]
        and review["state"] not in ("PENDING", "DISMISSED")
        and author_of(review) != author_of(pull)
        and is_by_maintainer(bot.config, review)
        for review in bot.github.pages(f"pulls/{pull['number']}/reviews")
    )


def _summary(bot: Bot, calls: ModelCalls, pull: Item) -> PullSummary | None:
    prompt = _prompt(bot, pull, list(bot.github.pages(f"pulls/{pull.number}/files")))
    cache, key = Cache("pull-summaries"), digest(calls.runner.fingerprint, prompt)
    if known := cache.get(key):
        return PullSummary.model_validate(known)
    if summary := calls.ask("pull_summary", f"#{pull.number}", prompt, PullSummary):
        summary.summary, summary.concerns = (
            clip(summary.summary, 120),
            [clip(each, 160) for each in summary.concerns[:3]],
        )
        summary.ai_smell = summary.ai_smell and clip(summary.ai_smell, 160)
        cache.put(key, summary.model_dump())
    return summary


def _prompt(bot: Bot, pull: Item, files: Sequence[Json]) -> str:
    issue = next(
        filter(None, (fetch_item(bot.github, number) for number in numbers_closed_by(bot.repo, pull)[:3])), None
    )
    is_risky = configured_patterns(bot.config.intake.risky_paths, "intake.riskyPaths")
    files = sorted(files, key=lambda file: not is_risky(file["filename"]))
    paths = [file["filename"] for file in files]
    return joined(
        instructions("pull_summary"),
        section(f"Pull request #{pull.number}: {clip_line(pull.title)}", quote(pull.body, 4000)),
        section(f"The issue that it claims to fix: {clip_line(issue.title)}", quote(issue.body, 4000))
        if issue
        else "It names no issue.",
        section("Risky paths that it changes", clip_line(" ".join(filter(is_risky, paths)), 2000)),
        section(f"All its files: {len(paths)}", clip_line(" ".join(paths), 3000)),
        section("Diff", clip("\n".join(patch_text(file, _DIFF_CHARACTERS) for file in files[:100]), _DIFF_CHARACTERS)),
    )
