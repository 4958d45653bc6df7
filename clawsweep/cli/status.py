import click

from clawsweep.cli.parsing import Command
from clawsweep.cli.session import Session
from clawsweep.findings.query import list_findings
from clawsweep.state.feature_locks import lock_files
from clawsweep.state.features import Feature, Project


@click.command("status", cls=Command)
def command() -> None:
    """Summarise the project's review state."""
    session = Session()
    workspace = session.workspace
    store, git = workspace.store, workspace.git
    project, features = store.get(Project, "project"), store.all(Feature)
    findings, elsewhere = list_findings(workspace)
    locks = lock_files(store)
    dirty = git and any(not path.startswith(f"{workspace.state_folder}/") for path in git.dirty_paths())
    session.emit(
        {
            "project": project.name if project else workspace.root.name,
            "branch": git and git.branch(),
            "dirty": bool(dirty),
            "features": sum(feature.status != "skipped" for feature in features),
            "findings": len(findings) + elsewhere,
            "openFindings": sum(finding.status == "open" for finding in findings),
            "elsewhere": elsewhere,
            "activeLocks": len({feature.id for feature in features if feature.lock} | {path.stem for path in locks}),
            "lockFiles": len(locks),
            "lastRun": next((run.id for run in store.runs()), None),
        }
    )
