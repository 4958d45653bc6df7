"""The Markdown of `report` and `show`. Scripts search for its headings and `key: value` lines."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap

from clawsweep.output.escape import code_block, code_span, line, markdown_line, markdown_prose
from clawsweep.output.plain import notable_files
from clawsweep.output.report import Report
from clawsweep.state.features import Feature
from clawsweep.state.findings import Evidence, Finding, HistoryEntry
from clawsweep.state.patches import CommandResult, PatchAttempt

_MOST_PATHS = 50


def markdown_report(report: Report) -> str:
    scope = report.scope
    blocks = ["# clawsweep report", f"findings: {len(report.findings)}"]
    blocks += [f"**Warning:** {markdown_prose(line(warning))}" for warning in scope.warnings]
    blocks.append(markdown_prose(line(" ".join(scope.sentences))))
    if groups := scope.run and notable_files(scope.run):
        blocks.append(_listed("files not read in full", starmap(_file_group, groups.items())))
    for finding, feature in report.with_features():
        blocks.append(f"## {finding.severity}: {markdown_prose(line(finding.title))}")
        blocks.append(f"{_facts(finding, feature)}\nnext: {_next('show', finding)}")
        blocks.append(_listed("evidence", map(_label, finding.evidence)))
        blocks += [markdown_prose(finding.reasoning), *_advice(finding)]
    return _document(blocks)


def markdown_finding(
    finding: Finding, feature: Feature | None, patches: Sequence[PatchAttempt], validation_commands: Sequence[str]
) -> str:
    """Returns one finding in full, with its patches and history."""
    blocks = [f"# {markdown_prose(line(finding.title))}", f"severity: {finding.severity}\n{_facts(finding, feature)}"]
    blocks += ["code: not in this work tree"] * finding.code_elsewhere
    blocks.append(_listed("evidence", map(_quoted, finding.evidence)))
    blocks += [f"reasoning:\n{markdown_prose(finding.reasoning)}", *_advice(finding)]
    if feature:
        blocks.append(_listed("owned files", (code_span(file.path) for file in feature.owned_files)))
        blocks.append(_listed("context files", (code_span(file.path) for file in feature.context_files)))
    blocks.append(_listed("validation", map(code_span, validation_commands)))
    blocks.append(_listed("patch attempts", map(_attempt, patches)))
    blocks.append(_listed("history", map(_event, finding.history)))
    return _document([*blocks, f"next: {_next('triage', finding)} --status STATUS"])


def advice(finding: Finding) -> dict[str, str]:
    """Returns the optional prose of a finding, by its label."""
    parts = {
        "recommendation": finding.recommendation,
        "test analysis": finding.why_tests_do_not_already_cover_this,
        "suggested regression test": finding.suggested_regression_test,
        "minimum fix scope": finding.minimum_fix_scope,
        "repro": finding.reproduction,
    }
    return {label: text for label, text in parts.items() if text}


def command_ending(result: CommandResult) -> str:
    when = {"before": " before the patch", "tests-only": " with only the new tests", "after": ""}[result.stage]
    return ("did not finish" if result.timed_out or result.exit_code is None else f"exit {result.exit_code}") + when


def command_output(result: CommandResult) -> str:
    return "\n".join(filter(None, [result.stdout.rstrip(), result.stderr.rstrip()]))


def _document(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def _listed(label: str, items: Iterable[str]) -> str:
    lines = [item.replace("\n", "\n  ") for item in items]
    return "\n- ".join([f"{label}:", *(lines or ["none"])])


def _file_group(why: str, paths: Sequence[str]) -> str:
    more = f" and {len(paths) - _MOST_PATHS:,} more" if len(paths) > _MOST_PATHS else ""
    return f"{markdown_line(why)}: {', '.join(map(code_span, paths[:_MOST_PATHS]))}{more}"


def _next(command: str, finding: Finding) -> str:
    return f"clawsweep {command} --finding {finding.id}"


def _facts(finding: Finding, feature: Feature | None) -> str:
    feature_label = f"{feature.title} ({finding.feature_id})" if feature else finding.feature_id
    extras = {
        "found by": finding.linter or (finding.check and "built-in check"),
        "code": "edited since the review" if finding.code_changed else None,
        "disputed": finding.dispute,
    }
    return (
        f"id: {finding.id}\ncategory: {finding.category}\nconfidence: {finding.confidence}\n"
        f"triage: {finding.triage_class}\nstatus: {finding.status}\nfeature: {markdown_line(feature_label)}"
    ) + "".join(f"\n{key}: {markdown_line(text)}" for key, text in extras.items() if text)


def _advice(finding: Finding) -> Iterator[str]:
    return (f"{label}:\n{markdown_prose(text)}" for label, text in advice(finding).items())


def _label(evidence: Evidence) -> str:
    end = f"-{evidence.end_line}" if evidence.start_line and (evidence.end_line or 0) > evidence.start_line else ""
    return code_span(evidence.location + end) + (f" ({code_span(evidence.symbol)})" if evidence.symbol else "")


def _quoted(evidence: Evidence) -> str:
    return f"{_label(evidence)}\n{code_block(evidence.quote)}" if evidence.quote else _label(evidence)


def _event(entry: HistoryEntry) -> str:
    event = markdown_line(f"{entry.created_at}: {entry.kind} {entry.status or ''}")
    return "\n".join([event, *(markdown_line(text) for text in (entry.note, entry.reasoning) if text)])


def _attempt(patch: PatchAttempt) -> str:
    parts: list[str | None] = [f"{patch.id}: {patch.status}" + (f" (proof: {patch.proof})" if patch.proof else "")]
    parts += [markdown_line(patch.plan), patch.failure and f"failure: {markdown_line(patch.failure)}"]
    parts.append(patch.git.pr_url and f"pull request: {code_span(patch.git.pr_url)}")
    parts += [patch.diff and code_block(patch.diff, "diff"), *map(_command, patch.commands_run)]
    return "\n".join(filter(None, parts))


def _command(result: CommandResult) -> str:
    output = command_output(result)
    return f"{code_span(result.command)}: {command_ending(result)}" + (f"\n{code_block(output)}" if output else "")
