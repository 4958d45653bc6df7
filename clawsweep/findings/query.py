"""The stored findings that a command lists."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.output.summaries import finding_summary
from clawsweep.repo.git import Git
from clawsweep.repo.snapshots import MAX_FILE_BYTES
from clawsweep.secrets import MASK
from clawsweep.state.dismissals import apply_dismissals, stored_dismissals
from clawsweep.state.enums import UNRESOLVED
from clawsweep.state.features import Feature
from clawsweep.state.findings import Finding, report_order
from clawsweep.text import compact, decode
from clawsweep.workspace import Workspace

CODE_IS_GONE = "The cited code is gone."


class Filters(NamedTuple):
    status: str | None = None
    severity: str | None = None
    category: str | None = None
    triage: str | None = None
    feature: str | None = None
    project: str | None = None


class Listing(NamedTuple):
    findings: list[Finding]  # most severe first
    elsewhere: int  # unresolved ones left out because their code is not in this work tree


def list_findings(workspace: Workspace, filters: Filters | None = None) -> Listing:
    matching = filter_findings(workspace, filters or Filters())
    unresolved = [each for each in matching if each.status in UNRESOLVED and each.last_seen]
    absent = absent_ids(workspace, unresolved) | caused_elsewhere(workspace.git, unresolved)
    return Listing([each for each in matching if each.id not in absent], len(absent))


def filter_findings(workspace: Workspace, filters: Filters) -> list[Finding]:
    """Most severe first, with those whose code is not here."""
    store = workspace.store
    findings = store.all(Finding)
    bring_up_to_date(workspace, findings)
    if filters.feature or filters.project:
        features = [store.find(Feature, filters.feature, Exit.USAGE)] if filters.feature else store.all(Feature)
        findings = _of_features(findings, in_project(features, filters.project))
    matching = [
        finding
        for finding in findings
        if filters.status in (None, finding.status)
        and filters.severity in (None, finding.severity)
        and filters.category in (None, finding.category)
        and filters.triage in (None, finding.triage_class)
    ]
    return sorted(matching, key=report_order)


def find_finding(workspace: Workspace, finding_id: str) -> Finding:
    finding = workspace.store.find(Finding, finding_id)
    bring_up_to_date(workspace, [finding])
    return finding


def bring_up_to_date(workspace: Workspace, findings: Sequence[Finding]) -> None:
    """Gives each the status that it has in this work tree, without saving it."""
    closed = [each for each in findings if each.status == "fixed" and _last_reason(each) == CODE_IS_GONE]
    absent = absent_ids(workspace, closed)
    if back := [each for each in closed if each.id not in absent]:  # as on a branch that lacks the fix
        from clawsweep.findings.quotes import locate
        from clawsweep.source.index import Index

        index = Index(workspace, workspace.files())
        for finding in back:
            finding.status = "open" if locate(finding, index) else finding.status
    apply_dismissals(findings, stored_dismissals(workspace.store))


def features_of(workspace: Workspace, findings: Iterable[Finding]) -> dict[str, Feature]:
    found = (workspace.store.get(Feature, name) for name in {finding.feature_id for finding in findings})
    return {feature.id: feature for feature in found if feature}


def summaries(workspace: Workspace, findings: Sequence[Finding]) -> list[dict[str, Any]]:
    """Returns the findings as the JSON items that scripts read."""
    features = features_of(workspace, findings)
    return [finding_summary(finding, features.get(finding.feature_id)) for finding in findings]


def absent_ids(workspace: Workspace, findings: Iterable[Finding]) -> set[str]:
    """Those whose cited code is not on disk, as after a switch of branch. Parses nothing."""
    data = cache(lambda path: _peek(os.path.join(workspace.root, path)))
    content = cache(lambda path: compact(decode(data(path))))

    def holds(path: str, quote: str) -> bool:
        verbatim = quote.encode(errors="replace") in data(path)
        return verbatim or all(piece in content(path) for piece in compact(quote).split(MASK))

    return {
        each.id for each in findings if (place := each.place) and place.quote and not holds(place.path, place.quote)
    }


def caused_elsewhere(git: Git | None, findings: Sequence[Finding]) -> set[str]:
    """Those that another branch causes in shared lines, by its change to a cited file that is here still untouched."""
    caused = [(each, seen) for each in findings if (seen := each.last_seen) and seen.broken_by_change and seen.commit]
    if not git or not caused:
        return set()
    branch = git.branch()
    lacking = cache(lambda commit: git.changed_since_fork("HEAD", commit) - git.changed_since_fork(commit, "HEAD"))
    return {
        finding.id
        for finding, seen in caused
        if seen.branch != branch and any(each.path in lacking(seen.commit) for each in finding.evidence)
    }


def in_project(features: Sequence[Feature], project: str | None) -> list[Feature]:
    """The features of a package, named by its name or its folder."""
    if project is None:
        return list(features)
    folder = project.removeprefix("./").rstrip("/") or "."
    found = [each for each in features if project == each.project_name or folder == (each.project_root or ".")]
    found = found or [each for each in features if any(file.path.startswith(f"{folder}/") for file in each.owned_files)]
    if not found:
        names = sorted({each.project_name for each in features if each.project_name})
        hint = f"Known projects: {', '.join(names[:20])}" if names else "Run `clawsweep map` to list them."
        raise ClawsweepError(f"no such project: {project}", Exit.USAGE, hint)
    return found


def _of_features(findings: list[Finding], features: list[Feature]) -> list[Finding]:
    ids = {feature.id for feature in features}
    former = {owned.path for feature in features if feature.status == "skipped" for owned in feature.owned_files}
    return [each for each in findings if each.feature_id in ids or (each.place and each.place.path in former)]


def _last_reason(finding: Finding) -> str | None:
    return finding.history[-1].reasoning if finding.history else None


def _peek(path: str) -> bytes:
    """Only ever compared and never shown, so it can do without the costly check for links."""
    if not os.path.isfile(path):
        return b""
    with open(path, "rb", buffering=0) as file:
        return file.read(min(os.fstat(file.fileno()).st_size, MAX_FILE_BYTES))
