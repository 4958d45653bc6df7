"""`clawsweep map`."""

from collections.abc import Iterator
from typing import Any

import click

from clawsweep.cli.parsing import Command
from clawsweep.cli.provider_options import provider_options
from clawsweep.cli.session import Session, scalar_lines
from clawsweep.mapping.ecosystem import Seed
from clawsweep.mapping.grouping import group_by
from clawsweep.mapping.ownership import risk_order
from clawsweep.mapping.project import ensure_project
from clawsweep.mapping.tree import Tree
from clawsweep.mapping.update import map_repository
from clawsweep.output import escape
from clawsweep.providers.settings import ProviderChoice
from clawsweep.repo.policy import require_included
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
def command(source: str | None, dry_run: bool, provider: ProviderChoice) -> None:
    """Divide the repository into features."""
    session = Session()
    workspace = session.workspace
    chosen: list[Seed] | None = [] if source else None
    used_agent, reason = False, "heuristic mapper selected"
    if source in ("auto", "agent"):
        from clawsweep.mapping.agent import propose_features

        chosen, used_agent, reason = propose_features(workspace, provider, source == "auto", session.progress)
    tree = Tree(workspace)
    require_included(tree.index.policy)
    if not dry_run:
        ensure_project(workspace, tree)
    mapped = map_repository(workspace, chosen, dry_run=dry_run, tree=tree)
    result: dict[str, Any] = {"dryRun": True} if dry_run else {}
    result |= {"features": len(mapped.features), "new": mapped.new, "changed": mapped.changed, "stale": mapped.stale}
    result |= {"source": source or "heuristic", "usedAgent": used_agent, "reason": reason}
    if not dry_run:
        result["next"] = "clawsweep review --limit 3"
    lines = [] if session.json or session.plain else list(_listing(mapped.features))
    text = "\n".join([*lines, scalar_lines(result)])
    session.emit(result, text if session.color else click.unstyle(text))


def _listing(features: list[Feature]) -> Iterator[str]:
    """Each project with its features, riskiest first."""
    by_root = group_by(sorted(features, key=risk_order), lambda feature: feature.project_root or ".")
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
