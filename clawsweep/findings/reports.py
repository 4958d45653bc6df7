"""Making a report of the stored findings, or of one review, and writing it to a file."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from clawsweep.findings.query import Filters, features_of, list_findings, summaries
from clawsweep.output.gitlab import gitlab_report
from clawsweep.output.html import html_report
from clawsweep.output.markdown import markdown_report
from clawsweep.output.report import Format, Report, Site, format_of
from clawsweep.output.sarif import sarif_report
from clawsweep.source.index import Index
from clawsweep.state.enums import UNRESOLVED
from clawsweep.state.features import Feature, Project
from clawsweep.state.files import write_atomically
from clawsweep.state.findings import Finding, report_order
from clawsweep.state.patches import PatchAttempt
from clawsweep.state.runs import Run
from clawsweep.text import json_text
from clawsweep.workspace import Workspace


class ReportResult(NamedTuple):
    findings: Sequence[Finding]  # those in the report, most severe first
    text: str  # the report itself
    elsewhere: int = 0  # how many were left out because their code is not in this work tree


def report(
    workspace: Workspace, filters: Filters | None = None, *, form: Format | None = None, output: Path | None = None
) -> ReportResult:
    """Returns a report of the stored findings, and writes it to `output`, whose name gives the default format."""
    filters, form = filters or Filters(), form or format_of(output)
    listing = list_findings(workspace, filters)
    findings = listing.findings if filters.status else _for_format(listing.findings, form)
    text = _render(workspace, findings, form, output)
    if output:
        write_report(workspace, output, text)
    return ReportResult(findings, text, listing.elsewhere)


def report_run(
    workspace: Workspace,
    run: Run,
    findings: Sequence[Finding],
    *,
    form: Format | None = None,
    output: Path | None = None,
) -> ReportResult:
    """Returns the report of one review, and writes it to `output`. `findings` are those of its result.

    The report of a change holds only these. That of an audit also holds the other stored findings, because an audit
    goes on from earlier ones.
    """
    form = form or format_of(output)
    stored = () if run.base_sha else list_findings(workspace).findings
    by_id = {finding.id: finding for finding in (*stored, *findings)}
    findings = _for_format(sorted(by_id.values(), key=report_order), form)
    text = _render(workspace, findings, form, output, run)
    if output:
        write_report(workspace, output, text)
    return ReportResult(findings, text)


def site_of(workspace: Workspace, commit: str | None) -> Site:
    """Only in CI are there links: elsewhere the commit may be on no server."""
    get = os.environ.get
    if get("GITHUB_ACTIONS") and get("GITHUB_REPOSITORY"):
        blobs = f"{get('GITHUB_SERVER_URL') or 'https://github.com'}/{get('GITHUB_REPOSITORY')}/blob"
    else:
        blobs = f"{get('CI_PROJECT_URL')}/-/blob" if get("CI_PROJECT_URL") else ""
    prefix = workspace.git.prefix if workspace.git else ""
    return Site(prefix, f"{blobs}/{commit}" if commit and blobs.startswith(("https://", "http://")) else None)


def _for_format(findings: Sequence[Finding], form: Format) -> Sequence[Finding]:
    """GitHub and GitLab show every entry as a live alert, and close one when it is no longer listed."""
    return (
        [finding for finding in findings if finding.status in UNRESOLVED] if form in ("sarif", "gitlab") else findings
    )


def report_json(workspace: Workspace, findings: Sequence[Finding], output: Path | None) -> dict[str, Any]:
    items = summaries(workspace, findings)
    where = output and str(output.absolute())
    return {"findings": len(items), "total": len(items), "output": where, "items": items, "results": items}


def _render(
    workspace: Workspace, findings: Sequence[Finding], form: Format, output: Path | None, run: Run | None = None
) -> str:
    """`run` is the review to account for, if not the latest."""
    if form == "json":
        return json_text(report_json(workspace, findings, output))
    if form == "markdown":
        return markdown_report(findings, features_of(workspace, findings))
    run = run or next((each for each in workspace.store.runs() if each.files), None)
    commit = run.head_sha if run else None
    report = Report(findings, site_of(workspace, commit), run)
    if form == "gitlab":
        return gitlab_report(report)
    if form == "sarif":
        return sarif_report(report)
    return _html(workspace, report)


def write_report(workspace: Workspace, output: Path, content: str) -> None:
    if workspace.relative(output.parent.resolve() / output.name):
        write_atomically(output, content)  # which replaces a checked-in link, and does not follow it
    else:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_bytes(content.encode())  # it may be a device or a pipe


def _html(workspace: Workspace, report: Report) -> str:
    store, index = workspace.store, Index(workspace, workspace.files())
    project, listed = store.get(Project, "project"), {finding.id for finding in report.findings}
    whole = report._replace(
        project=project.name if project else workspace.root.name,
        features=store.all(Feature),
        patches=[patch for patch in store.all(PatchAttempt) if listed.intersection(patch.finding_ids)],
        source=lambda path: file.lines if (file := index.file(path)) else (),
    )
    return html_report(whole)
