"""Trying a patch in the real tree: its tests fail without the fix and pass with it, and the other checks hold."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from clawsweep import processes
from clawsweep.fix.commands import Check, Checks
from clawsweep.fix.contents import Contents, edited, read_contents, text_of
from clawsweep.fix.journal import Journal
from clawsweep.fix.patch import Edit, Rejected, replacements
from clawsweep.fix.test_changes import tests_in
from clawsweep.fix.worktree_guard import WorktreeGuard
from clawsweep.providers.environment import keyless_environment
from clawsweep.secrets import mask
from clawsweep.state.patches import CommandResult, Proof, Stage

TIMEOUT_VARIABLE = "CLAWPATCH_VALIDATION_TIMEOUT_MS"
_KEPT_OUTPUT = 8_000
_WITHHELD_VARIABLE = re.compile(
    r"API_?KEY|TOKEN|PRIVATE_KEY|WEBHOOK|_PAT$|^AWS_SECRET|^GITHUB_(ENV|OUTPUT|PATH|STATE)$|^GIT_(DIR|INDEX_FILE|WORK_TREE)$"
    r"|^(CLAWPATCH|CLAWSWEEPER)_.*(KEY|SECRET|HEADERS)",
    re.IGNORECASE,
)
_FAILURE_LINE = re.compile(r"\W*+(?:FAIL|ERROR|not ok|\d++\) )|\s*+[\u2716\u00d7\u25cf]|.*\bFAILED$")


class CommandFailed(Rejected):
    def __init__(self, problem: str, result: CommandResult) -> None:
        super().__init__(f"`{result.command}` {problem}")
        self.output = output_of(result)


@dataclass
class Trial:
    """One patch on trial. `edits` follows a formatter's changes to the patch's own lines."""

    journal: Journal
    guard: WorktreeGuard
    edits: list[Edit]
    on_start: Callable[[str, Stage], None]
    on_result: Callable[[CommandResult], None]
    _results: dict[object, CommandResult] = field(default_factory=dict)

    def prove(self, checks: Checks, *, expects_failure: bool) -> Proof:
        """Leaves the whole patch applied, or raises Rejected."""
        self._state("after")  # a patch that cannot be written is refused before anything runs
        checks, new_tests = checks.covering(edit.path for edit in self.edits), tests_in(self.edits)
        own = checks.for_tests([edit.path for edit in new_tests])
        others = checks.in_order()
        witnesses = own or [check for check in others if check.kind == "test"][:1]
        failing = []
        if expects_failure and new_tests != self.edits:
            stage: Stage = "tests-only" if new_tests else "before"
            failing = [check for check in witnesses if not self._run(check, stage).passed]
            if own and not failing:
                raise CommandFailed("passes without the fix, so the new test proves nothing", self._run(own[0], stage))
        verdicts = [self._holds(check, own=check in own) for check in (*own, *others)]
        verdicts += [self._holds(check, own=True) for check in own]  # runs again only if a formatter changed the patch
        self.journal.put(self._state("after"))
        if not verdicts or not all(verdicts):
            return "unvalidated"
        return "proven" if failing else "validated"

    def _holds(self, check: Check, *, own: bool) -> bool:
        """False where the command fails without the patch too, and so says nothing about it."""
        after = self._run(check, "after")
        if not after.passed:  # some formatters fail when they change a file; on the same patch nothing runs again
            after = self._run(check, "after")
        if after.passed:
            return True
        if after.timed_out:
            raise CommandFailed(f"timed out; {TIMEOUT_VARIABLE} sets the limit", after)
        before = self._run(check, "before")
        # The patch's own test must pass, even among tests that were failing already.
        if before.passed or (own and not _failures(after) <= _failures(before)):
            raise CommandFailed(f"failed with exit status {after.exit_code}", after)
        return False

    def _state(self, stage: Stage) -> Contents:
        applied = {"before": [], "tests-only": tests_in(self.edits), "after": self.edits}[stage]
        return edited(self.journal.entry.before, applied)

    def _run(self, check: Check, stage: Stage) -> CommandResult:
        state = self._state(stage)
        if known := self._results.get(key := (check.command, *state.values())):
            return known
        self.journal.put(state)
        self.on_start(check.command, stage)
        workspace = self.journal.workspace
        untouched_by_user = read_contents(workspace.root, state) == state

        def run() -> None:
            result = execute(check, workspace.root, stage)
            if self._results.setdefault(key, result) is result:
                self.on_result(result)

        rewritten = self.guard.watch(run, state, rewrites=check.rewrites)
        if stage == "after" and untouched_by_user:
            self.edits = [_formatted(edit, rewritten.get(edit.path)) for edit in self.edits]
        return self._results[key]


def _formatted(edit: Edit, content: bytes | None) -> Edit:
    """A formatter's version of a file joins the patch, unless it also changes lines that are the user's."""
    if content is None:
        return edit
    formatted = edit._replace(after=text_of(content))
    return formatted if formatted.after != edit.before and _replaced_lines(formatted) <= _replaced_lines(edit) else edit


def timeout() -> float:
    return processes.timeout_seconds(TIMEOUT_VARIABLE, 600_000)


def execute(check: Check, root: Path, stage: Stage) -> CommandResult:
    environment = {name: value for name, value in keyless_environment().items() if not _WITHHELD_VARIABLE.search(name)}
    # Python would reuse the bytecode of a file that is swapped, within a second, for one of the same size.
    environment |= {"PYTHONDONTWRITEBYTECODE": "1", "NO_COLOR": "1"}
    start = time.monotonic()
    done = processes.run(check.command, cwd=root, env=environment, timeout=timeout())
    return CommandResult(
        command=mask(check.command),
        kind=check.kind,
        cwd=str(root),
        exit_code=None if done.timed_out else done.status,
        duration_ms=round((time.monotonic() - start) * 1000),
        stdout=_shortened(done.stdout),
        stderr=_shortened(done.stderr),
        stage=stage,
        timed_out=done.timed_out,
    )


def output_of(result: CommandResult) -> str:
    return f"{result.stdout}\n{result.stderr}".strip()


def _shortened(output: str) -> str:
    """Compilers put the cause first and test runners last. Masking comes before a cut could split a credential."""
    half = _KEPT_OUTPUT // 2
    output = mask(output if len(output) < 200_000 else f"{output[:100_000]}\n{output[-100_000:]}")
    return output if len(output) <= _KEPT_OUTPUT else f"{output[:half]}\n[...]\n{output[-half:]}"


def _failures(result: CommandResult) -> set[str]:
    """The lines that name what failed, else the last one, without their counts and timings."""
    output = output_of(result).splitlines()
    lines = list(filter(_FAILURE_LINE.match, output)) or output[-1:]
    return {re.sub(r"(?<![\w\[-])\d[\d.]*", "", line).strip() for line in lines}


def _replaced_lines(edit: Edit) -> set[int]:
    return {index for change in replacements(edit.before, edit.after) for index in change.at.old}
