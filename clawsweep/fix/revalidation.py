"""Asking whether findings still hold, in as few calls as the changes since the last time allow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from clawsweep.context.around import units_around
from clawsweep.context.render import render_context, render_units
from clawsweep.context.sources import UnitWithContext
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.findings.locate import Location, Locator
from clawsweep.findings.query import Filters, filter_findings, find_finding
from clawsweep.findings.quotes import cite
from clawsweep.findings.status import CODE_IS_GONE, set_status
from clawsweep.fix.finding_text import describe
from clawsweep.progress import Listener, Progress, ignore
from clawsweep.providers.base import Answer
from clawsweep.providers.failures import Waiting
from clawsweep.providers.prompts import prompt_text
from clawsweep.providers.runner import Runner
from clawsweep.providers.settings import ProviderChoice
from clawsweep.repo.change import ChangeChoice, compare
from clawsweep.secrets import mask
from clawsweep.source.excerpts import quoted
from clawsweep.source.index import Index
from clawsweep.source.resolve import uses_on
from clawsweep.source.resolve.guesses import is_common
from clawsweep.state import base
from clawsweep.state.enums import DISMISSED, FindingStatus
from clawsweep.state.features import Feature
from clawsweep.state.findings import Finding, HistoryEntry
from clawsweep.state.patches import PatchAttempt
from clawsweep.state.runs import Run, RunError
from clawsweep.text import digest
from clawsweep.workspace import Workspace

_PACKET = 60_000  # characters
_CONTEXT_PER_FINDING = 4_000
_FINDINGS_PER_PACKET = 20


class Judgement(Answer):
    finding: str
    reasoning: str
    outcome: Literal["open", "fixed", "false-positive", "uncertain", "special-cased"]


class Judgements(Answer):
    verdicts: list[Judgement]


class Revalidated(NamedTuple):
    status: FindingStatus
    reasoning: str
    checked: bool = True
    special_cased: bool = False  # the patch that was just applied only special-cases its test


@dataclass(eq=False)
class _Case:
    finding: Finding
    now: Location
    units: list[UnitWithContext]
    key: str
    text: str


@dataclass
class Revalidator:
    """Revalidates findings, saving each outcome as it comes so that a failed call loses no other."""

    workspace: Workspace
    runner: Runner
    run: Run
    patch: PatchAttempt | None = None  # the patch that was just applied for these findings
    outcomes: dict[str, Revalidated] = field(default_factory=dict)
    errors: list[ClawsweepError] = field(default_factory=list)

    @property
    def _limit(self) -> int:
        return min(self.runner.prompt_limit or _PACKET, _PACKET)

    def check(self, findings: Sequence[Finding]) -> None:
        index = Index(self.workspace, self.workspace.files())
        locator = Locator(self.workspace, index)
        locator.prepare(findings)
        places = [(finding, locator.find(finding)) for finding in findings]
        index.mentions({name for _, now in places if now for name in _names(now)})  # one search serves most of them
        cases = []
        for finding, now in places:
            if not now and locator.presence(finding) == "elsewhere":
                self._pass_over(finding, "it was found on another branch")
            elif now is None:
                self._judge_absent(index, finding)
            elif case := self._case(index, finding, now):
                cases.append(case)
        for packet, answer in self.runner.each(list(self._packets(cases)), self._ask):
            self._record(packet, answer)

    def _case(self, index: Index, finding: Finding, now: Location) -> _Case | None:
        """Return what to ask about a finding, or None if its last verdict still stands."""
        units = units_around(index, now.file, *now.span, self._limit // 2)
        units = units if now.cited and now.cited.start_line else units[:8]
        context = sorted({each.file.raw_lines(each.start, each.end) for unit in units for each in unit.context})
        code = (unit.text_of(row) for unit in units for row in unit.rows)
        key = digest(self.runner.fingerprint, prompt_text("revalidate", "fix"), finding.reasoning, *code, *context)[:32]
        last = next((entry for entry in reversed(finding.history) if entry.kind == "revalidate"), None)
        if not self.patch and key == finding.revalidated_against and last and last.status == finding.status:
            self._follow(finding, now, key)
            self.outcomes[finding.id] = Revalidated(finding.status, last.reasoning or "")
            return None
        return _Case(finding, now, units, key, describe(finding, now))

    def _judge_absent(self, index: Index, finding: Finding) -> None:
        last, place = finding.last_seen, finding.place
        if place is None or ((self.workspace.root / place.path).exists() and not index.file(place.path)):
            self._pass_over(finding, "it cites no code that a model may see")
        elif not place.quote and last:
            self._pass_over(finding, "it is about a deletion; run `review`")
        else:
            self._settle(finding, Revalidated("fixed", CODE_IS_GONE))

    def _pass_over(self, finding: Finding, why: str) -> None:
        self.outcomes[finding.id] = Revalidated(finding.status, f"Not checked: {why}.", checked=False)

    def _packets(self, cases: list[_Case]) -> Iterator[list[_Case]]:
        packet: list[_Case] = []
        for case in sorted(cases, key=lambda case: (case.now.file.path, case.now.span)):
            if packet and (len(packet) == _FINDINGS_PER_PACKET or len(_code([*packet, case])) > self._limit * 0.6):
                yield packet
                packet = []
            packet.append(case)
        if packet:
            yield packet

    def _ask(self, packet: list[_Case]) -> Judgements:
        head = "\n\n".join([prompt_text("revalidate", "fix"), prompt_text("reading", "review"), _code(packet)])
        if self.patch:
            head += (
                f"\n\n# The patch\n{prompt_text('patch', 'fix')}\n{quoted((self.patch.diff or '')[: self._limit // 4])}"
            )
        room = min(self._limit - len(head) - 100, _CONTEXT_PER_FINDING * (len(packet) + 1))
        context = render_context([unit for case in packet for unit in case.units], room, room)
        return self.runner.ask("revalidate", f"{head}\n\n# Context\n{context}\n", Judgements)

    def _record(self, packet: list[_Case], answer: Judgements | ClawsweepError) -> None:
        if isinstance(answer, ClawsweepError):
            self.errors.append(answer)
            return
        verdicts = {verdict.finding: verdict for verdict in answer.verdicts}
        for case in packet:
            if not (verdict := verdicts.get(case.finding.id)):
                self.errors.append(
                    ClawsweepError(f"the answer has no verdict on {case.finding.id}", Exit.MALFORMED_ANSWER)
                )
                continue
            if verdict.outcome == "special-cased":
                self._settle(case.finding, Revalidated("open", mask(verdict.reasoning), special_cased=True))
                continue
            status: FindingStatus = verdict.outcome
            if status == "false-positive" and self.patch:  # it is the patched code that has no defect
                status = "fixed"
            self._settle(case.finding, Revalidated(status, mask(verdict.reasoning)))
            self._follow(case.finding, case.now, case.key, recite=status == "open")

    def _settle(self, finding: Finding, outcome: Revalidated) -> None:
        store = self.workspace.store
        with store.locked():
            # A person's dismissal stands, even one made during the call; only a fix ends it.
            stored = store.find(Finding, finding.id)
            by_person = next((each.kind == "triage" for each in reversed(stored.history) if each.status), False)
            dismissed = next((each for each in (stored, finding) if each.status in DISMISSED), None)
            if dismissed and (by_person or dismissed.status == "wont-fix") and outcome.status != "fixed":
                outcome = outcome._replace(status=dismissed.status)
            else:
                entry = HistoryEntry(
                    run_id=self.run.id, kind="revalidate", status=outcome.status, reasoning=outcome.reasoning
                )
                set_status(self.workspace, finding.id, entry)
        self.outcomes[finding.id] = outcome

    def _follow(self, finding: Finding, now: Location, key: str, *, recite: bool = False) -> None:
        """Store the finding's present place, and the digest of the code that was judged."""
        place = now.cited or (cite(now.file, *now.span) if recite else finding.place)
        stored = self.workspace.store.find(Finding, finding.id)
        if place and (place != stored.place or key != stored.revalidated_against):
            with self.workspace.store.editing(Finding, finding.id) as stored:
                stored.evidence[0], stored.revalidated_against = place, key


def _names(now: Location) -> Iterator[str]:
    yield from (symbol.name for symbol in now.file.enclosing(now.span[0])[-1:] if not is_common(symbol.name))
    uses = uses_on(now.file, range(now.span[0], now.span[1] + 1))
    yield from (each.name for each in uses if each.called and not is_common(each.name))


def _code(packet: list[_Case]) -> str:
    # Findings in one file share its heading, and each line is shown once.
    files = {unit.file.path: unit.file for case in packet for unit in case.units}
    units = [UnitWithContext(files[unit.file.path], unit.rows) for case in packet for unit in case.units]
    return "\n\n".join([*(case.text for case in packet), f"# The code now\n{render_units(units)}"])


def check_findings(
    workspace: Workspace, runner: Runner, findings: Sequence[Finding], patch: PatchAttempt | None = None
) -> Revalidator:
    run = Run(
        command="revalidate",
        status="cancelled",  # unless it gets to the end
        root_path=str(workspace.root),
        head_sha=workspace.git and workspace.git.commit("HEAD"),
        provider=runner.name,
        model=runner.model,
    )
    revalidation = Revalidator(workspace, runner, run, patch)
    try:
        revalidation.check(findings)
        if failed := [error for error in revalidation.errors if error.status is not Exit.WAITING]:
            run.status, run.errors = "failed", [RunError(message=mask(each.message), code=each.code) for each in failed]
        else:
            run.status = "waiting" if revalidation.errors else "completed"
    finally:
        run.finding_ids, run.usage, run.finished_at = list(revalidation.outcomes), runner.usage, base.now()
        run.patch_attempt_ids = [patch.id] if patch else []
        workspace.store.save(run)
    return revalidation


@dataclass(frozen=True)
class RevalidationResult:
    """What `revalidate` found."""

    outcomes: dict[str, Revalidated]  # by finding id
    calls: int
    findings: list[Finding]  # as they were before


def revalidate(
    workspace: Workspace,
    finding_ids: Sequence[str] = (),
    *,
    filters: Filters | None = None,
    since: str | None = None,
    include_dirty: bool = False,
    limit: int | None = None,
    provider: ProviderChoice | None = None,
    progress: Listener = ignore,
) -> RevalidationResult:
    """Ask whether findings still hold: those named, else those that `filters` leave (by default, the open ones).

    Each outcome is saved as it comes. If a call fails, its error is raised at the end.
    """
    runner = Runner(provider or ProviderChoice(), workspace.config.provider, workspace.store.folder)
    named = {finding.id: finding for finding in (find_finding(workspace, name) for name in finding_ids)}
    findings = list(named.values()) or filter_findings(workspace, filters or Filters(status="open"))
    if since or include_dirty:
        findings = _touched(workspace, findings, since, include_dirty)
    progress(Progress("start", {"findings": len(findings[:limit])}))
    done = check_findings(workspace, runner, findings[:limit])
    for name, outcome in done.outcomes.items():
        progress(Progress("finding", {"id": name, "outcome": outcome.status, "reasoning": outcome.reasoning[:200]}))
    if done.errors:
        first, *others = sorted(done.errors, key=lambda error: error.status is Exit.WAITING)
        for other in others:
            if isinstance(first, Waiting) and isinstance(other, Waiting):
                first.include(other)
        raise first
    return RevalidationResult(done.outcomes, runner.usage.calls, findings[:limit])


def _touched(workspace: Workspace, findings: list[Finding], since: str | None, include_dirty: bool) -> list[Finding]:
    git = workspace.require_git("--since" if since else "--include-dirty")
    change = compare(git, ChangeChoice(since, include_dirty=include_dirty, own_commits=False))
    changed = {path for entry in change.entries for path in (entry.path, entry.old_path)}
    features = {
        each.id for each in workspace.store.all(Feature) if any(file.path in changed for file in each.owned_files)
    }
    return [each for each in findings if each.feature_id in features or any(at.path in changed for at in each.evidence)]
