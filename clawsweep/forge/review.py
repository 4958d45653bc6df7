"""Posting a review: one summary that is edited in place, and a thread for each serious finding until it is fixed."""

from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from clawsweep.forge.base import Comment, Forge, ForgeError, InlineComment, Pull, diff_lines
from clawsweep.forge.markers import marker, marker_name
from clawsweep.output.github_markdown import (
    ReviewSummary,
    finding_section,
    fitting,
    left_out,
    line_comment,
    pull_summary,
)
from clawsweep.state.findings import Finding
from clawsweep.text import compact, digest, plural

MAX_INLINE = 30  # more at once runs into GitHub's limit on creating content
_MOST_IN_BODY = 150
_ROOM = 61_000  # a comment on GitHub holds 65,536 characters; the rest is for the marker, which names each finding
_BUILT_IN = "check"
_FIXED = "✅ **Fixed** as of "


class Posting(NamedTuple):
    """A review, with what is needed to post it. Findings are on the lines of the pull request's head."""

    summary: ReviewSummary
    replacements: Mapping[str, str] = {}  # by finding id: those that have been checked, and may be suggested
    blobs: Mapping[str, str] = {}  # the blob id of each file of the head
    dismissed: Sequence[Finding] = ()
    is_whole: bool = False  # whether it set out to review the whole pull request
    mode: str = "default"


class _Key(NamedTuple):
    """What a marker says of one finding. A job starts without state, so this is all that the next one knows."""

    id: str
    code: str = ""  # outlasts the id when the file is renamed
    scope: str = ""  # tells our threads from those of a job for another root or mode
    blobs: str = ""  # of the files that it cited; or `check`, for a built-in check

    def __str__(self) -> str:
        return "-".join(self).rstrip("-")


class _Posted(NamedTuple):
    """A finding in an earlier review."""

    key: _Key
    comment: Comment
    fixed: bool


def post_review(forge: Forge, number: int, head: str, posting: Posting) -> list[str]:
    """Brings our comments up to date with the review of `head`, and returns warnings."""
    pull, summary = forge.pull(number), posting.summary
    if pull.head != head:  # its lines may be others now
        return [f"No comment was posted: {pull.name} has a newer commit."]
    # First, since it also proves that we will know our own comments again. Each root of a monorepo has its own.
    forge.put_summary(number, f"summary:{digest(summary.site.prefix)[:8]}", pull_summary(summary, _ROOM))
    posted = [each for comment in forge.comments(number) for each in _posted_in(comment)]
    standing = _match([*summary.findings, *posting.dismissed], posted, posting)
    fresh = [finding for finding in summary.findings if finding.is_serious and finding.id not in standing]
    if fresh and not forge.submit(pull, *_comments(fresh, forge.patches(number), posting)):
        forge.submit(pull, *_comments(fresh, {}, posting))
    returned = [each for finding in summary.findings if (each := standing.get(finding.id)) and each.fixed]
    gone = [each for each in posted if each not in standing.values() and _is_fixed(each, posting)]
    warnings = [_turn_thread(forge, pull, each) for each in (*returned, *gone)]
    return list(dict.fromkeys(filter(None, warnings)))


def _key(finding: Finding, posting: Posting) -> _Key:
    place = finding.place
    code = digest(finding.category, place.symbol or "", compact(place.quote)) if place and place.quote else finding.id
    cited = dict.fromkeys(posting.blobs[each.path][:8] for each in finding.evidence if each.path in posting.blobs)
    blobs = _BUILT_IN if finding.check else "_".join(cited)
    return _Key(digest(finding.id)[:10], digest(code)[:10], _scope(posting), blobs)


def _scope(posting: Posting) -> str:
    return digest(posting.summary.site.prefix, posting.mode)[:6]


def _posted_in(comment: Comment) -> list[_Posted]:
    kind, _, keys = (marker_name({"body": comment.body}) or "").partition(":")
    named = keys.split(".") if kind in ("findings", "fixed") else []
    return [_Posted(_Key(*key.split("-")[:4]), comment, kind == "fixed") for key in named]


def _match(findings: Sequence[Finding], posted: list[_Posted], posting: Posting) -> dict[str, _Posted]:
    """Returns the earlier comment of each finding that has one. A finding can come back under another id."""
    keys = {finding.id: _key(finding, posting) for finding in findings}
    by_id = {each.key.id: each for each in posted}
    matched = {name: by_id[key.id] for name, key in keys.items() if key.id in by_id}
    current = {key.id for key in keys.values()}
    spare = [each for each in posted if each.key.id not in current and each.key.scope in ("", _scope(posting))]
    for finding in sorted(findings, key=lambda finding: not finding.is_serious):
        path, lines = _lines(finding, posting)
        same_code = (each for each in spare if each.key.code == keys[finding.id].code)
        open_here = (each for each in spare if finding.is_serious and not each.fixed and each.comment.path == path)
        same_place = (each for each in open_here if set(each.comment.lines).intersection(lines))
        if finding.id not in matched and (earlier := next(same_code, None) or next(same_place, None)):
            spare.remove(earlier)
            matched[finding.id] = earlier
    return matched


def _is_fixed(posted: _Posted, posting: Posting) -> bool:
    """Whether a thread's finding, which this review did not report, has been fixed.

    A model's silence is not enough: it must have reviewed everything, and a file that it cited must have changed.
    """
    run, key = posting.summary.run, posted.key
    if posted.fixed or not (posted.comment.thread and posting.is_whole and key.scope == _scope(posting)):
        return False
    if run.status != "completed" or run.gaps:
        return False
    present: Collection[str] = {blob[:8] for blob in posting.blobs.values()}
    edited = any(blob not in present for blob in key.blobs.split("_"))
    return key.blobs == _BUILT_IN or (edited and not run.coverage["unreviewed"])


def _turn_thread(forge: Forge, pull: Pull, posted: _Posted) -> str | None:
    """Resolves an open thread and marks it as fixed, or undoes both. Returns a warning if the token may not resolve."""
    comment, warning = posted.comment, None
    try:
        if not forge.set_resolved(pull.number, comment, not posted.fixed) and not posted.fixed:
            return None  # somebody else has resolved it, so it must never be reopened
    except ForgeError as error:
        if not error.is_refusal(403):
            raise
        warning = f"Comments were updated, but the token may not resolve their threads. {error.hint}"
    text = comment.body.partition("\n")[2]
    if posted.fixed:
        body = marker(f"findings:{posted.key}") + "\n" + text.partition("\n\n")[2]
    else:
        body = marker(f"fixed:{posted.key}") + f"\n{_FIXED}{pull.head[:10]}.\n\n{text}"
    forge.edit(pull.number, comment, body)
    return warning


def _comments(
    findings: Sequence[Finding], patches: Mapping[str, str], posting: Posting
) -> tuple[list[InlineComment], str | None]:
    """Returns the comments that fit on lines of the diff, and the text of one comment for the other findings."""
    inline: list[InlineComment] = []
    others = []
    for finding in findings:
        path, lines = _lines(finding, posting)
        if len(inline) < MAX_INLINE and (shown := _in_one_hunk(lines, patches.get(path, ""))):
            body = f"{marker(f'findings:{_key(finding, posting)}')}\n{line_comment(finding)}"
            replacement = posting.replacements.get(finding.id) if shown == lines else None
            inline.append(InlineComment(body, path, shown, replacement))
        else:
            others.append(finding)
    if not others:
        return inline, None
    opening = f"clawsweep has {plural(len(findings), 'new finding')}."
    opening += " These are outside the diff, or past the number of comments that one review can take:"
    entries = (finding_section(finding, posting.summary.site) for finding in others[:_MOST_IN_BODY])
    sections = fitting(entries, _ROOM - len(opening))
    keys = ".".join(str(_key(finding, posting)._replace(scope="", blobs="")) for finding in others[: len(sections)])
    body = f"{marker(f'findings:{keys}')}\n{opening}\n\n{''.join(sections)}{left_out(len(others) - len(sections))}"
    return inline, body.rstrip()


def _lines(finding: Finding, posting: Posting) -> tuple[str, range]:
    place = finding.place
    if not (place and place.start_line):
        return "", range(0)
    return posting.summary.site.prefix + place.path, range(place.start_line, (place.end_line or place.start_line) + 1)


def _in_one_hunk(lines: range, patch: str) -> range:
    """Returns those of the lines that the first hunk to hold any of them shows."""
    for _, rows in groupby((row for row in diff_lines(patch) if row[1] in lines), key=lambda row: row[0]):
        shown = [number for _, number, _ in rows]
        return range(shown[0], shown[-1] + 1)
    return range(0)
