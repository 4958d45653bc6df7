"""Validating a patch in the real tree: its tests fail without the fix and pass with it, and the other checks hold."""

import os
import re
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from clawsweep import processes
from clawsweep.fix.commands import Check, Checks
from clawsweep.fix.contents import Contents, edited, read_contents, text_of
from clawsweep.fix.journal import Journal
from clawsweep.fix.patch import Edit, Rejected, replacements
from clawsweep.fix.proof import DefectTests, complaints, newly_broken, why_no_test_starts
from clawsweep.fix.startup import cannot_load, cannot_start, missing_from
from clawsweep.fix.test_changes import tests_in
from clawsweep.fix.test_reports import (
    UNNAMED,
    TestReport,
    jvm_reports,
    read_report,
    report_variables,
    short_name,
    with_report,
)
from clawsweep.fix.worktree import content_of, private_folder
from clawsweep.fix.worktree_guard import WorktreeGuard
from clawsweep.progress import Listener, Progress, ignore
from clawsweep.providers.environment import keyless_environment
from clawsweep.repo.env_files import env_file_values
from clawsweep.repo.policy import is_test
from clawsweep.secrets import mask
from clawsweep.source.index import SourceFile
from clawsweep.state.files import write_atomically
from clawsweep.state.patches import CommandResult, Proof, Stage
from clawsweep.text import digest
from clawsweep.workspace import Workspace

TIMEOUT_VARIABLE = "CLAWPATCH_VALIDATION_TIMEOUT_MS"
_KEPT_OUTPUT = 8_000
_WITHHELD_VARIABLE = re.compile(
    r"API_?KEY|TOKEN|PRIVATE_KEY|WEBHOOK|_PAT$|^AWS_SECRET|^GITHUB_(ENV|OUTPUT|PATH|STATE)$|^GIT_(DIR|INDEX_FILE|WORK_TREE)$"
    r"|^(CLAWPATCH|CLAWSWEEPER)_.*(KEY|SECRET|HEADERS)",
    re.IGNORECASE,
)
_COLOR = re.compile(r"\x1b\[[\d;]*m")
_MOST_NAMED = 100
_NO_CHECKS = "There is no command to check it with. Run `clawsweep init`, and set commands.test in its file."


class CommandFailed(Rejected):
    """The refusal of a patch because of a command's result."""

    def __init__(self, problem: str, result: CommandResult) -> None:
        super().__init__(f"`{result.command}` {problem}")
        self.output = output_of(result)


class CommandRun(NamedTuple):
    result: CommandResult
    tests: TestReport
    output: str  # whole and unmasked, only for comparing runs


@dataclass
class Trial:
    """The validation of one patch. `edits` follows a formatter's changes to the patch's own lines."""

    journal: Journal
    guard: WorktreeGuard
    unpatched: Contents
    edits: list[Edit]
    progress: Listener
    on_result: Callable[[CommandResult], None]
    _runs: dict[object, CommandRun] = field(default_factory=dict)

    def prove(self, checks: Checks, *, expects_failure: bool) -> tuple[Proof, str]:
        """Return the patch's proof and a sentence about it, leaving the patch applied. Raise Rejected if it fails."""
        self._state("after")  # a patch that cannot be written is refused before anything runs
        checks, new_tests = checks.covering(edit.path for edit in self.edits), tests_in(self.edits)
        own = checks.for_tests([edit.path for edit in new_tests])
        others = checks.in_order()
        stage: Stage = "tests-only" if new_tests else "before"
        failing = {}
        if expects_failure and new_tests != self.edits:
            runs = {each: self._run(each, stage) for each in own or [c for c in others if c.kind == "test"][:1]}
            failing = {check: run for check, run in runs.items() if not run.result.passed}
            if own and not failing:
                raise CommandFailed("passes without the fix, so the new test proves nothing", runs[own[0]].result)
        red = [check for check in (*own, *others) if not self._holds(check, own=check in own)]
        red += [check for check in own if not self._holds(check, own=True)]  # runs only if a formatter changed it
        proof: tuple[Proof, str] = "unvalidated", _NO_CHECKS
        if red:
            proof = "unvalidated", f"`{mask(red[0].command)}` fails both with and without the patch."
        elif own or others:
            proof = self._proof_from(failing, stage, checks.nearest_tests)
        self.journal.put(self._state("after"))
        return proof

    def _proof_from(self, failing: dict[Check, CommandRun], stage: Stage, nearest: Sequence[str]) -> tuple[Proof, str]:
        """Look for a test that failed because of the defect, and that fails again now that it has passed."""
        doubt = "no test was seen to fail without the fix"
        contents = {path: content_of(self.journal.workspace.root / path) for path in nearest if failing}
        files = [SourceFile(path, text_of(content) or "") for path, content in contents.items()]
        for check, run in failing.items():
            tests = DefectTests(self.edits, files)
            if not (names := tests.failing(run.tests)):
                doubt = "without the fix the test only times out" if run.result.timed_out else tests.why_none(run.tests)
                continue
            if passed := self._run(check, "after").tests.passed:  # a test that is now skipped proves nothing
                names &= {*passed, UNNAMED}
            if names := names & tests.failing(self._run(check, stage, again=True).tests):
                name = mask(short_name(min(names))) or "A test"
                return "proven", f"{name} fails twice without the fix and passes with it, and every check passes."
            doubt = "the test that failed without the fix did not fail again"
        return "validated", f"Every check passes, but {doubt}."

    def _holds(self, check: Check, *, own: bool) -> bool:
        """Say whether a command passes with the patch. Raise Rejected if it fails in a way that it did not before."""
        after = self._run(check, "after")
        if not after.result.passed:  # some formatters fail when they change a file; an unchanged patch is not rerun
            after = self._run(check, "after")
        if after.result.passed:
            return True
        if after.result.timed_out:
            raise CommandFailed(f"timed out; {TIMEOUT_VARIABLE} sets the limit", after.result)
        before = self._run(check, "before")
        if before.result.passed:
            raise CommandFailed(f"failed with exit status {after.result.exit_code}", after.result)
        if broken := newly_broken(before.tests, after.tests, strict=own):
            names = ", ".join(name.strip() for name in broken[:3]) or "its output differs"
            raise CommandFailed(f"has failures that it did not have without the patch: {names}", after.result)
        for path in (edit.path for edit in self.edits if edit.before and not is_test(edit.path)):
            if check.kind != "test" and complaints(after.output, path) > complaints(before.output, path):
                raise CommandFailed(f"has more complaints about {path} than without the patch", after.result)
        return False

    def _state(self, stage: Stage) -> Contents:
        applied = {"before": [], "tests-only": tests_in(self.edits), "after": self.edits}[stage]
        return edited(self.unpatched, applied)

    def _run(self, check: Check, stage: Stage, *, again: bool = False) -> CommandRun:
        state = self._state(stage)
        if known := self._runs.get(key := (check.command, again, *state.values())):
            return known
        self.journal.put(state)
        workspace = self.journal.workspace
        untouched_by_user = read_contents(workspace.root, state) == state

        def run() -> None:
            if key in self._runs:  # the guard repeats a formatter
                execute(check, workspace.root, stage)
            else:
                self._runs[key] = run_check(check, workspace.root, stage, self.progress)
                self.on_result(self._runs[key].result)

        rewritten = self.guard.watch(run, state, rewrites=check.rewrites, follows=bool(self._runs))
        if stage == "after" and untouched_by_user:
            self.edits = [_formatted(edit, rewritten.get(edit.path)) for edit in self.edits]
        return self._runs[key]


def require_start(
    workspace: Workspace, guard: WorktreeGuard, checks: Checks, subject: str, scope: Collection[str], progress: Listener
) -> None:
    """Raise an error if the checks cannot start. The first test command is run once to see that its tests load.

    A missing package that `subject` imports is no obstacle, nor is an error in a file of `scope`: it may be the defect.
    """
    checks.require_programs()
    if not (check := next((each for each in checks.in_order() if each.kind == "test"), None)):
        return
    has_started = private_folder(workspace) / "started" / digest(check.command, os.environ.get("PATH", ""))[:16]

    def run() -> None:
        result, tests, _ = run_check(check, workspace.root, "before", progress)
        missing = None if tests.passed else missing_from(result)
        if missing and not re.search(rf"\b(?:import|from|require)\W+{re.escape(missing)}\b", subject):
            raise cannot_start(check.kind, result.command, missing)
        if not missing and (reason := why_no_test_starts(tests, scope)):
            raise cannot_load(result.command, mask(reason, env_file_values(workspace.root))[:300])

    if not has_started.exists():
        guard.watch(run, (), rewrites=False)
        write_atomically(has_started, "")


def _formatted(edit: Edit, content: bytes | None) -> Edit:
    """Return the edit with a formatter's version of its file, unless that also changes the user's lines."""
    if content is None:
        return edit
    formatted = edit._replace(after=text_of(content))
    return formatted if formatted.after != edit.before and _replaced_lines(formatted) <= _replaced_lines(edit) else edit


def timeout() -> float:
    return processes.timeout_seconds(TIMEOUT_VARIABLE, 600_000)


def execute(check: Check, root: Path, stage: Stage) -> CommandResult:
    """Run a command in the user's files, without model keys or tokens, and return its masked result."""
    return run_check(check, root, stage, ignore).result


def run_check(check: Check, root: Path, stage: Stage, progress: Listener) -> CommandRun:
    """Do as `execute` does, with progress events and with the report of a test command."""
    environment = {name: value for name, value in keyless_environment().items() if not _WITHHELD_VARIABLE.search(name)}
    # Python would reuse the bytecode of a file that is swapped, within a second, for one of the same size.
    environment |= {"PYTHONDONTWRITEBYTECODE": "1", "NO_COLOR": "1"}
    command, step = check.command, {"stage": stage, "command": mask(check.command)}
    progress(Progress("run", step))
    with TemporaryDirectory(prefix="clawsweep-report-", ignore_cleanup_errors=True) as name:
        if check.kind == "test":
            command = with_report(command, root, Path(name))
            environment |= report_variables(environment, Path(name))
        start, clock = time.time(), time.monotonic()
        done = processes.run(command, cwd=root, env=environment, timeout=timeout())
        seconds = time.monotonic() - clock
        tests, stdout = TestReport(), _COLOR.sub("", done.stdout)
        if check.kind == "test":
            files = [*sorted(Path(name).iterdir()), *jvm_reports(command, root, start)]
            tests, stdout = read_report(files, stdout, _COLOR.sub("", done.stderr))
    # Lines that name the report would make each rerun's prompt a new one.
    stdout, stderr = (re.sub(rf"(?m)^.*{os.path.basename(name)}.*\n", "", text) for text in (stdout, done.stderr))
    if check.kind == "test" and done.status and not tests.failures:
        tests.failures[UNNAMED] = "" if done.timed_out else f"{stdout}\n{stderr}".strip()[-100_000:]
    secrets = env_file_values(root) if stdout or stderr else []
    tests.failures = {mask(name, secrets): text for name, text in tests.failures.items()}
    tests.passed = set(mask("\n".join(tests.passed), secrets).splitlines())
    result = CommandResult(
        command=step["command"],
        kind=check.kind,
        cwd=str(root),
        exit_code=None if done.timed_out else done.status,
        duration_ms=round(seconds * 1000),
        stdout=_shortened(stdout, secrets),
        stderr=_shortened(stderr, secrets),
        stage=stage,
        timed_out=done.timed_out,
        failed_tests=[name.strip() for name in tests.failures if name][:_MOST_NAMED],
    )
    progress(Progress("ran", step | {"result": result.outcome, "seconds": round(seconds, 1)}))
    return CommandRun(result, tests, f"{stdout}\n{stderr}")


def output_of(result: CommandResult) -> str:
    return f"{result.stdout}\n{result.stderr}".strip()


def _shortened(output: str, secrets: Sequence[str]) -> str:
    """Return the masked start and end of output, since compilers put the cause first and test runners last."""
    half = _KEPT_OUTPUT // 2
    output = mask(output if len(output) < 200_000 else f"{output[:100_000]}\n{output[-100_000:]}", secrets)
    return output if len(output) <= _KEPT_OUTPUT else f"{output[:half]}\n[...]\n{output[-half:]}"


def _replaced_lines(edit: Edit) -> set[int]:
    return {index for change in replacements(edit.before, edit.after) for index in change.at.old}
