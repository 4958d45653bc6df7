"""Finding out, before a patch is paid for, whether the project's commands can start."""

import os
import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from clawsweep import processes
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.state.patches import CommandResult

_COMMAND = re.compile(r"(?P<cd>cd [^&]+ && )?(?P<program>[\w./-]+)(?P<rest>\s.*)?", re.DOTALL)
_MISSING_PACKAGE = re.compile(
    r"No module named '?([\w-]+)|Cannot find (?:module|package) '([@\w][^']*)'|Could not find gem '([\w-]+)"
    r"|cannot load such file -- (\S+)|(\S+): (?:command not found|not found$)|make\S*: (\S+): No such file",
    re.MULTILINE,
)
_SOME_PASSED = re.compile(r"\b[1-9]\d* pass|\bpass [1-9]|^ok ", re.MULTILINE)
_NOT_RUN = (126, 127, 9009)  # what shells exit with when they cannot run a program


def runnable(command: str, root: Path) -> str | None:
    """Return the command, or one that does the same with the tools at hand, or None if no such program is here."""
    return next((each for each in (command, *_substitutes(command)) if has_program(each, root)), None)


def has_program(command: str, root: Path) -> bool:
    """Say whether the shell finds a command's first program. One that cannot be told counts as found."""
    parts = _COMMAND.fullmatch(command)
    if not parts or sys.platform == "win32":
        return True
    question = f"{parts['cd'] or ''}command -v {parts['program']}"
    return not processes.run(["sh", "-c", question], cwd=root, env=os.environ, timeout=60).status


def missing_from(result: CommandResult) -> str | None:
    """Return the name of the program or package whose absence stopped a command."""
    output = f"{result.stdout}\n{result.stderr}"
    if result.passed or _SOME_PASSED.search(output):
        return None
    found = _MISSING_PACKAGE.search(output)
    return found[found.lastindex or 0] if found else "its program" if result.exit_code in _NOT_RUN else None


def cannot_start(kind: str | None, command: str, missing: str | None = None) -> ClawsweepError:
    """Return the error for a command that cannot start, which says what to configure."""
    parts = _COMMAND.fullmatch(command)
    missing = missing or (parts["program"] if parts else command)
    return _cannot_validate(f"`{command}` cannot start: {missing} was not found", "Install it", kind)


def cannot_load(command: str, reason: str) -> ClawsweepError:
    """Return the error for a test command of which no test gets to run."""
    return _cannot_validate(f"`{command}` can run none of its tests: {reason}", "Mend that", "test")


def _cannot_validate(problem: str, remedy: str, kind: str | None) -> ClawsweepError:
    hint = (
        f"{remedy}, activate the project's environment, or set commands.{kind}\n"
        "in .clawpatch/config.json (`clawsweep init` writes one). Then run `fix` again."
    )
    return ClawsweepError(problem, Exit.USAGE, hint, "cannot-validate")


def _substitutes(command: str) -> Iterator[str]:
    if not (parts := _COMMAND.fullmatch(command)):
        return
    cd, line = parts["cd"] or "", parts["program"] + (parts["rest"] or "")
    if script := re.fullmatch(r"(?:pnpm|yarn|bun) (run \S+)(.*)", line):
        yield f"{cd}npm {script[1]}{' --' * bool(script[2])}{script[2]}"
        return
    line = re.sub(r"^(?:(?:uv|poetry|pdm|pipenv) run|bundle exec) ", "", line)
    yield cd + line
    yield cd + re.sub(r"^python ", "python3 ", line)
    up = "../" * (shlex.split(cd)[1].count("/") + 1) if cd else ""
    yield from (f"{cd}{way}{folder}/bin/{line}" for way in dict.fromkeys(["", up]) for folder in (".venv", "venv"))
