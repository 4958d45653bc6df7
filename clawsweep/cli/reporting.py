"""Making and writing a report, for `report`, `ci` and `merge`."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, get_args

import click

from clawsweep.findings.query import features_of
from clawsweep.output.report import Format, Report, Site
from clawsweep.output.summaries import finding_summary
from clawsweep.state.enums import UNRESOLVED
from clawsweep.state.features import Feature, Project
from clawsweep.state.files import write_atomically
from clawsweep.state.findings import Finding
from clawsweep.state.runs import Run
from clawsweep.text import json_text
from clawsweep.workspace import Workspace


def report_options(command: Callable[..., Any]) -> Callable[..., Any]:
    file = click.Path(dir_okay=False, writable=True, readable=False, path_type=Path)
    click.option(
        "--format",
        "form",
        type=click.Choice(get_args(Format)),
        help="[default: by the name of --output, else markdown]",
    )(command)
    return click.option("-o", "--output", type=file, help="Write the report to this file.")(command)


def site_of(workspace: Workspace, commit: str | None) -> Site:
    """Only in CI are there links: elsewhere the commit may be on no server."""
    get = os.environ.get
    if get("GITHUB_ACTIONS") and get("GITHUB_REPOSITORY"):
        blobs = f"{get('GITHUB_SERVER_URL') or 'https://github.com'}/{get('GITHUB_REPOSITORY')}/blob"
    else:
        blobs = f"{get('CI_PROJECT_URL')}/-/blob" if get("CI_PROJECT_URL") else ""
    prefix = workspace.git.prefix if workspace.git else ""
    return Site(prefix, f"{blobs}/{commit}" if commit and blobs.startswith(("https://", "http://")) else None)


def for_format(findings: Sequence[Finding], form: Format) -> Sequence[Finding]:
    """GitHub and GitLab show every entry as a live alert, and close one when it is no longer listed."""
    return (
        [finding for finding in findings if finding.status in UNRESOLVED] if form in ("sarif", "gitlab") else findings
    )


def report_json(workspace: Workspace, findings: Sequence[Finding], output: Path | None) -> dict[str, Any]:
    features = features_of(workspace, findings)
    items = [finding_summary(finding, features.get(finding.feature_id)) for finding in findings]
    where = output and str(output.absolute())
    return {"findings": len(items), "total": len(items), "output": where, "items": items, "results": items}


def render(
    workspace: Workspace, findings: Sequence[Finding], form: Format, output: Path | None, run: Run | None = None
) -> str:
    """`run` is the review to account for, if not the latest."""
    if form == "json":
        return json_text(report_json(workspace, findings, output))
    if form == "markdown":
        from clawsweep.output.markdown import markdown_report

        return markdown_report(findings, features_of(workspace, findings))
    run = run or next((each for each in workspace.store.runs() if each.files), None)
    commit = run.head_sha if run else None
    report = Report(findings, site_of(workspace, commit), run)
    if form == "gitlab":
        from clawsweep.output.gitlab import gitlab_report

        return gitlab_report(report)
    if form == "sarif":
        from clawsweep.output.sarif import sarif_report

        return sarif_report(report)
    return _html(workspace, report)


def write_report(workspace: Workspace, output: Path, content: str) -> None:
    if workspace.relative(output.parent.resolve() / output.name):
        write_atomically(output, content)  # which replaces a checked-in link, and does not follow it
    else:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_bytes(content.encode())  # it may be a device or a pipe


def _html(workspace: Workspace, report: Report) -> str:
    from clawsweep.output.html import html_report
    from clawsweep.source.index import Index
    from clawsweep.state.patches import PatchAttempt

    store, index = workspace.store, Index(workspace, workspace.files())
    project, listed = store.get(Project, "project"), {finding.id for finding in report.findings}
    whole = report._replace(
        project=project.name if project else workspace.root.name,
        features=store.all(Feature),
        patches=[patch for patch in store.all(PatchAttempt) if listed.intersection(patch.finding_ids)],
        source=lambda path: file.lines if (file := index.file(path)) else (),
    )
    return html_report(whole)
