"""A review from start to end: plan, ask, verify, record, and account for every file."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TypeVar

from clawsweep.context.sources import UnitWithContext
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.findings.claim import Observation, Observations
from clawsweep.findings.query import features_of
from clawsweep.findings.record import record_findings
from clawsweep.output.markdown import markdown_report
from clawsweep.progress import Listener, Progress, ignore
from clawsweep.review.plan import NO_MODEL, Plan, make_plan
from clawsweep.review.request import ReviewRequest, ReviewResult
from clawsweep.secrets import mask
from clawsweep.state.features import Project
from clawsweep.state.runs import FileAccount, Run, RunError
from clawsweep.text import plural
from clawsweep.workspace import Workspace

T = TypeVar("T")


def review(workspace: Workspace, request: ReviewRequest, *, progress: Listener = ignore) -> ReviewResult:
    started = time.monotonic()
    run = Run(command=request.command, args=list(map(mask, request.args)), root_path=str(workspace.root))
    plan = make_plan(workspace, request)
    target, runner = plan.target, plan.runner
    workspace.store.check_writable()  # before any call is paid for
    cached = set(plan.results.by_unit)
    errors, failed = _call_model(plan, progress)
    run.head_sha, run.base_sha = target.head, target.change.before.sha if target.change else None
    run.provider, run.model, run.usage = runner.name, runner.model, runner.usage
    run.branch, run.subject = target.branch, target.subject
    run.shard = request.features.shard if request.features else None
    run.claimed_feature_ids = [feature.id for feature in target.features]
    accounts = {account.path: account for account in (*target.skipped, *_accounts(plan, cached, failed))}
    run.files = [accounts[path] for path in sorted(accounts)]
    run.errors = [RunError(message=mask(error.message), code=error.code) for error in errors]
    run.errors += [dropped for result in plan.results.by_unit.values() for dropped in result.dropped]
    findings, new_dismissals = record_findings(
        target,
        _observations(plan, run),
        run,
        gated=request.fail_on is not None,
        accept_new_dismissals=request.accept_new_dismissals,
    )
    if target.features and not target.change and runner.name != NO_MODEL:
        from clawsweep.review.selection import record_reviewed

        record_reviewed(target, run, request.mode)
    run.finding_ids = [finding.id for finding in findings]
    run.finish("failed" if errors else "completed", time.monotonic() - started)
    if not workspace.store.has(Project, "project"):
        from clawsweep.mapping.project import ensure_project

        ensure_project(workspace)
    workspace.store.save(run)
    report = workspace.store.path("reports", f"{run.id}.md")
    workspace.store.write(report, markdown_report(findings, features_of(workspace, findings)))
    outcome = ReviewResult(run, findings, target.subject, runner.jobs, report, new_dismissals=new_dismissals)
    outcome.features_left, outcome.nothing_to_review = target.features_left, target.is_empty
    outcome.error = _incomplete(errors, run) or gate(outcome, request)
    return outcome


def _observations(plan: Plan, run: Run) -> Observations:
    results = plan.results
    claims = [Observation(claim, run.base_sha) for claim in plan.checked]
    for unit in plan.units:
        if result := results.by_unit.get(unit):
            refutations = (result.refutations if plan.request.verify else None) or [""] * len(result.claims)
            claims += [Observation(c, results.keys[unit], r) for c, r in zip(result.claims, refutations, strict=True)]
    resolved = {name for result in results.by_unit.values() for name in result.resolved}
    return Observations(claims, {unit: results.keys[unit] for unit in results.by_unit}, resolved)


def _call_model(plan: Plan, progress: Listener) -> tuple[list[ClawsweepError], dict[UnitWithContext, ClawsweepError]]:
    """Each distinct error, and the units that got no review. A run imports only the rounds that it needs."""
    if not (plan.packets or plan.needs_verifying):
        return [], {}
    from clawsweep.review.asking import review_packet

    def failures(stage: str, items: Sequence[T], work: Callable[[T], None]) -> list[tuple[T, ClawsweepError]]:
        found = []
        progress(Progress(stage, {"done": 0, "total": len(items)}))
        for done, (item, error) in enumerate(plan.runner.each(items, work), 1):
            if error:
                found.append((item, error))
            progress(Progress(stage, {"done": done, "total": len(items)}))
        return found

    with _folder_for_tools(plan) as workdir:
        unreviewed = failures("reviewing", plan.packets, lambda packet: review_packet(plan, packet, workdir))
        errors = {error.message: error for _, error in unreviewed}
        if plan.needs_verifying:
            from clawsweep.review.verification import unverified, verify

            unchecked = failures("verifying", unverified(plan), lambda units: verify(plan, units, workdir))
            errors |= {error.message: error for _, error in unchecked}
    return list(errors.values()), {unit: error for packet, error in unreviewed for unit in packet.units}


def _folder_for_tools(plan: Plan) -> AbstractContextManager[Path | None]:
    if not (plan.request.tools and plan.runner.has_tools):
        return nullcontext()
    from clawsweep.repo.private_copy import private_copy

    return private_copy(plan.target.index.snapshot, plan.target.index.policy)


def _accounts(
    plan: Plan, cached: set[UnitWithContext], failed: dict[UnitWithContext, ClawsweepError]
) -> Iterator[FileAccount]:
    causes = {unit.file.path: error.code for unit, error in failed.items()}
    asked = {unit.file.path for unit in plan.units if unit not in cached}
    in_part = {account.path for account in plan.target.skipped}
    for file in plan.target.files:
        if plan.runner.name == NO_MODEL:
            yield FileAccount(path=file.path, status="unreviewed", reason="no model looked")
        elif file.path in causes:
            yield FileAccount(path=file.path, status="failed", reason=causes[file.path], gap=True)
        elif file.path not in in_part:
            yield FileAccount(path=file.path, status="reviewed" if file.path in asked else "cached")


def _incomplete(errors: list[ClawsweepError], run: Run) -> ClawsweepError | None:
    if not errors:
        return None
    # The cause that the user must mend first has the most specific status.
    first = min(errors, key=lambda error: (error.status == Exit.FAILURE, error.status))
    alike = [error.message for error in errors if error.code == first.code]
    count = run.coverage["failed"]
    left = f"{plural(count, 'file')} not reviewed" if count else "findings not verified"
    message = "\n".join(alike if first.code == "handoff-pending" else alike[:1])
    return ClawsweepError(
        f"{message} ({left})", first.status, first.hint or "Run it again: finished work is kept.", first.code
    )


def gate(outcome: ReviewResult, request: ReviewRequest) -> ClawsweepError | None:
    if request.fail_on is None:
        return None
    if blocking := [each for each in outcome.open_findings if each.reaches(request.fail_on) and not each.preexisting]:
        hint = "Fix them, or dismiss them with `clawsweep triage`."
        if outcome.new_dismissals and not request.accept_new_dismissals:
            hint = "Dismissals that the change itself adds count only with --accept-new-dismissals."
        return ClawsweepError(f"{plural(len(blocking), 'open finding')} at or above {request.fail_on}", Exit.GATE, hint)
    if gaps := outcome.run.gaps:
        message = (
            f"the review is incomplete: {gaps[0].path} ({gaps[0].reason}), {plural(len(gaps), 'such file')} in all"
        )
        return ClawsweepError(
            message, hint="To pass without them, exclude them in the base branch's config.", code="incomplete"
        )
    return None
