from collections import Counter
from typing import Any, get_args

import click

from clawsweep.cli.parsing import Command
from clawsweep.cli.provider_options import provider_options
from clawsweep.cli.session import Session
from clawsweep.findings.query import Filters, filter_findings, find_finding
from clawsweep.fix.revalidation import Outcome, revalidate
from clawsweep.providers.runner import Runner
from clawsweep.providers.settings import ProviderChoice
from clawsweep.repo.change import ChangeChoice, find_change
from clawsweep.state.enums import Category, FindingStatus, Severity, Triage
from clawsweep.state.features import Feature
from clawsweep.state.findings import Finding
from clawsweep.workspace import Workspace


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
    workspace = session.workspace
    runner = Runner(provider, workspace.config.provider, workspace.store.folder)
    findings = [find_finding(workspace, finding_id)] if finding_id else filter_findings(workspace, Filters(**filters))
    if since or include_dirty:
        findings = _touched(workspace, findings, since, include_dirty)
    session.progress("start", findings=len(findings[:limit]))
    done = revalidate(workspace, runner, findings[:limit])
    for name, outcome in done.outcomes.items():
        session.progress("finding", id=name, outcome=outcome.status, reasoning=outcome.reasoning[:200])
    if done.errors:
        raise done.errors[0]
    session.emit(_result(done.outcomes, single=bool(finding_id)) | {"calls": runner.usage.calls})


def _touched(workspace: Workspace, findings: list[Finding], since: str | None, include_dirty: bool) -> list[Finding]:
    git = workspace.require_git("--since" if since else "--include-dirty")
    change = find_change(git, ChangeChoice(since, include_dirty=include_dirty, own_commits=False))
    changed = {path for entry in change.entries for path in (entry.path, entry.old_path)}
    features = {
        each.id for each in workspace.store.all(Feature) if any(file.path in changed for file in each.owned_files)
    }
    return [each for each in findings if each.feature_id in features or any(at.path in changed for at in each.evidence)]


def _result(outcomes: dict[str, Outcome], *, single: bool) -> dict[str, Any]:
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
