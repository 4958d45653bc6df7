import click

from clawsweep.cli.parsing import Command
from clawsweep.cli.session import Session
from clawsweep.cli.suggestions import fix_command
from clawsweep.findings.query import find_finding
from clawsweep.output.markdown import markdown_finding
from clawsweep.output.summaries import finding_summary
from clawsweep.state.enums import UNRESOLVED
from clawsweep.state.features import Feature, Project
from clawsweep.state.patches import PatchAttempt
from clawsweep.workspace import Workspace


@click.command("show", cls=Command)
@click.option("--finding", "finding_id", metavar="ID", required=True, help="Any unique start of the id will do.")
def command(finding_id: str) -> None:
    """Show one finding in full, with its history and patch attempts."""
    session = Session()
    store = session.workspace.store
    finding = find_finding(session.workspace, finding_id)
    feature = store.get(Feature, finding.feature_id)
    patches = [patch for name in finding.linked_patch_attempt_ids if (patch := store.get(PatchAttempt, name))]
    validation = _validation(session.workspace, feature)
    markdown = markdown_finding(finding, feature, patches, validation)
    result = {
        "finding": finding_summary(finding, feature)
        | finding.model_dump(include={"reasoning", "history", "preexisting"}),
        "feature": feature and feature.as_json(),
        "validation": validation,
        "patchAttempts": [patch.as_json() for patch in patches],
        "next": fix_command(session.workspace, finding.id) if finding.status in UNRESOLVED else "clawsweep next",
    }
    session.emit(result, f"markdown: {markdown}" if session.plain else markdown)


def _validation(workspace: Workspace, feature: Feature | None) -> list[str]:
    """From the stored map, since detecting afresh is slow. `fix --dry-run` lists exactly what would run."""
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
