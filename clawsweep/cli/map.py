"""`clawsweep map`: lists the features of the repository."""

import shutil
from collections.abc import Iterator
from typing import Any

import click

from clawsweep.api import maps
from clawsweep.cli.parsing import Command
from clawsweep.cli.provider_options import provider_options
from clawsweep.cli.session import Session, scalar_lines
from clawsweep.output import escape
from clawsweep.progress import Progress
from clawsweep.providers.settings import ProviderChoice
from clawsweep.state.features import Feature
from clawsweep.text import plural

_BESIDE_TITLE = 34  # columns for the branch, the size and the short id


@click.command("map", cls=Command)
@click.option(
    "--source",
    type=click.Choice(["heuristic", "auto", "agent"]),
    help="Who divides the code: the built-in mappers, the provider where they find no structure, or the provider.  "
    "[default: the mappers, keeping what the provider proposed earlier]",
)
@click.option("--dry-run", is_flag=True, help="Show the features and save nothing.")
@provider_options
def command(source: maps.MapSource | None, dry_run: bool, provider: ProviderChoice) -> None:
    """Divide the repository into features."""
    session = Session()
    progress = _announce if session.on_terminal and not session.quiet else session.listen
    mapped = maps.map(session.workspace, source=source, dry_run=dry_run, provider=provider, progress=progress)
    result: dict[str, Any] = {"dryRun": True} if dry_run else {}
    result |= {"features": len(mapped.features), "new": mapped.new, "changed": mapped.changed, "stale": mapped.stale}
    result |= {"source": source or "heuristic", "usedAgent": mapped.used_agent, "reason": mapped.reason}
    if not dry_run:
        result["next"] = "clawsweep review --limit 3"
    columns = shutil.get_terminal_size().columns if session.on_terminal else None
    lines = [] if session.json or session.plain else list(_listing(mapped.features, columns))
    text = "\n".join([*lines, *(_summary(mapped, source, dry_run) if session.on_terminal else [scalar_lines(result)])])
    session.emit(result, text if session.color else click.unstyle(text))


def _announce(event: Progress) -> None:
    if files := event.details.get("files"):
        click.echo(escape.line(f"Asking {event.details['provider']} about {files} files..."), err=True)


def _summary(mapped: maps.MapResult, source: maps.MapSource | None, dry_run: bool) -> Iterator[str]:
    """Yields the sentences that end the listing on a terminal."""
    counts = {"new": mapped.new, "changed": mapped.changed, "gone": mapped.stale}
    changes = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)
    yield f"{plural(len(mapped.features), 'feature')}{f' ({changes})' if changes else ''}."
    if source in ("auto", "agent"):
        yield f"The provider proposed {'some' if mapped.used_agent else 'none'} of them."
    if dry_run:
        yield "Nothing was saved."
    elif mapped.features:
        yield "To review the three riskiest: clawsweep review --limit 3"


def _listing(features: list[Feature], columns: int | None) -> Iterator[str]:
    """Yields the lines that list each project with its features. Ids and titles are shortened to fit `columns`."""
    by_root: dict[str, list[Feature]] = {}
    for feature in features:
        by_root.setdefault(feature.project_root or ".", []).append(feature)
    for root, members in sorted(by_root.items(), key=lambda item: (item[0] != ".", item[0])):
        name = max(members, key=lambda feature: feature.size).project_name or root
        yield click.style(escape.line(name if root in (".", name) else f"{name} ({root})"), bold=True)
        titles = [escape.line(feature.title) for feature in members]
        if columns:
            room = max(columns - _BESIDE_TITLE, 20)
            titles = [title if len(title) <= room else f"{title[: room - 1]}…" for title in titles]
        width = min(max(map(len, titles)), columns or 56)
        for feature, title in zip(members, titles, strict=True):
            size = f"{plural(len(feature.owned_files), 'file'):>8} {max(feature.size // 1000, 1):>4} kB"
            branch = "└─" if feature is members[-1] else "├─"
            name = escape.line(feature.id.rpartition("_")[2] if columns else feature.id)
            yield f"{branch} {title:<{width}} {click.style(f'{size}  {name}', dim=True)}"
        yield ""
