"""Findings as GitHub Actions workflow commands, which mark their lines in the pull request."""

from collections import Counter
from collections.abc import Iterator, Sequence

from clawsweep.output import escape
from clawsweep.output.plain import credited_title
from clawsweep.output.report import Site
from clawsweep.state.enums import Severity
from clawsweep.state.findings import Finding
from clawsweep.text import plural

MAX_PER_LEVEL = 10
MAX_MESSAGE = 4096
_LEVELS: dict[Severity, str] = {"critical": "error", "high": "error", "medium": "warning", "low": "notice"}


def annotations(findings: Sequence[Finding], site: Site) -> Iterator[str]:
    """Yields a command for each finding. Pass the most severe first: GitHub keeps the first few of each level."""
    shown: Counter[str] = Counter()
    for finding in findings:
        level = "notice" if finding.preexisting else _LEVELS[finding.severity]
        if shown[level] < MAX_PER_LEVEL:
            shown[level] += 1
            yield _command(level, finding, site)
    if left_out := len(findings) - shown.total():
        yield f"{plural(left_out, 'more finding')} not annotated: GitHub keeps {MAX_PER_LEVEL} of each level."


def warning(message: str) -> str:
    return f"::warning title=clawsweep::{_message(message)}"


def _command(level: str, finding: Finding, site: Site) -> str:
    properties = {}
    if place := finding.place:
        properties["file"] = site.prefix + place.path
        if start := place.start_line:
            properties |= {"line": str(start), "endLine": str(max(start, place.end_line or 0))}
    properties["title"] = escape.clip(f"{finding.severity}: {escape.line(credited_title(finding))}", 255)
    listed = ",".join(f"{name}={_property(value)}" for name, value in properties.items())
    paragraphs = [escape.clip(finding.reasoning, 2000), escape.clip(finding.recommendation, 1500), finding.id]
    return f"::{level} {listed}::" + _message("\n\n".join(filter(None, paragraphs)))


def _message(text: str) -> str:
    # The runner counts UTF-16 units.
    fitted = escape.block(text).encode("utf-16-le")[: MAX_MESSAGE * 2].decode("utf-16-le", errors="ignore")
    return fitted.replace("%", "%25").replace("\n", "%0A")


def _property(text: str) -> str:
    return _message(text).replace(":", "%3A").replace(",", "%2C")
