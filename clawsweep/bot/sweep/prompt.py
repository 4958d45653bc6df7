"""The sweep's prompt (the project, the item, the code that it names, that code's history) and its answer's schema."""

import re
from collections.abc import Callable, Sequence
from typing import Literal

from clawsweep.bot.activity import ItemActivity
from clawsweep.bot.items import Item, days_since, parse_item
from clawsweep.bot.prompts import clip_line, instructions, issue_line, joined, patch_text, quote, without_middle
from clawsweep.bot.sweep.checkout import Checkout
from clawsweep.bot.sweep.policy import allowed_reasons
from clawsweep.bot.sweep.record import (
    Category,
    Complexity,
    Reason,
    Reproduction,
    ReviewDecision,
    VisionFit,
    WorkCandidate,
)
from clawsweep.bot.target import Bot
from clawsweep.context.text_references import named_code, related_paths
from clawsweep.forge.github.client import Json
from clawsweep.forge.github.comments import author_of
from clawsweep.providers.base import Answer
from clawsweep.source.excerpts import Span, excerpt, section, show_path
from clawsweep.source.index import SourceFile
from clawsweep.state.enums import Confidence

_CODE_CHARACTERS = 24_000
_FILES_WITH_HISTORY = 6
_COMMIT_FORMAT = "--format=%h %cs %s"
_SHOWN_ELSEWHERE = ("commented", "committed", "reviewed", "line-commented", "subscribed", "mentioned")


class Citation(Answer):
    label: str
    detail: str
    file: str | None
    line: int | None
    quote: str | None
    command: str | None
    sha: str | None


class Work(Answer):
    item_category: Category
    reproduction_status: Reproduction
    reproduction_confidence: Confidence
    requires_new_feature: bool
    requires_new_config_option: bool
    requires_product_decision: bool
    auto_implementation_candidate: Literal["none", "strict_bug", "vision_fit"]
    vision_fit: VisionFit
    vision_fit_evidence: list[str]
    implementation_complexity: Complexity
    candidate: WorkCandidate
    confidence: Confidence
    prompt: str
    validation: list[str]
    likely_files: list[str]
    cluster_refs: list[int]


class SweepAnswer(Answer):
    needs: list[str]
    summary: str
    evidence: list[Citation]
    risks: list[str]
    security_concern: bool
    duplicate_of: int | None
    decision: ReviewDecision
    close_reason: Reason
    confidence: Confidence
    fixed_release: str | None
    fixed_sha: str | None
    close_comment: str
    work: Work


def project_part(bot: Bot, checkout: Checkout, release: str | None) -> str:
    """Return the prompt's part about the project. It comes first, so that a provider's prompt cache holds it."""
    config, index = bot.config, checkout.index
    readme = next((index.file(path) for path in index.snapshot.paths if path.lower().startswith("readme")), None)
    vision, hub = index.file(config.vision_file), config.sweep.hub
    top = sorted({"".join(path.partition("/")[:2]) for path in index.snapshot.paths if not path.startswith(".")})
    facts = section(
        f"The project: {bot.repo}",
        f"Main branch: {bot.default_branch} at {checkout.sha}. Latest release: {clip_line(release or 'none')}.",
        f"Top level: {clip_line(' '.join(top), 600)}",
        f"Plugin hub: {hub.name}, {hub.url}" if hub else "",
        quote(config.description or (readme.text if readme else ""), 1200),
    )
    return joined(
        instructions("sweep"), facts, section("The project's vision", quote(vision.text, 6000) if vision else "")
    )


def item_part(activity: ItemActivity, similar: Sequence[Item]) -> str:
    """Return the prompt's part with the item, its discussion, and the issues that it may duplicate."""
    item, pull = activity.item, activity.pull
    events = [event for event in activity.timeline if event.get("event") not in _SHOWN_ELSEWHERE]
    head = section(
        f"{'Pull request' if pull else 'Issue'} #{item.number}: {clip_line(item.title)}",
        f"By {item.author} ({item.association}), {int(days_since(item.created_at))} days ago.",
        f"Labels: {clip_line(', '.join(item.labels), 1000) or 'none'}",
        f"Allowed close reasons: {', '.join(allowed_reasons(activity)) or 'none'}",
        f"Into {clip_line(pull['base']['ref'])}{', a draft' * item.draft}." if pull else "",
        quote(item.body, 12_000),
    )
    return joined(
        head,
        comments_part(activity.comments),
        _listed("Timeline", events, 80, _event),
        _listed("Files of the pull request", activity.files, 80, lambda file: patch_text(file, 2000)),
        _listed("Commits of the pull request", activity.pull_list("commits"), 80, _commit),
        _listed("Review comments", activity.review_comments, 40, _comment),
        section("Similar open issues", *map(issue_line, similar)),
    )


def comments_part(comments: list[Json]) -> str:
    return _listed("Comments", comments, 24, _comment)


def code_part(activity: ItemActivity, checkout: Checkout, room: int | None, needs: Sequence[str] = ()) -> str:
    """Return the prompt's part with the code. `room` is what a small model's context has left."""
    item = activity.item
    said = [
        item.title,
        item.body[:12_000],
        *(comment["body"][:6000] for comment in without_middle(activity.comments, 24)),
    ]
    most = _CODE_CHARACTERS * (2 if needs else 1)
    most = most if room is None else min(most, room * 2 // 3)
    code = named_code(checkout.index, "\n".join([*_patched_places(activity), *said]), most, " ".join(needs[:8]))
    related = related_paths(checkout.index, item.title, 8)
    code = code or named_code(checkout.index, "", most // 2, " ".join(related[:1]))
    history = [line for file in list(code)[:_FILES_WITH_HISTORY] for line in _history(checkout, file, code[file])]
    naming = [
        "-E",
        f"--grep=(#|/issues/|/pull/){item.number}([^0-9]|$)",
        "-5",
        "--abbrev=12",
        _COMMIT_FORMAT,
        checkout.sha,
        "--",
    ]
    return joined(
        section(
            "Code on main",
            "\n\n".join(excerpt(*entry) for entry in code.items()) or "The item names no code that was found.",
        ),
        section("Files with names like the title", *map(show_path, related)),
        section("Commits that last changed those lines", *history),
        section("Commits that name this item", *map(clip_line, checkout.git.text("log", *naming).split("\n"))),
    )


def _patched_places(activity: ItemActivity) -> list[str]:
    """Return the places that a pull request changes, written as stack frames for `named_code`."""
    return [
        f"{file.get('previous_filename') or file['filename']}:{int(start) + 3}"
        for file in activity.files[:80]
        for start in re.findall(r"^@@ -(\d+)", file.get("patch") or "", re.MULTILINE)[:3] or ["-3"]
    ]


def _history(checkout: Checkout, file: SourceFile, spans: list[Span]) -> list[str]:
    ranges = [f"-L{start},{end}" for start, end in spans]
    blame = checkout.git.optional("blame", "--incremental", *ranges, checkout.sha, "--", file.path) or ""
    lines: dict[str, list[str]] = {}
    for sha, start, count in re.findall(r"^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$", blame, re.MULTILINE):
        lines.setdefault(sha, []).append(start if count == "1" else f"{start}-{int(start) + int(count) - 1}")
    newest = list(lines)[:5]  # blame finds the newest first
    if not newest:
        return []
    subjects = checkout.git.text("log", "--no-walk=unsorted", "--abbrev=12", _COMMIT_FORMAT, *newest, "--").split("\n")
    return [
        f"{clip_line(subject, 140)} ({show_path(file.path)} {', '.join(lines[sha][:6])})"
        for sha, subject in zip(newest, subjects, strict=False)
    ]


def _listed(title: str, entries: list[Json], most: int, show: Callable[[Json], str]) -> str:
    note = f" ({len(entries) - most} in the middle are left out)" if len(entries) > most else ""
    return section(title + note, *map(show, without_middle(entries, most)))


def _comment(comment: Json) -> str:
    about = [comment.get("author_association"), comment.get("created_at"), comment.get("path"), comment.get("state")]
    return (
        f"{author_of(comment)} ({clip_line(', '.join(filter(None, about)))}):\n{quote(comment.get('body') or '', 6000)}"
    )


def _commit(commit: Json) -> str:
    return f"- {clip_line(commit['commit']['message'], 200)}"


def _event(event: Json) -> str:
    about = (event.get("label") or {}).get("name") or event.get("commit_id") or ""
    if raw := (event.get("source") or {}).get("issue"):
        source = parse_item(raw)
        state = "merged" if (raw.get("pull_request") or {}).get("merged_at") else raw["state"]
        about = f"{source.url} ({state}) {source.title}"
    return clip_line(f"{(event.get('created_at') or '')[:10]} {event.get('event')} {about}")
