"""Making and writing a report, for `report`, `ci` and `merge`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import click

from clawsweep.output.report import Format


def report_options(command: Callable[..., Any]) -> Callable[..., Any]:
    file = click.Path(dir_okay=False, writable=True, readable=False, path_type=Path)
    click.option(
        "--format",
        "form",
        type=click.Choice(get_args(Format)),
        help="[default: by the name of --output, else markdown]",
    )(command)
    return click.option("-o", "--output", type=file, help="Write the report to this file.")(command)


from clawsweep.findings.reports import _for_format as for_format  # noqa
from clawsweep.findings.reports import _render as render  # noqa
from clawsweep.findings.reports import site_of, write_report  # noqa

__all__ = ["for_format", "render", "report_options", "site_of", "write_report"]
