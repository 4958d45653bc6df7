"""Listing the stored findings, as they stand in this work tree."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.findings.locate import Locator
from clawsweep.findings.status import reopened
from clawsweep.output.summaries import finding_summary
from clawsweep.state.dismissals import apply_dismissals, stored_dismissals
from clawsweep.state.enums import UNRESOLVED, Severity
from clawsweep.state.features import Feature
from clawsweep.state.findings import Finding, report_order, work_order
from clawsweep.workspace import Workspace


class Filters(NamedTuple):
    """Which findings to list. Each field but `min_severity` matches exactly."""

    status: str | None = None
    severity: str | None = None
    category: str | None = None
    triage: str | None = None
    feature: str | None = None
    project: str | None = None
    min_severity: Severity | None = None

    def as_flags(self) -> str:
        """Returns the filters as a user types them, and an empty string for none."""
        return " ".join(f"--{name.replace('_', '-')} {value}" for name, value in self._asdict().items() if value)


class Listing(NamedTuple):
    findings: list[Finding]  # most severe first
    elsewhere: int  # unresolved ones left out because their code is not in this work tree


def list_findings(workspace: Workspace, filters: Filters | None = None, locator: Locator | None = None) -> Listing:
    """Returns the findings of the code at hand that match the filters, each at its present place."""
    locator = locator or Locator(workspace)
    matching = filter_findings(workspace, filters or Filters(), locator)
    locator.prepare(matching)
    here = [_placed(each, locator) for each in matching if not locator.lacks(each)]
    return Listing(here, len(matching) - len(here))


def next_finding(workspace: Workspace, filters: Filters) -> Finding | None:
    """Returns the finding of the code at hand to work on first, without placing all the others."""
    locator = Locator(workspace)
    in_order = sorted(filter_findings(workspace, filters, locator), key=work_order)
    if in_order and locator.lacks(in_order[0]):
        locator.prepare(in_order)
    return next((_placed(each, locator) for each in in_order if not locator.lacks(each)), None)


def filter_findings(workspace: Workspace, filters: Filters, locator: Locator | None = None) -> list[Finding]:
    """Returns the findings that match the filters, most severe first, wherever their code is."""
    store = workspace.store
    findings = _with_present_status(store.all(Finding), locator or Locator(workspace))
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
        and finding.reaches(filters.min_severity or "low")
    ]
    return sorted(matching, key=report_order)


def find_finding(workspace: Workspace, finding_id: str) -> Finding:
    """Returns one finding with the status and place that it has in this work tree."""
    stored, locator = workspace.store.find(Finding, finding_id), Locator(workspace)
    [finding] = _with_present_status([stored], locator)
    finding.code_elsewhere = locator.lacks(finding)
    return _placed(finding, locator)


def features_of(workspace: Workspace, findings: Iterable[Finding]) -> dict[str, Feature]:
    """Returns the features of these findings, by id."""
    found = (workspace.store.get(Feature, name) for name in {finding.feature_id for finding in findings})
    return {feature.id: feature for feature in found if feature}


def summaries(workspace: Workspace, findings: Sequence[Finding]) -> list[dict[str, Any]]:
    """Returns the findings as the JSON items that scripts read."""
    features = features_of(workspace, findings)
    return [finding_summary(finding, features.get(finding.feature_id)) for finding in findings]


def in_project(features: Sequence[Feature], project: str | None) -> list[Feature]:
    """Returns the features of a package, named by its name or its folder."""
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


def _with_present_status(stored: Sequence[Finding], locator: Locator) -> list[Finding]:
    findings = [reopened(each, locator) for each in stored]
    apply_dismissals(findings, stored_dismissals(locator.store))
    return findings


def _placed(finding: Finding, locator: Locator) -> Finding:
    """Moves a finding that was just loaded to its present place, and returns it."""
    is_edited = finding.status in UNRESOLVED and bool(finding.last_seen) and locator.presence(finding) == "edited"
    finding.evidence, finding.code_changed = locator.evidence(finding), is_edited
    return finding
