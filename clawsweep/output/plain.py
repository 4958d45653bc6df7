"""A review in plain lines: each finding, and the account of files, calls and time."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from clawsweep.output import escape
from clawsweep.state.findings import Finding
from clawsweep.state.runs import FILE_STATUSES, Run, Usage
from clawsweep.text import plural

_MOST_PATHS = 12


def plain_review(run: Run, findings: Sequence[Finding], commands: Mapping[str, str], notes: Sequence[str]) -> str:
    """Returns a whole review: its summary, serious findings in full, minor ones in a line each, and the verdict.

    `commands` are the next steps by finding id, and `notes` are lines that are already escaped.
    """
    blocks = [f"Summary: {escape.line(run.summary)}" if run.summary else ""]
    blocks += [plain_finding(each, commands.get(each.id, "")) for each in findings if each.is_serious]
    blocks.append("\n".join(finding_line(each) for each in findings if not each.is_serious))
    return "\n\n".join(filter(None, [*blocks, "\n".join([review_verdict(run, findings), *notes])]))


def finding_tags(finding: Finding) -> str:
    """Returns its category, who found it if no model did, and what else sets it apart."""
    tags = [
        finding.category,
        finding.status != "open" and finding.status,
        finding.confidence == "low" and "low confidence",
        finding.preexisting and "older than this change",
        finding.code_changed and "code edited since",
        finding.dispute and "disputed",
        finding.linter or (finding.check and "built-in check"),
    ]
    return ", ".join(tag for tag in tags if tag)


def credited_title(finding: Finding) -> str:
    """Returns its title, after the name of the linter that reported it, for outputs that have no tags."""
    return f"{finding.linter}: {finding.title}" if finding.linter else finding.title


def finding_line(finding: Finding) -> str:
    """Returns the finding in one line that starts `path:line: severity: title`, which editors parse."""
    return f"{_heading(finding)} {finding.id}"


def plain_finding(finding: Finding, command: str = "") -> str:
    """Returns the finding in full. Every line but the first is indented."""
    quote = finding.place.quote if finding.place else None
    lines = [_heading(finding), *(f"  | {escape.block(line)[:300]}" for line in (quote.split("\n") if quote else []))]
    lines += [f"  {label}: {escape.line(text)}" for label, text in finding_prose(finding).items()]
    return "\n".join([*lines, f"  Next: {command}"] if command else lines)


def finding_prose(finding: Finding) -> dict[str, str]:
    """Returns what there is to say about a finding, by label."""
    parts = {"Why": finding.reasoning, "Scenario": finding.reproduction, "Fix": finding.recommendation}
    parts |= {"See": ", ".join(each.location for each in finding.evidence[1:]), "Disputed": finding.dispute}
    return {label: text for label, text in parts.items() if text}


def review_verdict(run: Run, findings: Sequence[Finding]) -> str:
    """Returns the sentence that sums up a review of these open findings."""
    by_linters = any(each.linter for each in findings)
    verdict = verdict_line(run, len(findings), escape.line(run.subject or "code"), by_linters=by_linters)
    minor = sum(not each.is_serious for each in findings)
    return f"{verdict} {minor:,} of them {'is' if minor == 1 else 'are'} minor." if minor else verdict


def verdict_line(run: Run, count: int, subject: str, strong: str = "", *, by_linters: bool = False) -> str:
    """Returns how a review ended, in a sentence. `subject` is already escaped, and `strong` is the mark of emphasis."""
    found = plural(count, "finding") if count else "No findings"
    if run.status != "completed" or run.gaps:
        state = "waits for answers" if run.status == "waiting" else "is incomplete"
        return f"{strong}The review of the {subject} {state}.{strong}" + f" {found} so far." * bool(count)
    if run.coverage["unreviewed"]:
        source = "the built-in checks" + " and your linters" * by_linters
        return f"{strong}{found}{strong} from {source} in the {subject}. No model looked."
    if not (run.coverage["reviewed"] or run.coverage["cached"]):
        if not (run.base_sha or run.files):
            return "No feature is due for review." + f" {strong}{found}{strong} still open." * bool(count)
        if not count:
            return f"Nothing to review in the {subject}."
    return f"{strong}{found}{strong} in the {subject}."


def reviewer_of(run: Run) -> str:
    """Returns the provider and the model of a review, in words."""
    if run.provider == "none":
        return "the built-in checks alone"
    return f"{run.model} ({run.provider})" if run.model else run.provider or "an unknown model"


def coverage_line(run: Run) -> str:
    counts = ", ".join(f"{run.coverage[status]:,} {status}" for status in FILE_STATUSES if run.coverage[status])
    return plural(len(run.files), "file") + (f": {counts}" if counts else "")


def usage_line(usage: Usage) -> str:
    parts = [plural(usage.calls, "call")]
    if usage.input_tokens or usage.output_tokens:
        cached = f" ({usage.cached_input_tokens:,} cached)" if usage.cached_input_tokens else ""
        parts.append(f"{usage.input_tokens:,} tokens in{cached}, {usage.output_tokens:,} out")
    elif usage.calls:
        parts.append(f"{usage.prompt_bytes / 1000:,.1f} kB sent, no tokens reported")
    if usage.cost_usd is not None:
        parts.append(f"${usage.cost_usd:.4f}")
    return ", ".join(parts)


def notable_files(run: Run) -> dict[str, list[str]]:
    """Returns the paths that the model did not read as they are, grouped by what happened to them. Gaps come first."""
    groups = defaultdict(list)
    for file in sorted(run.files, key=lambda file: not file.gap):
        if file.status == "waiting" or (file.reason and file.status != "unreviewed"):
            groups[f"{file.status} ({file.reason})" if file.reason else file.status].append(file.path)
    return groups


def account_lines(run: Run, dismissed: int, *, show_dropped: bool) -> list[str]:
    """Returns the lines that account for a run's files, dropped findings, calls and time."""
    lines = [f"Coverage: {coverage_line(run)}."] if run.files else []
    for why, paths in notable_files(run).items():
        more = f" and {len(paths) - _MOST_PATHS:,} more (see --json)" if len(paths) > _MOST_PATHS else ""
        lines.append(f"  {escape.line(why)}: {escape.line(', '.join(paths[:_MOST_PATHS]))}{more}")
    if dismissed:
        lines.append(f"{plural(dismissed, 'finding')} dismissed earlier.")
    if run.dropped:
        how = ":" if show_dropped else " as unproven or refuted (--show-dropped lists them)."
        lines.append(f"{plural(len(run.dropped), 'finding')} dropped{how}")
        lines += [f"  {escape.line(error.message)}" for error in run.dropped if show_dropped]
    return [*lines, f"Usage: {usage_line(run.usage)}, {run.seconds:.1f} s."]


def _heading(finding: Finding) -> str:
    where = finding.place.location if finding.place else "-"
    return escape.line(f"{where}: {finding.severity}: {finding.title} [{finding_tags(finding)}]")
