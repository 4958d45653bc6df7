from collections import Counter
from typing import Any, get_args

import click

from clawsweep.api.fixes import Filters, Revalidated, revalidate
from clawsweep.cli.parsing import Command
from clawsweep.cli.provider_options import provider_options
from clawsweep.cli.session import Session
from clawsweep.providers.settings import ProviderChoice
from clawsweep.state.enums import Category, FindingStatus, Severity, Triage


@click.command("revalidate", cls=Command)
@click.option("--finding", "finding_id", metavar="ID", help="Any unique start of the id will do.")
@click.option("--all", "everything", is_flag=True, help="Every finding that the filters leave.")
@click.option("--since", metavar="REF", help="Findings in files, or features, that changed since the merge base.")
@click.option("--include-dirty", is_flag=True, help="The same for uncommitted changes.")
@click.option("--status", type=click.Choice(get_args(FindingStatus)), default="open", show_default=True)
@click.option("--severity", type=click.Choice(get_args(Severity)))
@click.option("--category", type=click.Choice(get_args(Category)))
@click.option("--triage", type=click.Choice(get_args(Triage)))
@click.option("--feature", metavar="ID")
@click.option("--project", metavar="NAME", help="A package, by its name or folder.")
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="The most severe N.")
@provider_options
def command(
    finding_id: str | None,
    everything: bool,
    since: str | None,
    include_dirty: bool,
    limit: int | None,
    provider: ProviderChoice,
    **filters: Any,
) -> None:
    """Ask whether findings still hold. Code that is as it was at the last revalidation costs no call."""
    if not (finding_id or everything or since or include_dirty):
        raise click.UsageError("Give --finding, --all, --since or --include-dirty.")
    session = Session()
    done = revalidate(
        session.workspace,
        [finding_id] if finding_id else [],
        filters=Filters(**filters),
        since=since,
        include_dirty=include_dirty,
        limit=limit,
        provider=provider,
        progress=session.listen,
    )
    session.emit(_result(done.outcomes, single=bool(finding_id)) | {"calls": done.calls})


def _result(outcomes: dict[str, Revalidated], *, single: bool) -> dict[str, Any]:
    if single and outcomes:
        ((name, outcome),) = outcomes.items()
        return {"finding": name, "outcome": outcome.status, "reasoning": outcome.reasoning}
    checked = [outcome.status for outcome in outcomes.values() if outcome.checked]
    counts = Counter(checked)
    return {
        "revalidated": len(checked),
        "open": counts["open"],
        "fixed": counts["fixed"],
        "falsePositive": counts["false-positive"],
        "uncertain": counts["uncertain"],
        "notChecked": len(outcomes) - len(checked),
        "next": "clawsweep next",
    }
