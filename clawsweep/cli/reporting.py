"""The options that several commands share to choose findings, and to write a report."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import click

from clawsweep.output.report import Format
from clawsweep.state.enums import SEVERITIES, Category, FindingStatus, Triage

Decorated = Callable[..., Any]


def report_options(command: Decorated) -> Decorated:
    """Adds `--output` and `--format`."""
    file = click.Path(dir_okay=False, writable=True, readable=False, path_type=Path)
    default = "[default: by the name of --output, else markdown]"
    click.option("--format", "form", type=click.Choice(get_args(Format)), help=default)(command)
    return click.option("-o", "--output", type=file, help="Write the report to this file.")(command)


def filter_options(command: Decorated) -> Decorated:
    """Adds an option for each field of `Filters`."""
    options = [
        click.option("--status", type=click.Choice(get_args(FindingStatus)), help="Only findings with this status."),
        click.option("--severity", type=click.Choice(SEVERITIES), help="Only this severity."),
        click.option("--min-severity", type=click.Choice(SEVERITIES), help="Only this severity and those above it."),
        click.option("--category", type=click.Choice(get_args(Category)), metavar="NAME", help="Only this category."),
        click.option("--triage", type=click.Choice(get_args(Triage)), metavar="CLASS", help="Only this triage class."),
        click.option("--feature", metavar="ID", help="Only this feature's findings."),
        click.option("--project", metavar="NAME_OR_ROOT", help="Only this package's findings."),
    ]
    for option in reversed(options):
        option(command)
    return command


def id_arguments(command: Decorated) -> Decorated:
    """Adds the ids of findings: `ids` as arguments, and `flagged_ids` from each `--finding`."""
    click.option("--finding", "flagged_ids", metavar="ID", multiple=True, help="The same as an ID argument.")(command)
    return click.argument("ids", nargs=-1, metavar="[ID]...")(command)
