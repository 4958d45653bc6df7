from typing import Any

import click

from clawsweep.api import fixes
from clawsweep.cli import fix_output
from clawsweep.cli.parsing import Command
from clawsweep.cli.provider_options import provider_options
from clawsweep.cli.reporting import filter_options, id_arguments
from clawsweep.cli.session import Session
from clawsweep.providers.settings import ProviderChoice


@click.command("fix", cls=Command)
@id_arguments
@click.option("--all", "everything", is_flag=True, help="Every open finding that the filters leave, in turn.")
@click.option("--commit", is_flag=True, help="Commit each patch that holds to the current branch.")
@click.option("--allow-dirty", is_flag=True, help="Work beside your uncommitted edits, which stay out of the patch.")
@click.option("--dry-run", is_flag=True, help="Print the plan and the commands, and change nothing.")
@click.option("--undo", "undo_ids", metavar="PATCH", multiple=True, help="Take an applied patch back.")
@click.option("--recover", is_flag=True, help="Only clean up after a fix that was killed.")
@filter_options
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="The most severe N.")
@provider_options
def command(
    ids: tuple[str, ...],
    flagged_ids: tuple[str, ...],
    everything: bool,
    commit: bool,
    allow_dirty: bool,
    dry_run: bool,
    undo_ids: tuple[str, ...],
    recover: bool,
    limit: int | None,
    provider: ProviderChoice,
    **filters: Any,
) -> None:
    """Fix findings one at a time, and prove each patch with the project's own checks or undo it.

    Any unique start of an id will do. It commits only with --commit, and never pushes.
    """
    ids, undo_ids = (flagged_ids, undo_ids + ids) if undo_ids else (flagged_ids + ids, ())
    if [bool(ids), everything, bool(undo_ids), recover].count(True) != 1:
        raise click.UsageError("Give the ids of findings, or one of --all, --undo and --recover.")
    if (limit or any(filters.values())) and not everything:
        raise click.UsageError("The filters and --limit need --all.")
    if (recover and dry_run) or (commit and (recover or undo_ids)):
        raise click.UsageError("--recover has no dry run, and neither it nor --undo takes --commit.")
    session = Session()
    workspace, chosen, single = session.workspace, fixes.Filters(**filters), len(ids) == 1
    options: dict[str, Any] = {"provider": provider, "allow_dirty": allow_dirty}
    if recover:
        fix_output.print_recovery(session, fixes.recover(workspace))
    elif undo_ids:
        fix_output.print_undone(session, fixes.undo_all(workspace, undo_ids, dry_run=dry_run), dry_run)
    elif dry_run:
        findings = fixes.select_findings(workspace, ids, filters=chosen)[:limit]
        fix_output.print_plans(session, [fixes.plan_fix(workspace, each.id, **options) for each in findings], single)
    elif single:
        fix_and_print(session, ids[0], commit=commit, **options)
    else:
        with fix_output.steps(session) as progress:
            batch = fixes.fix_all(
                workspace, ids, filters=chosen, limit=limit, commit=commit, progress=progress, **options
            )
        fix_output.print_batch(session, batch)
        if batch.error:
            raise batch.error


def fix_and_print(session: Session, finding_id: str, **options: Any) -> None:
    """Fix one finding, with the options of `api.fixes.fix`, and print its steps and result."""
    with fix_output.steps(session) as progress:
        result = fixes.fix(session.workspace, finding_id, progress=progress, **options)
    fix_output.print_fix(session, result)
    if result.waiting:
        raise result.waiting
