"""`clawsweep merge`."""

from pathlib import Path

import click

from clawsweep.ci.job import merge_job
from clawsweep.cli.ci import print_job, require_output
from clawsweep.cli.parsing import Command
from clawsweep.cli.reporting import report_options
from clawsweep.cli.session import Session
from clawsweep.output.report import Format
from clawsweep.state.enums import SEVERITIES, Severity


@click.command("merge", cls=Command)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--project", metavar="NAME_OR_ROOT", help="The package that the shards were limited to.")
@click.option("--fail-on", type=click.Choice(SEVERITIES), help="Exit 9 for an open finding at or above this.")
@report_options
def command(
    folders: tuple[Path, ...], project: str | None, fail_on: Severity | None, output: Path | None, form: Format | None
) -> None:
    """Merge the shards of a whole-repository review, and fail if one is missing.

    FOLDERS are the shards' state folders, or folders that hold them.
    """
    require_output(output, form)
    session = Session()
    job = merge_job(session.workspace, folders, project=project, fail_on=fail_on, output=output, form=form)
    print_job(session, job, {"shards": job.review.jobs}, output)
    if job.error:
        raise job.error
