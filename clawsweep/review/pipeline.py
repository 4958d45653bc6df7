"""A review from start to end: plan, make the passes, record the findings, and account for every file."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from typing import NamedTuple

from clawsweep.context.sources import UnitWithContext
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.findings.claim import Observation, Observations
from clawsweep.findings.record import record_findings
from clawsweep.findings.reports import report_run
from clawsweep.mapping.project import ensure_project
from clawsweep.progress import Listener, Progress, ignore
from clawsweep.providers.failures import Waiting
from clawsweep.repo.private_copy import private_copy
from clawsweep.review.cache import Results
from clawsweep.review.gate import gate
from clawsweep.review.packets import Packet
from clawsweep.review.passes import FIRST_PASS, PASSES, Pass
from clawsweep.review.plan import Plan, make_plan, plan_within
from clawsweep.review.prompting import SMALLEST_PROMPT
from clawsweep.review.request import Estimate, ReviewRequest, ReviewResult
from clawsweep.review.root_causes import one_for_each_cause
from clawsweep.review.selection import NO_MODEL, record_reviewed
from clawsweep.secrets import mask
from clawsweep.state.features import Project
from clawsweep.state.runs import FileAccount, Run, RunError
from clawsweep.text import plural
from clawsweep.workspace import Workspace

COSTLY_TOKENS = 500_000
Approver = Callable[[Estimate], bool]

log = logging.getLogger(__name__)


class _Answers(NamedTuple):
    """What the passes brought."""

    results: Results
    failures: list[tuple[Packet, ClawsweepError]]

    @property
    def waits(self) -> bool:
        return any(error.status is Exit.WAITING for _, error in self.failures)

    @property
    def errors(self) -> list[ClawsweepError]:
        return list({error.message: error for _, error in self.failures}.values())


def announce(estimate: Estimate) -> bool:
    """The approver for a caller that cannot ask: it logs a costly estimate, and agrees."""
    if estimate.tokens > COSTLY_TOKENS:
        log.warning(
            "this review sends about %s in %s", plural(estimate.tokens, "token"), plural(estimate.calls, "call")
        )
    return True


def review(
    workspace: Workspace,
    request: ReviewRequest = ReviewRequest(),  # noqa: B008 (it is immutable)
    *,
    progress: Listener = ignore,
    approve: Approver = announce,
) -> ReviewResult:
    """Review a change or features, and store the findings. A failed call or a met gate is the result's `error`.

    `approve` is asked before a costly review, and before an audit that stands in for a missing change.
    """
    started = time.monotonic()
    run = Run(command=request.command, args=list(map(mask, request.args)), root_path=str(workspace.root))
    plan = make_plan(workspace, request)
    workspace.store.check_writable()  # before any call is paid for
    packets = FIRST_PASS.packets(plan, plan.cached)
    estimate = _estimate(plan, packets)
    if packets and (estimate.instead_of_change or estimate.tokens > COSTLY_TOKENS) and not approve(estimate):
        if estimate.instead_of_change:
            return review(workspace, request._replace(or_next_feature=False), progress=progress)
        hint = "Name some paths, or use --dry-run to see where the tokens would go."
        raise ClawsweepError("nothing was reviewed, as you chose", hint=hint, code="declined")
    cached = {plan.cache.keys[unit] for unit in plan.cached}
    answers = _ask(plan, packets, progress)
    while limit := _smaller_limit(answers):
        plan = plan_within(limit, request, plan.target, plan.runner)
        answers = _ask(plan, FIRST_PASS.packets(plan, plan.cached), progress)
    return _record(plan, answers, _described(run, plan, answers, cached), started)


def _estimate(plan: Plan, packets: list[Packet]) -> Estimate:
    tokens = sum(packet.estimated_tokens for packet in packets)
    return Estimate(len(packets), tokens, plan.target.subject, plan.request.or_next_feature and not plan.target.change)


def _ask(plan: Plan, first_packets: list[Packet], progress: Listener) -> _Answers:
    """Make each pass in turn, until one has to wait for its answers."""
    answers = _Answers(plan.cached, [])
    for each in PASSES:
        packets = first_packets if each is FIRST_PASS else each.packets(plan, answers.results)
        if packets and not answers.waits:
            new = _make_pass(each, plan, answers.results, packets, progress)
            answers = _Answers(answers.results | new.results, answers.failures + new.failures)
    return answers


def _make_pass(this: Pass, plan: Plan, results: Results, packets: list[Packet], progress: Listener) -> _Answers:
    """Ask about the packets, several at once, and cache each result."""
    new, runner, index = _Answers({}, []), plan.runner, plan.target.index
    # Saving some answers while others are awaited would regroup the units, and so replace the prompts that wait.
    may_wait = runner.name == "handoff" or plan.request.provider.adapter is not None

    def ask(packet: Packet) -> Results:
        found = this.ask(plan, results, packet, workdir)
        if not may_wait:
            plan.cache.save(found)
        return found

    progress(Progress(this.stage, {"done": 0, "total": len(packets)}))
    wants_copy = plan.request.tools and runner.has_tools
    with private_copy(index.snapshot, index.policy) if wants_copy else nullcontext() as copy:
        workdir = copy.folder if copy else None
        for done, (packet, outcome) in enumerate(runner.each(packets, ask), 1):
            if isinstance(outcome, ClawsweepError):
                new.failures.append((packet, outcome))
            else:
                new.results.update(outcome)
            progress(Progress(this.stage, {"done": done, "total": len(packets)}))
    if may_wait and not new.waits:
        plan.cache.save(new.results)
    return new


def _smaller_limit(answers: _Answers) -> int | None:
    """The size to split prompts to, if the provider refused some as too long and they can be smaller."""
    refused = [len(packet.prompt) for packet, error in answers.failures if error.code == "prompt-too-long"]
    return max(min(refused) // 2, SMALLEST_PROMPT) if refused and min(refused) > SMALLEST_PROMPT else None


def _described(run: Run, plan: Plan, answers: _Answers, cached: set[str]) -> Run:
    """The run, with what it covered and how. `cached` are the keys of the units that cost no call."""
    target, runner, features = plan.target, plan.runner, plan.request.features
    run.head_sha, run.base_sha = target.head, target.change.before.sha if target.change else None
    run.branch, run.subject, run.shard = target.branch, target.subject, features.shard if features else None
    run.provider, run.model, run.usage = runner.name, runner.model, runner.usage
    run.claimed_feature_ids = [feature.id for feature in target.features]
    run.digests = target.digests
    summaries = [(each.made_at, each.summary) for each in answers.results.values() if each.summary and target.change]
    run.summary = max(summaries, default=(None, None))[1]
    accounts = {account.path: account for account in (*plan.skipped, *_accounts(plan, answers, cached))}
    run.files = [accounts[path] for path in sorted(accounts)]
    dropped = {each.message: each.code for result in answers.results.values() for each in result.dropped}
    run.errors = [RunError(message=mask(error.message), code=error.code) for error in answers.errors]
    run.errors += [RunError(message=message, code=code) for message, code in dropped.items()]
    return run


def _accounts(plan: Plan, answers: _Answers, cached: set[str]) -> Iterator[FileAccount]:
    causes = {unit: error for packet, error in answers.failures for unit in packet.units}
    unanswered = [unit for unit in plan.units if unit not in answers.results]
    failed = {
        unit.file.path: causes[unit].code
        for unit in unanswered
        if unit in causes and causes[unit].status is not Exit.WAITING
    }
    failed |= {unit.file.path: "a finding could not be placed" for unit, _ in _lost_claims(plan, answers)}
    waiting = {unit.file.path for unit in plan.units if answers.waits and (unit in causes or unit not in plan.cached)}
    asked = {unit.file.path for unit in plan.units if plan.cache.keys[unit] not in cached}
    in_part = {account.path for account in plan.skipped}
    for file in plan.target.files:
        if plan.runner.name == NO_MODEL:
            yield FileAccount(path=file.path, status="unreviewed", reason="no model looked")
        elif file.path in failed:
            yield FileAccount(path=file.path, status="failed", reason=failed[file.path], gap=True)
        elif file.path in waiting:
            yield FileAccount(path=file.path, status="waiting", gap=True)
        elif file.path not in in_part:
            yield FileAccount(
                path=file.path, status="reviewed" if file.path in asked else "cached", reason=file.shown_as
            )


def _lost_claims(plan: Plan, answers: _Answers) -> list[tuple[UnitWithContext, str]]:
    """The claims at or above the gate that could not be placed even after a repair, each with its unit."""
    dropped = ((unit, each) for unit, result in answers.results.items() for each in result.dropped)
    return [(unit, each.message) for unit, each in dropped if plan.request.fails_gate(each.severity)]


def _record(plan: Plan, answers: _Answers, run: Run, started: float) -> ReviewResult:
    target, request, workspace = plan.target, plan.request, plan.target.workspace
    errors = answers.errors
    for _, message in _lost_claims(plan, answers)[:1]:
        hint = "Look at that finding yourself, or run it again."
        errors.append(
            ClawsweepError(f"a finding at or above the gate could not be used: {message}", Exit.MALFORMED_ANSWER, hint)
        )
    error = _incomplete(errors, run)
    waits = error is not None and error.status is Exit.WAITING
    findings, new_dismissals = record_findings(
        target,
        _observations(plan, {} if waits else answers.results, run),  # new known findings would alter waiting prompts
        run,
        gated=request.fail_on is not None,
        accept_new_dismissals=request.accept_new_dismissals,
    )
    if target.features and not (target.change or waits) and plan.runner.name != NO_MODEL:
        record_reviewed(target, run, request)
    run.finding_ids = [finding.id for finding in findings]
    run.finish("waiting" if waits else "failed" if error else "completed", time.monotonic() - started)
    if not workspace.store.has(Project, "project"):
        ensure_project(workspace)
    workspace.store.save(run)
    report = workspace.store.path("reports", f"{run.id}.md")
    report_run(workspace, run, findings, output=report, with_earlier=False)
    result = ReviewResult(run, findings, target.subject, plan.runner.jobs, report, new_dismissals=new_dismissals)
    result.features_left, result.nothing_to_review = target.features_left, target.is_empty
    result.waiting = [each for each in errors if isinstance(each, Waiting)]
    result.error = error or gate(result, request)
    return result


def _observations(plan: Plan, results: Results, run: Run) -> Observations:
    by_model = []
    for unit in filter(results.__contains__, plan.units):
        for each in results[unit].claims:
            why = each.refutation if plan.request.verify else None
            refutation = f"{why.reason} ({why.evidence.location})" if why else ""
            by_model.append((Observation(each.claim, plan.cache.keys[unit], refutation), results[unit].answer))
    return Observations(
        [*(Observation(claim, run.base_sha) for claim in plan.checked), *one_for_each_cause(by_model)],
        {unit: plan.cache.keys[unit] for unit in results},
        {name for result in results.values() for name in result.resolved},
        frozenset() if plan.request.paths else frozenset(report.linter for report in plan.request.lint_reports),
    )


def _incomplete(errors: list[ClawsweepError], run: Run) -> ClawsweepError | None:
    """The one error that stands for all of a run's: the cause that the user must mend first."""
    if not errors:
        return None
    first = min(errors, key=lambda error: (error.status is Exit.WAITING, error.status is Exit.FAILURE, error.status))
    if first.status is Exit.WAITING:
        return ClawsweepError("\n".join(error.message for error in errors), first.status, first.hint, first.code)
    count = run.coverage["failed"]
    left = f"{plural(count, 'file')} not reviewed" if count else "the review is not finished"
    hint = first.hint or "Run it again: finished work is kept."
    return ClawsweepError(f"{first.message} ({left})", first.status, hint, first.code)
