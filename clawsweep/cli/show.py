"""`clawsweep show`."""

from typing import Any

import click

from clawsweep.api import results
from clawsweep.cli.parsing import Command
from clawsweep.cli.reporting import id_arguments
from clawsweep.cli.session import Session
from clawsweep.output.markdown import markdown_finding
from clawsweep.output.summaries import finding_summary
from clawsweep.state.findings import Finding


@click.command("show", cls=Command)
@id_arguments
def command(ids: tuple[str, ...], flagged_ids: tuple[str, ...]) -> None:
    """Show findings in full, with their history and patch attempts.

    Any unique start of an ID will do.
    """
    if not (ids or flagged_ids):
        raise click.UsageError("Give the id of a finding. `clawsweep list` shows them.")
    session = Session()
    found = (results.finding(session.workspace, name) for name in (*ids, *flagged_ids))
    shown = list({each.finding.id: each for each in found}.values())
    if session.json:
        objects = [_as_json(session, each) for each in shown]
        session.emit(objects[0] if len(ids + flagged_ids) == 1 else {"items": objects})
    elif session.on_terminal:
        from clawsweep.output.terminal import make_console, print_details

        for finding, _, patches, _ in shown:
            print_details(
                make_console(session.color), session.workspace.root, finding, patches, _next(session, finding)
            )
    else:
        session.emit({}, "\n".join("markdown: " * session.plain + markdown_finding(*each) for each in shown))


def _as_json(session: Session, details: results.FindingDetails) -> dict[str, Any]:
    finding, feature, patches, validation = details
    return {
        "finding": finding_summary(finding, feature) | finding.model_dump(include={"history"}),
        "feature": feature and feature.as_json(),
        "validation": validation,
        "patchAttempts": [patch.as_json() for patch in patches],
        "next": _next(session, finding),
    }


def _next(session: Session, finding: Finding) -> str:
    return results.next_commands(session.workspace, [finding]).get(finding.id, "clawsweep next")
