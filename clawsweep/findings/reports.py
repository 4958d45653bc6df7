"""Making a report of the stored findings, or of one review, and writing it to a file."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from clawsweep.findings.coverage import feature_coverage, scope_at_hand
from clawsweep.findings.locate import Locator
from clawsweep.findings.query import Filters, features_of, list_findings
from clawsweep.output.gitlab import gitlab_report
from clawsweep.output.html import html_report
from clawsweep.output.markdown import markdown_report
from clawsweep.output.report import Format, Report, Site, format_of
from clawsweep.output.sarif import sarif_report
from clawsweep.output.scope import Scope
from clawsweep.output.summaries import json_report
from clawsweep.repo.snapshots import Revision
from clawsweep.source.index import Index
from clawsweep.state.enums import UNRESOLVED, Severity
from clawsweep.state.features import Feature, Project
from clawsweep.state.files import write_atomically
from clawsweep.state.findings import Finding, report_order
from clawsweep.state.patches import PatchAttempt
from clawsweep.state.runs import Run
from clawsweep.workspace import Workspace

_FORMATS: dict[Format, Callable[[Report], str]] = {
    "markdown": markdown_report,
    "json": json_report,
    "sarif": sarif_report,
    "gitlab": gitlab_report,
    "html": html_report,
}


class ReportResult(NamedTuple):
    content: Report  # what it was made from
    text: str  # the report itself

    @property
    def findings(self) -> Sequence[Finding]:
        return self.content.findings


def report(
    workspace: Workspace, filters: Filters | None = None, *, form: Format | None = None, output: Path | None = None
) -> ReportResult:
    """Returns a report of the stored findings, and writes it to `output`, whose name gives the default format."""
    filters, form, locator = filters or Filters(), form or format_of(output), Locator(workspace)
    listing, features = list_findings(workspace, filters, locator), workspace.store.all(Feature)
    everything = list_findings(workspace, None, locator).findings if filters.as_flags() else listing.findings
    listed = {finding.id for finding in listing.findings}
    hidden = _for_format([finding for finding in everything if finding.id not in listed], form)
    scope = scope_at_hand(workspace, locator.index, features)
    content = Report(
        listing.findings if filters.status else _for_format(listing.findings, form),
        site_of(workspace, workspace.git.commit("HEAD") if workspace.git else None),
        scope._replace(filters=filters.as_flags(), filtered_out=len(hidden), elsewhere=listing.elsewhere),
        features=features,
        hidden=hidden,
    )
    return _finish(workspace, content, form, output, lambda: locator.index)


def report_run(
    workspace: Workspace,
    run: Run,
    findings: Sequence[Finding],
    *,
    form: Format | None = None,
    output: Path | None = None,
    min_severity: Severity | None = None,
    with_earlier: bool = True,
) -> ReportResult:
    """Returns the report of one review, and writes it to `output`. `findings` are those of the review's result.

    The report of a change holds only these. With `with_earlier`, that of an audit also holds the other stored
    findings, because an audit goes on from earlier ones.
    """
    form, scope, features = form or format_of(output), Scope(run, only_run=True), []
    if with_earlier and not run.base_sha:
        locator, features = Locator(workspace), workspace.store.all(Feature)
        listing = list_findings(workspace, None, locator)
        findings = list({finding.id: finding for finding in (*listing.findings, *findings)}.values())
        scope = Scope(run, features=feature_coverage(features, run, locator.index), elsewhere=listing.elsewhere)
    findings = _for_format(sorted(findings, key=report_order), form)
    hidden = [finding for finding in findings if not finding.reaches(min_severity or "low")]
    content = Report(
        [finding for finding in findings if finding.reaches(min_severity or "low")],
        site_of(workspace, run.head_sha),
        scope._replace(filters=Filters(min_severity=min_severity).as_flags(), filtered_out=len(hidden)),
        features=features or list(features_of(workspace, findings).values()),
        hidden=hidden,
    )
    return _finish(workspace, content, form, output, lambda: _reviewed_files(workspace, run))


def site_of(workspace: Workspace, commit: str | None) -> Site:
    """Returns how other tools name our files. There are links only in CI: elsewhere the commit may be on no server."""
    get = os.environ.get
    if get("GITHUB_ACTIONS") and get("GITHUB_REPOSITORY"):
        blobs = f"{get('GITHUB_SERVER_URL') or 'https://github.com'}/{get('GITHUB_REPOSITORY')}/blob"
    else:
        blobs = f"{get('CI_PROJECT_URL')}/-/blob" if get("CI_PROJECT_URL") else ""
    prefix = workspace.git.prefix if workspace.git else ""
    return Site(prefix, f"{blobs}/{commit}" if commit and blobs.startswith(("https://", "http://")) else None)


def _for_format(findings: Sequence[Finding], form: Format) -> Sequence[Finding]:
    """Returns only the open ones for GitHub and GitLab, which show every entry as a live alert."""
    return [each for each in findings if each.status in UNRESOLVED] if form in ("sarif", "gitlab") else findings


def _reviewed_files(workspace: Workspace, run: Run) -> Index:
    git, commit = workspace.git, run.head_sha
    is_other_commit = git and commit and commit != git.commit("HEAD")
    return Index(workspace, Revision(git, commit) if git and commit and is_other_commit else workspace.files())


def _finish(
    workspace: Workspace, content: Report, form: Format, output: Path | None, files: Callable[[], Index]
) -> ReportResult:
    """Renders the report and writes it. Only the page shows source and patches, so only for it are they read."""
    content = content._replace(output=output)
    if form == "html":
        store, index = workspace.store, files()
        project, listed = store.get(Project, "project"), {finding.id for finding in content.findings}
        content = content._replace(
            project=project.name if project else workspace.root.name,
            patches=[patch for patch in store.all(PatchAttempt) if listed.intersection(patch.finding_ids)],
            source=lambda path: file.lines if (file := index.file(path)) else (),
        )
    text = _FORMATS[form](content)
    if output and workspace.relative(output.parent.resolve() / output.name):
        write_atomically(output, text)  # which replaces a checked-in link, and does not follow it
    elif output:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_bytes(text.encode())  # it may be a device or a pipe
    return ReportResult(content, text)
