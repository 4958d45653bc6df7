"""Joining the shards of a whole-repository review into one run."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.findings.query import in_project
from clawsweep.findings.reports import report_run
from clawsweep.findings.status import refresh_features
from clawsweep.mapping.update import map_repository
from clawsweep.review.gate import gate
from clawsweep.review.request import ReviewRequest, ReviewResult
from clawsweep.state.dismissals import apply_dismissals, stored_dismissals
from clawsweep.state.enums import DISMISSED, Severity
from clawsweep.state.features import Feature
from clawsweep.state.findings import Finding, report_order
from clawsweep.state.runs import FileAccount, Run, RunError, Usage
from clawsweep.state.store import Store
from clawsweep.text import plural
from clawsweep.workspace import Workspace

_BEST_FIRST = ("cached", "reviewed", "skipped", "unreviewed", "waiting", "failed")


class Part(NamedTuple):
    """One shard: its place among them all, its run and its state folder."""

    number: int
    of: int
    run: Run
    store: Store


def merge_shards(
    workspace: Workspace, folders: Sequence[Path], project: str | None, fail_on: Severity | None
) -> ReviewResult:
    """Join the shards below `folders` into one stored run, which fails if any is missing."""
    head = workspace.git.commit("HEAD") if workspace.git else None
    parts = _latest_parts(folders, head)
    features = {feature.id: feature for feature in in_project(map_repository(workspace).features, project)}
    run = _joined([part.run for part in parts], Run(command="merge", root_path=str(workspace.root), head_sha=head))
    left = [features[name] for name in features.keys() - set(run.claimed_feature_ids)]
    missed = (
        FileAccount(path=file.path, status="failed", reason="in no shard", gap=True)
        for each in left
        for file in each.owned_files
    )
    run.files = _worst_accounts([*run.files, *missed])
    store = workspace.store
    with store.locked():
        findings, unreadable = _adopt(store, parts)
    if problem := _problem(parts, left, unreadable):
        run.errors.append(RunError(message=problem, code="incomplete"))
    run.finding_ids = [finding.id for finding in findings]
    run.finish("failed" if problem else "completed", max(part.run.seconds for part in parts))
    store.save(run)
    report_run(workspace, run, findings, output=(report := store.path("reports", f"{run.id}.md")), with_earlier=False)
    subject = f"{plural(len(run.claimed_feature_ids), 'feature')} of {plural(len(parts), 'shard')}"
    outcome = ReviewResult(run, _as_judged(store, findings) if fail_on else findings, subject, len(parts), report)
    hint = "Run those shards again at this commit, then merge again."
    incomplete = ClawsweepError(problem, hint=hint, code="incomplete") if problem else None
    outcome.error = incomplete or gate(outcome, ReviewRequest(None, fail_on=fail_on))
    return outcome


def _latest_parts(folders: Sequence[Path], head: str | None) -> list[Part]:
    """The newest run of each shard at this commit, from every state folder at or below the given ones."""
    stores = [Store(runs.parent) for folder in folders for runs in folder.rglob(Run.FOLDER) if runs.is_dir()]
    found = [
        Part(run.shard.index, run.shard.count, run, store) for store in stores for run in store.all(Run) if run.shard
    ]
    if not found:
        hint = "Give the state folders that `clawsweep ci --shard I/N` wrote."
        raise ClawsweepError(f"no shard found in {', '.join(map(str, folders))}", Exit.USAGE, hint)
    current = sorted((part for part in found if part.run.head_sha == head), key=lambda part: part.run.started_at)
    if not current:
        message = f"the shards reviewed commit {found[0].run.head_sha}, and the checkout is at {head}"
        raise ClawsweepError(message, Exit.USAGE, "Check out the commit that they reviewed.")
    latest = {part.number: part for part in current if part.of == current[-1].of}
    return [latest[index] for index in sorted(latest)]


def _joined(runs: Sequence[Run], whole: Run) -> Run:
    whole.provider, whole.model = runs[0].provider, runs[0].model
    whole.claimed_feature_ids = sorted({name for run in runs for name in run.claimed_feature_ids})
    whole.files = [file for run in runs for file in run.files]
    whole.digests = {path: digest for run in runs for path, digest in run.digests.items()}
    whole.errors = [error for run in runs for error in run.errors]
    for field in Usage.model_fields:
        if amounts := [amount for run in runs if (amount := getattr(run.usage, field)) is not None]:
            setattr(whole.usage, field, sum(amounts))
    return whole


def _worst_accounts(accounts: Iterable[FileAccount]) -> list[FileAccount]:
    """One account for each file, the worst, since features and so shards can share a file."""
    ordered = sorted(accounts, key=lambda account: (account.path, account.gap, _BEST_FIRST.index(account.status)))
    return list({account.path: account for account in ordered}.values())


def _adopt(store: Store, parts: Sequence[Part]) -> tuple[list[Finding], int]:
    """Copies the shards' results into the store. Also counts the findings whose records did not arrive."""
    findings, unreadable = {}, 0
    for part in parts:
        for name in part.run.claimed_feature_ids:
            if (theirs := part.store.get(Feature, name)) and (ours := store.get(Feature, name)):
                ours.reviewed, ours.status = ours.reviewed | theirs.reviewed, theirs.status
                ours.has_gaps = theirs.has_gaps
                ours.analysis_history += [each for each in theirs.analysis_history if each not in ours.analysis_history]
                store.save(ours)
        for name in part.run.finding_ids:
            if finding := part.store.get(Finding, name):
                findings[name] = _with_own_decisions(finding, store.get(Finding, name))
            else:
                unreadable += 1
    apply_dismissals(findings.values(), stored_dismissals(store))
    for finding in findings.values():
        store.save(finding)
    refresh_features(store, findings.values())
    return sorted(findings.values(), key=report_order), unreadable


def _with_own_decisions(finding: Finding, own: Finding | None) -> Finding:
    if own is None:
        return finding
    kept = {name: getattr(own, name) for name in ("history", "linked_patch_attempt_ids", "created_at")}
    status = own.status if own.status in DISMISSED else finding.status
    return own.model_copy(update=dict(finding) | kept | {"status": status})


def _as_judged(store: Store, findings: Sequence[Finding]) -> list[Finding]:
    """The findings as a gate counts them: open, unless the team's dismissals excuse them."""
    agreed = stored_dismissals(store)
    return [
        each.model_copy(update={"status": "open"}) if each.status in DISMISSED and each.id not in agreed else each
        for each in findings
    ]


def _problem(parts: Sequence[Part], left: Sequence[Feature], unreadable: int) -> str | None:
    count = parts[0].of
    if missing := sorted(set(range(1, count + 1)) - {part.number for part in parts}):
        return f"missing {_named(missing, count)}"
    if failed := [part.number for part in parts if part.run.status != "completed"]:
        return f"failed {_named(failed, count)}"
    if left:
        return f"{plural(len(left), 'feature')} in no shard; give `merge` the shards' --project, and them no --limit"
    return f"the shards lack the records of {plural(unreadable, 'finding')}" if unreadable else None


def _named(indexes: Sequence[int], count: int) -> str:
    return f"shard{'s' * (len(indexes) > 1)} " + ", ".join(f"{index}/{count}" for index in indexes)
