"""A pull request's review: one summary that is edited in place, and each finding said once, on its line."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from clawsweep.forge.github.client import GitHub, GitHubError, Json
from clawsweep.forge.github.comments import MAX_BODY, is_own, marker, marker_name, post_or_edit
from clawsweep.output.github_markdown import (
    ReviewSummary,
    finding_section,
    fitting,
    left_out,
    line_comment,
    pull_summary,
)
from clawsweep.output.report import Site
from clawsweep.state.findings import Finding
from clawsweep.text import compact, digest, plural

MAX_INLINE = 30  # more at once runs into GitHub's limit on creating content
_MOST_IN_BODY = 150
_ROOM = MAX_BODY - 4000  # the rest is for the marker, which names each finding
_HUNK = re.compile(r"^@@ -[\d,]+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


class Said(NamedTuple):
    """A finding in an earlier review."""

    key: str
    path: str | None = None
    lines: range = range(0)  # where its comment is now: GitHub moves it with the code


def post_review(github: GitHub, number: int, head: str, verdict: ReviewSummary) -> bool:
    """False, with nothing posted, where the pull request has moved on from `head`: its lines may be others now."""
    if github.get(f"pulls/{number}")["head"]["sha"] != head:
        return False
    # First, since it also proves that we will know our own comments again. Each root of a monorepo has its own.
    post_or_edit(github, number, f"summary:{digest(verdict.site.prefix)[:8]}", pull_summary(verdict, _ROOM))
    if verdict.findings and (fresh := _unsaid(verdict.findings, list(_said(github, number)), verdict.site)):
        hunks = {file["filename"]: _hunks(file.get("patch") or "") for file in github.pages(f"pulls/{number}/files")}
        try:
            _submit(github, number, _review(fresh, hunks, verdict.site) | {"commit_id": head})
        except GitHubError as error:
            if not error.is_refusal(422):
                raise
            # One anchor that GitHub refuses loses the whole review, and it does not say which.
            _submit(github, number, _review(fresh, {}, verdict.site) | {"commit_id": head})
    return True


def _key(finding: Finding) -> str:
    """Its id, and its code, which outlasts the id when the file is renamed."""
    place = finding.place
    code = digest(finding.category, place.symbol or "", compact(place.quote)) if place and place.quote else finding.id
    return f"{digest(finding.id)[:10]}-{digest(code)[:10]}"


def _said(github: GitHub, number: int) -> Iterator[Said]:
    for comment in github.pages(f"pulls/{number}/comments"):
        last = comment.get("line")
        lines = range(comment.get("start_line") or last, last + 1) if last else range(0)
        yield from (Said(key, comment["path"], lines) for key in _keys(github, comment))
    for review in github.pages(f"pulls/{number}/reviews"):
        yield from map(Said, _keys(github, review))


def _keys(github: GitHub, entry: Json) -> list[str]:
    kind, _, keys = (marker_name(entry) or "").partition(":")
    return keys.split(".") if kind == "findings" and is_own(github, entry) else []


def _unsaid(findings: Sequence[Finding], said: list[Said], site: Site) -> list[Finding]:
    """A job starts without state, so a finding can come back under another id. Each comment stands for one."""
    keys = {finding.id: _key(finding) for finding in findings}
    current, known = {key[:10] for key in keys.values()}, {each.key[:10] for each in said}
    orphans = [each for each in said if each.key[:10] not in current]
    fresh = []
    for finding in (finding for finding in findings if keys[finding.id][:10] not in known):
        path, lines = _lines(finding, site)
        same_code = (each for each in orphans if each.key[10:] == keys[finding.id][10:])
        same_place = (each for each in orphans if each.path == path and set(each.lines).intersection(lines))
        if earlier := next(same_code, None) or next(same_place, None):
            orphans.remove(earlier)
        else:
            fresh.append(finding)
    return fresh


def _review(findings: Sequence[Finding], hunks: dict[str, list[range]], site: Site) -> Json:
    comments: list[Json] = []
    others = []
    for finding in findings:
        if len(comments) < MAX_INLINE and (anchor := _anchor(finding, hunks, site)):
            comments.append(anchor | {"body": f"{marker(f'findings:{_key(finding)}')}\n{line_comment(finding)}"})
        else:
            others.append(finding)
    opening = f"clawsweep has {plural(len(findings), 'new finding')}."
    if others:
        opening += " These are outside the diff, or past the number of comments that one review can take:"
    sections = fitting((finding_section(finding, site) for finding in others[:_MOST_IN_BODY]), _ROOM - len(opening))
    keys = ".".join(map(_key, others[: len(sections)]))
    # The last part makes the marker this review's own, so that a retry can look for it.
    name = f"findings:{keys}.{digest(*map(_key, findings))[:8]}"
    body = f"{marker(name)}\n{opening}\n\n{''.join(sections)}{left_out(len(others) - len(sections))}"
    return {"event": "COMMENT", "body": body.rstrip(), "comments": comments}


def _anchor(finding: Finding, hunks: dict[str, list[range]], site: Site) -> Json | None:
    """The cited lines that lie in one hunk of GitHub's diff."""
    path, lines = _lines(finding, site)
    for hunk in hunks.get(path, ()):
        if shared := range(max(hunk.start, lines.start), min(hunk.stop, lines.stop)):
            start = {"start_line": shared[0], "start_side": "RIGHT"} if len(shared) > 1 else {}
            return {"path": path, "line": shared[-1], "side": "RIGHT", **start}
    return None


def _lines(finding: Finding, site: Site) -> tuple[str, range]:
    place = finding.place
    if not (place and place.start_line):
        return "", range(0)
    return site.prefix + place.path, range(place.start_line, (place.end_line or place.start_line) + 1)


def _hunks(patch: str) -> list[range]:
    return [range(int(start), int(start) + int(count or 1)) for start, count in _HUNK.findall(patch)]


def _submit(github: GitHub, number: int, review: Json) -> None:
    path, name = f"pulls/{number}/reviews", marker_name(review)

    def already() -> Json | None:
        return next((each for each in github.pages(path) if marker_name(each) == name and is_own(github, each)), None)

    github.post(path, review, already=already)
