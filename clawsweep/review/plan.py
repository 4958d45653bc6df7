"""Everything that is decided before a model is called."""

from collections.abc import Iterator
from dataclasses import dataclass

from clawsweep.changes.changed_symbols import is_common
from clawsweep.changes.target import Target, change_target
from clawsweep.changes.units import Unit, units_of
from clawsweep.checks import run_checks
from clawsweep.context.sources import UnitWithContext, with_context
from clawsweep.findings.claim import Claim
from clawsweep.findings.known import KnownFindings
from clawsweep.providers.runner import Runner
from clawsweep.providers.tokens import estimate_tokens
from clawsweep.review.cache import Results
from clawsweep.review.packets import pack
from clawsweep.review.prompting import Prompter
from clawsweep.review.request import ReviewRequest
from clawsweep.source.index import Index
from clawsweep.source.languages import is_source
from clawsweep.state.runs import FileAccount
from clawsweep.text import plural
from clawsweep.workspace import Workspace

NO_MODEL = "none"
_LONGEST_SURROUNDING = 2000  # characters in an unchanged line; a longer one is data, and is left out
_AUDIT_BATCH = 3000  # units whose names are searched for together


@dataclass(eq=False)
class Packet:
    units: list[UnitWithContext]
    known: list[str]
    prompt: str

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(unit.file.path for unit in self.units))

    @property
    def estimated_tokens(self) -> int:
        return estimate_tokens(self.prompt)


@dataclass
class Plan:
    request: ReviewRequest
    target: Target
    runner: Runner
    prompter: Prompter
    checked: list[Claim]  # from the built-in checks
    units: list[UnitWithContext]
    results: Results
    packets: list[Packet]

    @property
    def needs_verifying(self) -> bool:
        return self.request.verify and any(result.is_unverified for result in self.results.by_unit.values())


def make_plan(workspace: Workspace, request: ReviewRequest, *, dry_run: bool = False) -> Plan:
    target = _find_target(workspace, request, dry_run)
    runner = Runner(request.provider, target.workspace.config.provider, workspace.store.folder)
    prompter = Prompter(target, request, runner.prompt_limit)
    bare = [] if runner.name == NO_MODEL else _units(target, prompter.code_limit)
    units: list[UnitWithContext] = []
    for start in range(0, len(bare), _AUDIT_BATCH):
        units += with_context(bare[start : start + _AUDIT_BATCH], target.index)
    checked = run_checks(target.diff) if target.diff else []  # after the context, whose search finds most of its names
    if request.mode == "deslopify":
        _note_use_counts(units, target.index)
    results = Results(prompter.keys(units, f"{runner.fingerprint} {request.tools}"), target.index)
    if request.fail_on and results.lost_a_finding:
        results.by_unit.clear()
    groups = pack([unit for unit in units if unit not in results.by_unit], prompter.code_limit)
    packets = (
        list(
            _packets(
                groups,
                KnownFindings(
                    target, gated=request.fail_on is not None, accept_new_dismissals=request.accept_new_dismissals
                ),
                checked,
                prompter,
            )
        )
        if groups
        else []
    )
    return Plan(request, target, runner, prompter, checked, units, results, packets)


def _packets(
    groups: list[list[UnitWithContext]], memory: KnownFindings, checked: list[Claim], prompter: Prompter
) -> Iterator[Packet]:
    for group in groups:
        known = memory.prompt_lines(group)
        paths = {unit.file.path for unit in group} | {each.file.path for unit in group for each in unit.context}
        known += [
            f"(already reported; do not repeat) {c.place.location} {c.title}" for c in checked if c.place.path in paths
        ]
        yield Packet(group, known, prompter.review(group, known))


def _find_target(workspace: Workspace, request: ReviewRequest, dry_run: bool) -> Target:
    target = None
    if request.change and (workspace.git or not request.or_next_feature):
        target = change_target(workspace, request.change, gated=request.fail_on is not None)
        has_model = (request.provider.name or workspace.config.provider.name) != NO_MODEL
        if not request.features and not (target.is_empty and request.or_next_feature and has_model):
            return target
    from clawsweep.review import selection  # brings in the mappers, which a plain branch review does without

    if target and request.features:
        selection.narrow_change(target, request.features)
        return target
    features = selection.feature_target(workspace, request, dry_run)
    if target:
        features.checked_since, features.choice = target.checked_since, target.choice
    return features


def _units(target: Target, limit: int) -> list[Unit]:
    units, longest = [], limit - 200
    for file in target.files:
        own = units_of(file, limit // 3)
        fitting = [_without_long_lines(unit, longest) for unit in own]
        if sum(map(_changed_rows, fitting)) < sum(map(_changed_rows, own)):
            # The file's other changes are still reviewed, so that one long line hides no more than itself.
            fitting = list(filter(_changed_rows, fitting))
            reason = f"has a line over the limit of {longest:,} characters"
            gap = file.new is not None and is_source(file.path, file.new.text[:2].encode())
            target.skipped.append(FileAccount(path=file.path, status="skipped", reason=reason, gap=gap))
        units += [unit for unit in fitting if unit.rows or not file.hunks]
    if target.change:
        return units
    from clawsweep.review.selection import owned_units

    return owned_units(target, units)


def _without_long_lines(unit: Unit, longest: int) -> Unit:
    if unit.size <= min(longest, _LONGEST_SURROUNDING):
        return unit
    rows = [row for row in unit.rows if len(unit.text_of(row)) <= (longest if row.changed else _LONGEST_SURROUNDING)]
    return Unit(unit.file, rows)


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
