import click

from clawsweep.api import results
from clawsweep.api.worktree import fix_command
from clawsweep.cli.parsing import Command
from clawsweep.cli.session import Session
from clawsweep.output.markdown import markdown_finding
from clawsweep.output.summaries import finding_summary
from clawsweep.state.enums import UNRESOLVED


@click.command("show", cls=Command)
@click.option("--finding", "finding_id", metavar="ID", required=True, help="Any unique start of the id will do.")
def command(finding_id: str) -> None:
    """Show one finding in full, with its history and patch attempts."""
    session = Session()
    finding, feature, patches, validation = results.finding(session.workspace, finding_id)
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
