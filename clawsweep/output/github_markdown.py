"""A review in the Markdown of GitHub and GitLab: the summaries, and the comment on a line."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import count
from textwrap import dedent
from typing import NamedTuple

from clawsweep.output.escape import clip, code_block, code_span, line, markdown_line, markdown_prose
from clawsweep.output.plain import coverage_line, finding_prose, finding_tags, notable_files, usage_line, verdict_line
from clawsweep.output.report import Site
from clawsweep.state.enums import SEVERITIES, Severity
from clawsweep.state.findings import Finding
from clawsweep.state.runs import Run
from clawsweep.text import plural

MAX_STEP_SUMMARY = 1024 * 1024
_MARKS: dict[Severity, str] = {"critical": "🟥", "high": "🟧", "medium": "🟨", "low": "🟦"}
_IN_FULL = 50
_MOST_LISTED = 25
_ROOM_FOR_COUNT = 200


class ReviewSummary(NamedTuple):
    run: Run
    findings: Sequence[Finding]  # the unresolved ones, most severe first, on the lines that `site` shows
    site: Site
    subject: str
    problem: str = ""  # why the job fails, or would have
    new_dismissals: Sequence[str] = ()
    blocking: Collection[str] = ()  # the ids of the findings that fail the gate


def step_summary(review: ReviewSummary, counts: dict[str, object], room: int) -> str:
    """Returns the job's summary, in at most `room` bytes. The heading and the counts are those of clawpatch."""
    shown = count()

    def entry(finding: Finding, site: Site) -> str:
        return (
            f"\n{finding_section(finding, site)}"
            if finding.is_serious and next(shown) < _IN_FULL
            else _item(finding, site)
        )

    listed = "\n".join(f"- {name}: {markdown_line(str(value))}" for name, value in counts.items())
    return _summary("Clawpatch review", review, entry, f"{_account(review)}\n\n{_folded('Counts', listed)}\n", room)


def pull_summary(review: ReviewSummary, room: int) -> str:
    """Returns the summary comment, in at most `room` bytes, with a line for each finding."""
    return _summary("clawsweep review", review, _item, _account(review), room)


def finding_section(finding: Finding, site: Site) -> str:
    blocks = [f"### {_MARKS[finding.severity]} {finding.severity}: {_title(finding)}", _place(finding, site)]
    if (place := finding.place) and place.quote:
        suffix = re.search(r"\.(\w{1,10})\Z", place.path, re.ASCII)  # GitHub takes an extension for its language
        blocks.append(code_block(clip(dedent(place.quote), 2000), suffix[1] if suffix else ""))
    return "\n\n".join([*filter(None, blocks), *_explanation(finding)]) + "\n\n"


def line_comment(finding: Finding) -> str:
    return "\n\n".join(
        [f"{_MARKS[finding.severity]} **{finding.severity}**: {_title(finding)}", *_explanation(finding)]
    )


def suggestion_block(replacement: str | None, lines: str = "") -> str:
    """Returns the block that offers new text for a comment's lines. `lines` is GitLab's way to name them."""
    if replacement is None:
        return ""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", replacement))])
    return f"\n\n{fence}suggestion{lines}\n{replacement and replacement + chr(10)}{fence}"


def fitting(entries: Iterable[str], room: int) -> list[str]:
    """Returns the first entries, as many as fit in `room` bytes beside the line that `left_out` gives."""
    kept = []
    for entry in entries:
        if (room := room - len(entry.encode())) < _ROOM_FOR_COUNT:
            break
        kept.append(entry)
    return kept


def left_out(number: int) -> str:
    more = plural(number, "more finding")
    return f"\n**{more} left out** for want of room. `--output` writes them all to a file.\n" if number else ""


def _summary(
    heading: str, review: ReviewSummary, entry: Callable[[Finding, Site], str], closing: str, room: int
) -> str:
    """Returns what the change does, what blocks it, the other serious findings, and the minor ones folded."""
    about = review.run.summary and markdown_prose(line(clip(review.run.summary, 1500)))
    text = "\n\n".join(filter(None, [f"## {heading}", about, _headline(review)])) + "\n"
    blocking = [each for each in review.findings if each.id in review.blocking]
    serious = [each for each in review.findings if each.id not in review.blocking and each.is_serious]
    minor = [each for each in review.findings if each.id not in review.blocking and not each.is_serious]
    groups = (
        (blocking, "**What blocks this change**\n\n{}"),
        (serious, "**Other findings**\n\n{}" if blocking else "{}"),
        (minor, _folded(plural(len(minor), "minor finding"), "{}") + "\n"),
    )
    left = len(review.findings)
    for findings, frame in groups:
        free = room - len(f"{text}\n{frame}\n{closing}".encode())
        if kept := fitting((entry(finding, review.site) for finding in findings), free):
            text, left = f"{text}\n{frame.format(''.join(kept))}", left - len(kept)
    return f"{text}{left_out(left)}\n{closing}"


def _headline(review: ReviewSummary) -> str:
    run, counts = review.run, Counter(finding.severity for finding in review.findings)
    subject = markdown_line(clip(review.subject, 300))
    split = " · ".join(f"{_MARKS[name]} {counts[name]:,} {name}" for name in SEVERITIES if counts[name])
    text = verdict_line(run, counts.total(), subject, "**")
    kind = "NOTE" if run.status == "waiting" else "CAUTION"
    alert = review.problem and f"> [!{kind}]\n> {markdown_prose(line(clip(review.problem, 1000)))}"
    return "\n\n".join(filter(None, [f"{text} {split}".rstrip(), alert]))


def _account(review: ReviewSummary) -> str:
    run = review.run
    groups = notable_files(run).items()
    files = [f"{code_span(clip(path, 150))}: {markdown_line(why)}" for why, paths in groups for path in paths]
    dismissals = [markdown_line(clip(each, 150)) for each in review.new_dismissals]
    dropped = f" {plural(len(run.dropped), 'finding')} dropped as unproven or refuted." if run.dropped else ""
    model = " ".join(filter(None, [run.provider, run.model]))
    blocks = [
        "---",
        dismissals and f"**Dismissed by this change**\n\n{_list(dismissals)}",
        f"**Coverage:** {coverage_line(run)}.{dropped}",
        files and _folded(f"{plural(len(files), 'file')} not read in full", _list(files)),
        f"**Usage:** {markdown_line(f'{model}, {usage_line(run.usage)}')}, {run.seconds:.1f} s.",
    ]
    return "\n\n".join(block for block in blocks if block)


def _list(items: Sequence[str]) -> str:
    more = [f"and {len(items) - _MOST_LISTED:,} more"] if len(items) > _MOST_LISTED else []
    return "\n".join(f"- {item}" for item in [*items[:_MOST_LISTED], *more])


def _folded(label: str, content: str) -> str:
    return f"<details><summary>{label}</summary>\n\n{content}\n\n</details>"


def _item(finding: Finding, site: Site) -> str:
    return f"- {_MARKS[finding.severity]} **{finding.severity}**: {_title(finding)} {_place(finding, site)}\n"


def _title(finding: Finding) -> str:
    return markdown_prose(line(clip(finding.title, 200)))


def _place(finding: Finding, site: Site) -> str:
    if finding.place is None:
        return ""
    label, link = code_span(clip(finding.place.location, 300)), site.link(finding.place)
    return f"[{label}]({link})" if link else label


def _explanation(finding: Finding) -> list[str]:
    # Clipped so that, however much escaping adds, one finding fits in a comment.
    prose = {label: markdown_prose(clip(text.strip(), 2500)) for label, text in finding_prose(finding).items()}
    labelled = [text if label == "Why" else f"**{label}:** {text}" for label, text in prose.items()]
    return [*labelled, f"<sub>{markdown_line(finding_tags(finding))} · `{finding.id}`</sub>"]
