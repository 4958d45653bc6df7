from collections import Counter
from collections.abc import Iterator
from typing import Any

import click

from clawsweep.api.fixes import Filters, Revalidated, RevalidationResult, revalidate
from clawsweep.cli.fix_output import listing_prompts
from clawsweep.cli.parsing import Command
from clawsweep.cli.provider_options import provider_options
from clawsweep.cli.reporting import filter_options, id_arguments
from clawsweep.cli.session import Session
from clawsweep.cli.steps import Steps, marked, paint, wrapped
from clawsweep.progress import Progress
from clawsweep.providers.settings import ProviderChoice
from clawsweep.text import plural


@click.command("revalidate", cls=Command)
@id_arguments
@click.option("--all", "everything", is_flag=True, help="Every open finding, or those that the filters leave.")
@click.option("--since", metavar="REF", help="Findings in files, or features, that changed since the merge base.")
@click.option("--include-dirty", is_flag=True, help="The same for uncommitted changes.")
@filter_options
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="The most severe N.")
@provider_options
def command(
    ids: tuple[str, ...],
    flagged_ids: tuple[str, ...],
    everything: bool,
    since: str | None,
    include_dirty: bool,
    limit: int | None,
    provider: ProviderChoice,
    **filters: Any,
) -> None:
    """Ask whether findings still hold. Code that is as it was at the last revalidation costs no call."""
    if not ((ids := flagged_ids + ids) or everything or since or include_dirty):
        raise click.UsageError("Give the ids of findings, or --all, --since or --include-dirty.")
    session = Session()
    with listing_prompts(session), Steps(session) as view:
        done = revalidate(
            session.workspace,
            ids,
            filters=Filters(**filters)._replace(status=filters["status"] or "open"),
            since=since,
            include_dirty=include_dirty,
            limit=limit,
            provider=provider,
            progress=(lambda event: _show(view, event)) if session.on_terminal else session.listen,
        )
    result = _result(done.outcomes, single=len(ids) == 1) | {"calls": done.calls}
    session.emit(result, "\n".join(_sentences(session, done)) if session.on_terminal else None)


def _show(view: Steps, event: Progress) -> None:
    if event.stage == "start":
        view.begin("Checking the findings against the code")


def _sentences(session: Session, done: RevalidationResult) -> Iterator[str]:
    checked = [(finding, done.outcomes[finding.id]) for finding in done.findings]
    for finding, outcome in checked:
        good = {"fixed": True, "false-positive": True, "open": False}.get(outcome.status) if outcome.checked else None
        yield marked(session, good, f"{finding.id}  {outcome.status}  {finding.title}")
        yield paint(session, wrapped(outcome.reasoning, "    ", most_lines=4), dim=True)
    counts = Counter(outcome.status if outcome.checked else "not checked" for _, outcome in checked)
    totals = ", ".join(f"{count} {status}" for status, count in counts.most_common())
    yield f"\n{plural(len(checked), 'finding')}: {totals}." if checked else "No finding fits, so none was checked."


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
