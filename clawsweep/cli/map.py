"""`clawsweep map`: lists the features of the repository."""

from collections.abc import Iterator
from typing import Any

import click

from clawsweep.api import maps
from clawsweep.cli.parsing import Command
from clawsweep.cli.provider_options import provider_options
from clawsweep.cli.session import Session, scalar_lines
from clawsweep.output import escape
from clawsweep.providers.settings import ProviderChoice
from clawsweep.state.features import Feature
from clawsweep.text import plural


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
    mapped = maps.map(session.workspace, source=source, dry_run=dry_run, provider=provider, progress=session.listen)
    result: dict[str, Any] = {"dryRun": True} if dry_run else {}
    result |= {"features": len(mapped.features), "new": mapped.new, "changed": mapped.changed, "stale": mapped.stale}
    result |= {"source": source or "heuristic", "usedAgent": mapped.used_agent, "reason": mapped.reason}
    if not dry_run:
        result["next"] = "clawsweep review --limit 3"
    lines = [] if session.json or session.plain else list(_listing(mapped.features))
    text = "\n".join([*lines, scalar_lines(result)])
    session.emit(result, text if session.color else click.unstyle(text))


def _listing(features: list[Feature]) -> Iterator[str]:
    """Yields the lines that list each project with its features."""
    by_root: dict[str, list[Feature]] = {}
    for feature in features:
        by_root.setdefault(feature.project_root or ".", []).append(feature)
    for root, members in sorted(by_root.items(), key=lambda item: (item[0] != ".", item[0])):
        name = max(members, key=lambda feature: feature.size).project_name or root
        yield click.style(escape.line(name if root in (".", name) else f"{name} ({root})"), bold=True)
        titles = [escape.line(feature.title) for feature in members]
        width = min(max(map(len, titles)), 56)
        for feature, title in zip(members, titles, strict=True):
            size = f"{plural(len(feature.owned_files), 'file'):>8} {max(feature.size // 1000, 1):>4} kB"
            branch = "└─" if feature is members[-1] else "├─"
            yield f"{branch} {title:<{width}} {click.style(f'{size}  {feature.id}', dim=True)}"
        yield ""
