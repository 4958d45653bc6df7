"""Everything that is decided before a model is called: the target, its units and their cache keys."""

from dataclasses import dataclass
from functools import cached_property

from clawsweep.changes.target import Target
from clawsweep.changes.units import Unit, units_of
from clawsweep.checks import run_checks
from clawsweep.context.lookups import Lookups
from clawsweep.context.sources import UnitWithContext, with_context
from clawsweep.findings.claim import Claim
from clawsweep.findings.known import KnownFindings
from clawsweep.providers.runner import Runner
from clawsweep.repo.file_kinds import is_data
from clawsweep.review.cache import ResultCache, Results
from clawsweep.review.lint_reports import lint_claims
from clawsweep.review.prompting import Prompter
from clawsweep.review.request import ReviewRequest
from clawsweep.review.selection import NO_MODEL, choose_target, is_within, owned_units
from clawsweep.source.index import Index
from clawsweep.source.resolve.guesses import is_common
from clawsweep.state.runs import FileAccount
from clawsweep.text import plural
from clawsweep.workspace import Workspace

_LONGEST_SURROUNDING = 2000  # characters in an unchanged line; a longer one is data, and is left out
_AUDIT_BATCH = 3000  # units whose names are searched for together


@dataclass(frozen=True)
class Plan:
    request: ReviewRequest
    target: Target
    runner: Runner
    prompter: Prompter
    lookups: Lookups
    units: list[UnitWithContext]
    skipped: list[FileAccount]
    checked: list[Claim]  # from the built-in checks and the team's linters
    cache: ResultCache

    @cached_property
    def cached(self) -> Results:
        """The results that earlier runs left. One that lost a claim which this gate would mind is asked for again."""
        results = self.cache.load().items()
        return {
            unit: each for unit, each in results if not any(self.request.fails_gate(d.severity) for d in each.dropped)
        }

    @cached_property
    def known(self) -> KnownFindings:
        return KnownFindings(
            self.target,
            gated=self.request.fail_on is not None,
            accept_new_dismissals=self.request.accept_new_dismissals,
        )


def make_plan(workspace: Workspace, request: ReviewRequest, *, dry_run: bool = False) -> Plan:
    """The plan of a review. It calls no model, and with `dry_run` saves no map."""
    target = choose_target(workspace, request, dry_run=dry_run)
    runner = Runner(request.provider, target.workspace.config.provider, workspace.store.folder)
    return plan_within(runner.prompt_limit, request, target, runner)


def plan_within(limit: int | None, request: ReviewRequest, target: Target, runner: Runner) -> Plan:
    """The plan for prompts of at most `limit` characters."""
    prompter = Prompter(target, request, limit)
    bare, too_long = ([], []) if runner.name == NO_MODEL else _units(target, prompter.code_limit)
    units: list[UnitWithContext] = []
    for start in range(0, len(bare), _AUDIT_BATCH):
        units += with_context(bare[start : start + _AUDIT_BATCH], target.index)
    if request.mode == "deslopify":
        _note_use_counts(units, target.index)
    # After the context, whose search finds most of their names.
    checked = [
        claim
        for claim in (run_checks(target.diff) if target.diff else [])
        if any(is_within(each.path, request.paths) for each in claim.evidence)
    ]
    checked += lint_claims(request.lint_reports, target)
    lookups = Lookups(target, prompter.lookup_page)
    cache = ResultCache(prompter.keys(units, f"{runner.fingerprint} {request.tools}"), target, lookups)
    return Plan(request, target, runner, prompter, lookups, units, [*target.skipped, *too_long], checked, cache)


def _units(target: Target, limit: int) -> tuple[list[Unit], list[FileAccount]]:
    """The units to review, and an account of each file that has a changed line too long for a prompt."""
    units, too_long, longest = [], [], limit - 200
    for file in target.files:
        own = units_of(file, limit // 3)
        fitting = [_without_long_lines(unit, longest) for unit in own]
        if sum(map(_changed_rows, fitting)) < sum(map(_changed_rows, own)):
            # The file's other changes are still reviewed, so that one long line hides no more than itself.
            fitting = list(filter(_changed_rows, fitting))
            reason = f"has a line over the limit of {longest:,} characters"
            gap = file.new is not None and not is_data(file.path)
            too_long.append(FileAccount(path=file.path, status="skipped", reason=reason, gap=gap))
        units += [unit for unit in fitting if unit.rows or not file.hunks]
    return units if target.change else owned_units(target, units), too_long


def _without_long_lines(unit: Unit, longest: int) -> Unit:
    if unit.size <= min(longest, _LONGEST_SURROUNDING):
        return unit
    rows = [row for row in unit.rows if len(unit.text_of(row)) <= (longest if row.changed else _LONGEST_SURROUNDING)]
    return Unit(unit.file, rows, unit.notes)


def _changed_rows(unit: Unit) -> int:
    return len(unit.added) + len(unit.removed)


def _note_use_counts(units: list[UnitWithContext], index: Index) -> None:
    declared = [
        (unit, symbol.name)
        for unit in units
        if (file := unit.file.new)
        for line in unit.added
        if (symbol := file.symbol_at(line))
        and symbol.line == line
        and symbol.kind != "block"
        and not is_common(symbol.name)
    ]
    mentions = index.mentions([name for _, name in declared])
    for unit, name in declared:
        if (uses := len(mentions[name]) - 1) <= 2:
            unit.notes.append(f"{name} is named on {plural(max(uses, 0), 'other source line')} in the repository.")
