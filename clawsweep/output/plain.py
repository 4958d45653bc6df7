"""A review in plain lines: each finding, and the account of files, calls and time."""

from collections import defaultdict

from clawsweep.output import escape
from clawsweep.state.findings import Finding
from clawsweep.state.runs import FILE_STATUSES, Run, Usage
from clawsweep.text import plural

_MOST_PATHS = 12


def finding_tags(finding: Finding) -> str:
    tags = [
        finding.category,
        "older than this change" if finding.preexisting else "",
        finding.check and "built-in check",
    ]
    return ", ".join(filter(None, tags))


def plain_finding(finding: Finding, command: str = "") -> str:
    place = finding.place
    lines = [
        escape.line(
            f"{place.location if place else '-'}: {finding.severity}: {finding.title} [{finding_tags(finding)}]"
        )
    ]
    lines += [f"  | {escape.block(line)[:300]}" for line in (place.quote.split("\n") if place and place.quote else [])]
    lines += [f"  {label}: {escape.line(text)}" for label, text in finding_prose(finding).items()]
    return "\n".join([*lines, f"  Next: {command}"] if command else lines)


def finding_prose(finding: Finding) -> dict[str, str]:
    parts = {"Why": finding.reasoning, "Scenario": finding.reproduction, "Fix": finding.recommendation}
    parts["See"] = ", ".join(each.location for each in finding.evidence[1:])
    return {label: text for label, text in parts.items() if text}


def verdict_line(run: Run, count: int, subject: str, strong: str = "") -> str:
    """`subject` is already escaped, and `strong` is the mark of emphasis."""
    found = plural(count, "finding") if count else "No findings"
    if run.status != "completed" or run.gaps:
        return f"{strong}The review of the {subject} is incomplete.{strong}" + f" {found} so far." * bool(count)
    if run.coverage["unreviewed"]:
        return f"{strong}{found}{strong} from the built-in checks in the {subject}. No model looked."
    if not (run.coverage["reviewed"] or run.coverage["cached"]):
        if not (run.base_sha or run.files):
            return "No feature is due for review." + f" {strong}{found}{strong} still open." * bool(count)
        if not count:
            return f"Nothing to review in the {subject}."
    return f"{strong}{found}{strong} in the {subject}."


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


def account_lines(run: Run, dismissed: int, *, show_dropped: bool) -> list[str]:
    lines = [f"Coverage: {coverage_line(run)}."] if run.files else []
    groups = defaultdict(list)
    for account in run.files:
        if account.status in ("skipped", "failed"):
            groups[f"{account.status} ({account.reason})"].append(account.path)
    for why, paths in groups.items():
        more = f" and {len(paths) - _MOST_PATHS:,} more (see --json)" if len(paths) > _MOST_PATHS else ""
        lines.append(f"  {escape.line(why)}: {escape.line(', '.join(paths[:_MOST_PATHS]))}{more}")
    if dismissed:
        lines.append(f"{plural(dismissed, 'finding')} dismissed earlier.")
    if run.dropped:
        how = ":" if show_dropped else " as unproven or refuted (--show-dropped lists them)."
        lines.append(f"{plural(len(run.dropped), 'finding')} dropped{how}")
        lines += [f"  {escape.line(error.message)}" for error in run.dropped if show_dropped]
    return [*lines, f"Usage: {usage_line(run.usage)}, {run.seconds:.1f} s."]
