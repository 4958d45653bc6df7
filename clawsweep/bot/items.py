"""Fetches and parses a repository's items: its issues and pull requests, which GitHub lists together."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from clawsweep.errors import ClawsweepError
from clawsweep.forge.github.client import GitHub, Json
from clawsweep.forge.github.comments import author_of
from clawsweep.text import plural

Kind = Literal["issue", "pull_request"]
MAX_PAGES = 250
_CLOSING_WORD = r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+"
log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Item:
    number: int
    kind: Kind
    title: str
    body: str
    url: str
    author: str
    association: str | None  # None where the token cannot see it
    labels: tuple[str, ...]
    created_at: str
    updated_at: str
    is_open: bool
    reopened: bool
    locked: bool
    draft: bool
    has_milestone: bool
    has_assignee: bool
    comment_count: int

    def label_among(self, names: Iterable[str]) -> str | None:
        wanted = {name.lower() for name in names}
        return next((label for label in self.labels if label.lower() in wanted), None)

    def label_starting(self, prefix: str) -> str | None:
        return next((label for label in self.labels if label.lower().startswith(prefix.lower())), None)


def parse_item(raw: Json) -> Item:
    return Item(
        number=raw["number"],
        kind="pull_request" if raw.get("pull_request") or "head" in raw else "issue",
        title=raw["title"],
        body=raw.get("body") or "",
        url=raw["html_url"],
        author=author_of(raw),
        association=raw.get("author_association"),
        labels=tuple(label if isinstance(label, str) else label["name"] for label in raw["labels"]),
        created_at=raw["created_at"],
        updated_at=raw["updated_at"],
        is_open=raw["state"] == "open",
        reopened=raw.get("state_reason") == "reopened",
        locked=raw["locked"],
        draft=bool(raw.get("draft")),
        has_milestone=bool(raw.get("milestone")),
        has_assignee=bool(raw.get("assignee") or raw.get("assignees")),
        comment_count=raw.get("comments", 0),
    )


def fetch_item(github: GitHub, number: int) -> Item | None:
    """Return the item, or None if it never existed, was deleted or was transferred."""
    raw = github.find(f"issues/{number}")
    if raw is None:
        github.get("")  # a repository that the token cannot see answers alike
    return raw and parse_item(raw)


def open_items(github: GitHub, max_pages: int = MAX_PAGES) -> Iterator[Item]:
    """Yield the open items, oldest first. A new item then shifts no page, and earlier pages keep their ETags."""
    seen = set()
    for raw in github.pages("issues", max_pages=max_pages, state="open", sort="created", direction="asc"):
        if raw["number"] not in seen:
            seen.add(raw["number"])
            yield parse_item(raw)


def oldest_open_items(github: GitHub, max_pages: int) -> list[Item]:
    """Return the open items that fit into `max_pages`, with a warning if there are more."""
    items = []
    try:
        for item in open_items(github, max_pages):
            items.append(item)
    except ClawsweepError as error:
        if error.code != "too-many-pages":
            raise
        log.warning("only the oldest %s fit into %s", plural(len(items), "open item"), plural(max_pages, "page"))
    return items


def comments_of(github: GitHub, item: Item) -> list[Json]:
    return list(github.pages(f"issues/{item.number}/comments")) if item.comment_count else []


def number_of(comment: Json) -> int:
    """Return the number of the item that a comment is on."""
    return int(comment["issue_url"].rpartition("/")[2])


def referring_items(timeline: Iterable[Json]) -> list[Item]:
    """Return the items, of any repository, that mention the item whose timeline this is."""
    sources = (event.get("source") or {} for event in timeline if event.get("event") == "cross-referenced")
    return [parse_item(source["issue"]) for source in sources if source.get("issue")]


def is_in(repo: str, item: Item) -> bool:
    return f"/{repo.lower()}/" in item.url.lower()


def numbers_closed_by(repo: str, pull: Item) -> list[int]:
    """Return the issues of `repo` that a pull request names after one of GitHub's closing keywords."""
    name = re.escape(repo)
    reference = rf"{name}#|https?://[^\s/]+/{name}/issues/" + ("|#|GH-" if is_in(repo, pull) else "")
    found = re.findall(rf"{_CLOSING_WORD}(?:{reference})(\d{{1,9}})\b", f"{pull.title}\n{pull.body}", re.IGNORECASE)
    return list(dict.fromkeys(map(int, found)))


def days_since(time: str) -> float:
    return (datetime.now(UTC) - datetime.fromisoformat(time)).total_seconds() / 86_400


def time_ago(age: timedelta) -> str:
    """Return the time that long ago, as GitHub writes times."""
    return (datetime.now(UTC) - age).strftime("%Y-%m-%dT%H:%M:%SZ")
