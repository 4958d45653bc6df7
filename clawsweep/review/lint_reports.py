"""The team's own linters: their SARIF reports, and the claims that these make on changed lines."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

from pydantic import BaseModel, ValidationError

from clawsweep.changes.diff import FileDiff
from clawsweep.changes.target import Target
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.findings.claim import Claim
from clawsweep.findings.quotes import cite
from clawsweep.repo.paths import join
from clawsweep.secrets import mask
from clawsweep.state.enums import Category, Severity
from clawsweep.text import decode, squeeze

MAX_REPORT_BYTES = 100_000_000
_BY_SCORE: tuple[tuple[float, Severity], ...] = ((9, "critical"), (7, "high"), (4, "medium"), (0, "low"))


class Diagnostic(BaseModel, defer_build=True):
    path: str  # as the linter wrote it, so perhaps absolute
    start: int
    end: int
    rule: str
    message: str
    advice: str
    severity: Severity
    category: Category


class LintReport(NamedTuple):
    linter: str
    diagnostics: list[Diagnostic]


def read_sarif(data: bytes, name: str) -> list[LintReport]:
    """A report for each run of a SARIF 2.1 log. `name` is the file's, for messages."""
    if len(data) > MAX_REPORT_BYTES:
        raise ClawsweepError(f"{name} is over the limit of {MAX_REPORT_BYTES:,} bytes", Exit.USAGE)
    try:
        runs = json.loads(decode(data))["runs"]
        reports = [
            LintReport(squeeze(mask(run["tool"]["driver"]["name"]))[:60], list(_diagnostics(run))) for run in runs
        ]
        # ESLint calls a run unsuccessful when one file does not parse, and still lists the others' results.
        failed = [report.linter for run, report in zip(runs, reports, strict=True) if _failed(run)]
    except (ValueError, ValidationError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = str(error) if isinstance(error, json.JSONDecodeError) else "it lacks the form of SARIF 2.1"
        hint = "Give the linter's SARIF output, as from `ruff check --output-format sarif`."
        raise ClawsweepError(f"{name} is not a SARIF report: {cause}", Exit.USAGE, hint) from error
    if failed:
        raise ClawsweepError(
            f"{name} says that {failed[0]} did not run to its end", Exit.USAGE, "Run that linter again."
        )
    return reports


def lint_claims(reports: Sequence[LintReport], target: Target) -> Iterator[Claim]:
    """A claim for each diagnostic on a line that the change adds; in an audit, on any line under review."""
    files = {file.path: file for file in target.files}
    for linter, diagnostics in reports:
        for each in diagnostics:
            file = _file_of(each.path, files, target)
            if file and file.new and (line := min((n for n in file.added if each.start <= n <= each.end), default=0)):
                message = squeeze(mask(each.message))
                yield Claim(
                    title=squeeze(mask(f"{each.rule} {message}"))[:200],
                    category=each.category,
                    severity=each.severity,
                    evidence=[cite(file.new, line, min(each.end, len(file.new.lines)))],
                    reasoning=message[:4000],
                    recommendation=squeeze(mask(each.advice))[:1000] or f"Mend it, or silence it in {linter}.",
                    linter=linter,
                )


def _file_of(path: str, files: dict[str, FileDiff], target: Target) -> FileDiff | None:
    """The file under review that a path means. A report from another machine has that one's folders in front."""
    path = join(path).removeprefix(f"{target.workspace.root.as_posix()}/")
    parts = path.split("/")
    ends = ("/".join(parts[start:]) for start in range(len(parts) if re.match(r"/|\w:", path) else 1))
    git = target.workspace.git
    known = (
        each for each in (*ends, path.removeprefix(git.prefix if git else "")) if each in target.index.snapshot.paths
    )
    return files.get(next(known, ""))


def _failed(run: dict[str, Any]) -> bool:
    unsuccessful = any(each.get("executionSuccessful") is False for each in run.get("invocations") or ())
    return run.get("results") is None or (unsuccessful and not run["results"])


def _diagnostics(run: dict[str, Any]) -> Iterator[Diagnostic]:
    listed = [
        rule for part in (run["tool"]["driver"], *run["tool"].get("extensions", ())) for rule in part.get("rules") or ()
    ]
    rules = {rule["id"]: rule for rule in listed}
    for result in run.get("results") or ():
        place = (result.get("locations") or [{}])[0].get("physicalLocation") or {}
        start = (place.get("region") or {}).get("startLine")
        silenced = any(each.get("status", "accepted") == "accepted" for each in result.get("suppressions") or ())
        if not start or silenced or result.get("kind", "fail") != "fail" or result.get("baselineState") == "absent":
            continue
        name = result.get("ruleId") or result.get("rule", {}).get("id")
        rule = rules.get(name) or (listed[result["ruleIndex"]] if result.get("ruleIndex", -1) >= 0 and listed else {})
        severity, category = _rating(result, rule)
        fixes = [each.get("description", {}).get("text") for each in result.get("fixes") or ()]
        yield Diagnostic(
            path=_path(place["artifactLocation"], run),
            start=start,
            end=place["region"].get("endLine") or start,
            rule=name or rule.get("id", ""),
            message=_message(result["message"], rule),
            advice=next(filter(None, [*fixes, rule.get("helpUri") and f"See {rule['helpUri']}"]), ""),
            severity=severity,
            category=category,
        )


def _rating(result: dict[str, Any], rule: dict[str, Any]) -> tuple[Severity, Category]:
    """A security score decides where there is one. Else an error is a bug of medium severity, and the rest is minor."""
    properties = (rule.get("properties") or {}) | (result.get("properties") or {})
    if re.fullmatch(r"\d+(\.\d+)?", score := str(properties.get("security-severity", ""))):
        return next(severity for least, severity in _BY_SCORE if float(score) >= least), "security"
    is_error = (result.get("level") or rule.get("defaultConfiguration", {}).get("level")) == "error"
    if "security" in properties.get("tags", ()):
        return "medium" if is_error else "low", "security"
    return ("medium", "bug") if is_error else ("low", "maintainability")


def _message(message: dict[str, Any], rule: dict[str, Any]) -> str:
    text: str = message.get("text") or rule.get("messageStrings", {}).get(message.get("id"), {}).get("text", "")
    for number, argument in enumerate(message.get("arguments") or ()):
        text = text.replace(f"{{{number}}}", argument)
    return text


def _path(location: dict[str, Any], run: dict[str, Any]) -> str:
    if "uri" not in location:
        location = run["artifacts"][location["index"]]["location"]
    base = run.get("originalUriBaseIds", {}).get(location.get("uriBaseId"), {}).get("uri", "")
    uri = urljoin(base, location["uri"].replace("\\", "/"))
    return unquote(urlsplit(uri).path if uri.startswith("file:") else uri)
