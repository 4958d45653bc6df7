"""`clawsweep sweep`: review a GitHub backlog, and close the few items that pass every guard."""

import re
from functools import partial
from pathlib import Path

import click

from clawsweep.bot.items import open_items
from clawsweep.bot.sweep.apply import Applier, ApplyOptions
from clawsweep.bot.sweep.publish import publish, readme_of
from clawsweep.bot.sweep.readme import write_status
from clawsweep.bot.sweep.reconcile import reconcile
from clawsweep.bot.sweep.store import Shelf
from clawsweep.bot.target import Bot
from clawsweep.cli import sweep_options as flags
from clawsweep.cli import sweep_reviews
from clawsweep.cli.bot_options import PATH, bot_options, option
from clawsweep.cli.parsing import Group
from clawsweep.cli.session import Session, scalar_lines
from clawsweep.output import escape


@click.group("sweep", cls=Group, commands=[sweep_reviews.run, sweep_reviews.plan, sweep_reviews.review])
def command() -> None:
    """Review a GitHub backlog and propose closes. Only apply-decisions and --apply-closures write to GitHub."""


@command.command("apply-artifacts")
@flags.shelf_options
@option("--artifact-dir", type=PATH, default="artifacts", help="Searched at any depth for records.")
@option("--skip-reconcile", is_flag=True)
@flags.max_pages
@flags.dashboard_file
def apply_artifacts(
    session: Session,
    bot: Bot,
    shelf: Shelf,
    artifact_dir: Path,
    skip_reconcile: bool,
    max_pages: int,
    dashboard_file: Path | None,
) -> None:
    """File the records of finished reviews. Never comments or closes."""
    readme = readme_of(bot, dashboard_file)
    with bot.alone("sweep"):
        filed = shelf.file_artifacts(artifact_dir)
        write_status(readme, "Review finished", [f"Records filed: {filed['filed']}"])
        session.emit({**filed, **publish(bot, shelf, max_pages, readme, reconciling=not skip_reconcile)})


@command.command("apply-decisions")
@flags.shelf_options
@flags.apply_options
@option("--skip-dashboard", is_flag=True)
@option("--dry-run", is_flag=True, help="Run the guards and say what would be closed.")
@flags.max_pages
@flags.dashboard_file
def apply_decisions(
    session: Session,
    bot: Bot,
    shelf: Shelf,
    applying: ApplyOptions,
    skip_dashboard: bool,
    dry_run: bool,
    max_pages: int,
    dashboard_file: Path | None,
) -> None:
    """Close the proposals whose items have not changed. Calls no model."""
    readme = readme_of(bot, dashboard_file)
    show = (lambda *_: None) if skip_dashboard else partial(write_status, readme)
    applier = Applier(bot, applying, shelf.save, show, bot.root / "apply-report.json", dry_run)
    with bot.alone("sweep"):
        applier.apply(shelf.items.values())
        totals = {"processed": len(applier.report), "wouldClose" if dry_run else "closed": applier.closes}
        lines = [escape.line("#{number} {action}: {reason}".format_map(entry)) for entry in applier.report]
        session.emit({**totals, "results": applier.report}, "\n".join([*lines, scalar_lines(totals)]))
        if not (skip_dashboard or dry_run):
            publish(bot, shelf, max_pages, readme, reconciling=False)


@command.command("reconcile")
@flags.shelf_options
@option("--dry-run", is_flag=True, help="Count, and move nothing.")
@flags.max_pages
def reconcile_records(session: Session, bot: Bot, shelf: Shelf, dry_run: bool, max_pages: int) -> None:
    """Move records to match what is open on GitHub."""
    with bot.alone("sweep"):
        numbers = {item.number for item in open_items(bot.github, max_pages)}
        session.emit({**reconcile(bot, shelf, numbers, dry_run=dry_run), "dryRun": dry_run})


@command.command()
@flags.shelf_options
@flags.max_pages
@flags.dashboard_file
def dashboard(session: Session, bot: Bot, shelf: Shelf, max_pages: int, dashboard_file: Path | None) -> None:
    """Redraw the dashboard."""
    readme = readme_of(bot, dashboard_file)
    session.emit({**publish(bot, shelf, max_pages, readme, reconciling=False), "dashboard": str(readme)})


@command.command()
@bot_options
@option("--state", default="Idle", metavar="TEXT")
@option("--detail", multiple=True, metavar="TEXT", help="A further line; may be repeated.")
@option("--run-url", metavar="URL", help="[default: the current workflow run]")
@flags.dashboard_file
def status(
    session: Session, bot: Bot, state: str, detail: tuple[str, ...], run_url: str | None, dashboard_file: Path | None
) -> None:
    """Rewrite only the dashboard's status block."""
    if run_url and not re.fullmatch(r"https?://[^\s<>]+", run_url):
        raise click.UsageError("--run-url is not an http or https address.")
    write_status(readme := readme_of(bot, dashboard_file), state, detail, run_url)
    session.emit({"state": state, "dashboard": str(readme)})
