"""Reading and deciding on stored findings: `findings`, `finding`, `triage`, `dispute` and `status`."""

import shlex
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.findings.coverage import scope_at_hand
from clawsweep.findings.locate import Locator
from clawsweep.findings.query import Filters, Listing, find_finding, list_findings, next_finding, summaries
from clawsweep.findings.status import set_status
from clawsweep.fix.worktree import fix_command
from clawsweep.output.scope import Scope
from clawsweep.secrets import mask
from clawsweep.state.enums import UNRESOLVED, FindingStatus
from clawsweep.state.feature_locks import lock_files
from clawsweep.state.features import Feature, Project
from clawsweep.state.findings import Finding, HistoryEntry
from clawsweep.state.patches import PatchAttempt
from clawsweep.state.runs import Run
from clawsweep.workspace import Workspace

__all__ = [
    "Filters",
    "FindingDetails",
    "Listing",
    "ProjectStatus",
    "dispute",
    "finding",
    "findings",
    "next_commands",
    "next_finding",
    "status",
    "summaries",
    "triage",
    "warnings",
]
_LONGEST_DISPUTE = 4000


class FindingDetails(NamedTuple):
    finding: Finding
    feature: Feature | None
    patches: list[PatchAttempt]
    validation: list[str]  # the commands that would check a fix


class ProjectStatus(NamedTuple):
    name: str
    branch: str | None
    dirty: bool
    findings: list[Finding]  # those of the code at hand, of every status
    scope: Scope  # what has been reviewed
    locked_features: int  # by clawpatch, which leaves its locks behind when it is killed
    lock_files: int
    last_run: Run | None

    @property
    def next_command(self) -> str:
        """The command that helps most now."""
        unresolved = [each for each in self.findings if each.status in UNRESOLVED]
        if any(each.dispute for each in unresolved):
            return "clawsweep triage"
        if self.locked_features:
            return "clawsweep clean-locks"
        if unresolved and not self.scope.changed_since:
            return "clawsweep list"
        is_change_done = self.scope.run and self.scope.run.base_sha and not self.scope.warnings
        return "clawsweep report" if is_change_done else "clawsweep review"


def findings(workspace: Workspace, filters: Filters | None = None) -> Listing:
    """Returns the stored findings of the code at hand, most severe first, each at its present place."""
    return list_findings(workspace, filters)


def finding(workspace: Workspace, finding_id: str) -> FindingDetails:
    """Returns one finding with its feature and patches. Any unique start of its id will do."""
    store, found = workspace.store, find_finding(workspace, finding_id)
    feature = store.get(Feature, found.feature_id)
    patches = [patch for name in found.linked_patch_attempt_ids if (patch := store.get(PatchAttempt, name))]
    return FindingDetails(found, feature, patches, _validation(workspace, feature))


def next_commands(workspace: Workspace, findings: Sequence[Finding]) -> dict[str, str]:
    """Returns, by id, the command that takes each open finding a step further. One that has none is left out."""
    git, locator = workspace.git, Locator(workspace)
    fix = cache(lambda: fix_command(workspace, "ID", locator.index.snapshot))  # it asks git about the whole work tree
    can_switch = cache(lambda branch: git and branch != git.branch() and git.commit(f"refs/heads/{branch}"))
    commands = {}
    for each in (each for each in findings if each.status in UNRESOLVED):
        if each.check and not (each.place and each.place.start_line):
            continue  # such as a credential in the history, which no patch can mend
        branch = each.last_seen and each.last_seen.branch
        if not locator.lacks(each):
            command = "clawsweep revalidate --finding ID" if each.code_changed else fix()
            commands[each.id] = command.replace("ID", each.id)
        elif branch and can_switch(branch):
            commands[each.id] = shlex.join(["git", "switch", branch])
    return commands


def warnings(workspace: Workspace) -> list[str]:
    """Returns the reasons why findings may be missing: no review, an incomplete one, or one of other code."""
    return scope_at_hand(workspace, Locator(workspace).index, ()).warnings


def triage(
    workspace: Workspace, finding_ids: Sequence[str], status: FindingStatus, *, note: str | None = None
) -> list[Finding]:
    """Sets the status of findings, as a person's decision, and returns them. An unknown id changes none."""
    store = workspace.store
    ids = dict.fromkeys(store.find(Finding, name).id for name in finding_ids)
    entry = HistoryEntry(kind="triage", status=status, note=mask(note) if note else None)
    return [set_status(workspace, name, entry) for name in ids]


def dispute(workspace: Workspace, finding_id: str, reason: str) -> Finding:
    """Stores an agent's reason to doubt a finding, for a person to confirm in `triage`, and returns the finding.

    The status stays as it is, so a dispute lifts no gate.
    """
    if not 0 < len(reason.strip()) <= _LONGEST_DISPUTE:
        raise ClawsweepError(f"a dispute needs a reason of at most {_LONGEST_DISPUTE:,} characters", Exit.USAGE)
    found = find_finding(workspace, finding_id)
    if found.status not in UNRESOLVED:
        raise ClawsweepError(f"{found.id} is {found.status}, so there is nothing to dispute", Exit.USAGE)
    with workspace.store.editing(Finding, found.id) as stored:
        stored.history.append(HistoryEntry(kind="dispute", note=mask(reason.strip())))
    return find_finding(workspace, found.id)


def status(workspace: Workspace) -> ProjectStatus:
    """Returns the state of the project's review: its findings, and what has been reviewed."""
    store, git = workspace.store, workspace.git
    project, features, locks = store.get(Project, "project"), store.all(Feature), lock_files(store)
    locator = Locator(workspace)
    listing = list_findings(workspace, None, locator)
    return ProjectStatus(
        name=project.name if project else workspace.root.name,
        branch=git.branch() if git else None,
        dirty=bool(git and any(not path.startswith(f"{workspace.state_folder}/") for path in git.dirty_paths())),
        findings=listing.findings,
        scope=scope_at_hand(workspace, locator.index, features)._replace(elsewhere=listing.elsewhere),
        locked_features=len({feature.id for feature in features if feature.lock} | {path.stem for path in locks}),
        lock_files=len(locks),
        last_run=next(store.runs(), None),
    )


def _validation(workspace: Workspace, feature: Feature | None) -> list[str]:
    """Returns the validation commands of the stored map, since detecting them afresh is slow."""
    project = workspace.store.get(Project, "project")
    detected = project.detected.commands.as_json() if project else {}
    own = feature.commands.as_json() if feature and feature.commands else {}
    commands = []
    for kind in ("format", "typecheck", "lint", "test"):
        configured = workspace.config.commands.as_json()[kind]
        if configured not in (None, detected.get(kind)):
            commands.append(configured)
            continue
        commands += [test.command for test in feature.tests] if feature and kind == "test" else []
        commands.append(own.get(kind) if own.get("test") else own.get(kind) or detected.get(kind))
    return list(dict.fromkeys(filter(None, commands)))
