"""Running an agent program for one call, away from the user's checkout."""

import contextlib
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from clawsweep import processes
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.processes import MAX_OUTPUT_BYTES, Finished
from clawsweep.providers.base import Request
from clawsweep.providers.environment import agent_environment
from clawsweep.providers.events import first_event
from clawsweep.providers.failures import CallFailed, failure, timed_out, too_much_output, unavailable
from clawsweep.providers.prompts import prompt_text, with_schema
from clawsweep.providers.settings import provider_timeout
from clawsweep.providers.tool_server import serving
from clawsweep.secrets import mask
from clawsweep.state.runs import Usage
from clawsweep.text import decode

# Far more than is kept, since some agents repeat the whole message so far with each token.
MAX_PRINTED_BYTES = 1_000_000_000


class Call:
    """One run of an agent program: its temporary files, the `folder` in which it starts, and its MCP server."""

    def __init__(self, request: Request, scratch: Path, folder: Path, tool_command: list[str]) -> None:
        self.tool_command = tool_command  # starts the MCP server of the request's tools; empty without any
        self.request = request
        self.scratch = scratch
        self.folder = folder

    @property
    def prompt(self) -> str:
        """The prompt with the schema written in, for an agent that has no flag for one."""
        workdir = self.request.workdir
        if workdir in (None, self.folder):
            return with_schema(self.request)
        return f"{prompt_text('elsewhere').format(folder=workdir)}\n\n{with_schema(self.request)}"

    def file(self, name: str, content: str) -> str:
        """Writes a temporary file for the agent to read, and returns its path."""
        (self.scratch / name).write_bytes(content.encode(errors="replace"))
        return str(self.scratch / name)

    def run(self, program: str | None, args: Sequence[str], env: Mapping[str, str], stdin: str = "") -> Finished:
        assert program, "the runner calls no agent that is missing"
        env = {**env, "PWD": str(self.folder)}
        try:
            done = processes.run(
                [program, *args],
                cwd=self.folder,
                env=env,
                timeout=self.request.timeout,
                stdin=stdin,
                most_bytes=MAX_PRINTED_BYTES,
            )
        except OSError as error:
            raise unavailable(f"{program} cannot be started: {error}") from error
        if done.printed > MAX_PRINTED_BYTES:
            raise too_much_output(self.request.settings.name, MAX_PRINTED_BYTES)
        return done

    def failure(
        self, done: Finished, said: object = None, status: object = None, usage: Usage | None = None
    ) -> CallFailed:
        """Returns the error for a run that gave no answer, from what the agent `said`, or else from its last lines."""
        name = self.request.settings.name
        if done.timed_out:
            error = timed_out(self.request)
        elif done.printed > MAX_OUTPUT_BYTES and not (said or done.status):
            error = too_much_output(name, MAX_OUTPUT_BYTES)
        else:
            plain = [line for line in _last_lines(done.stdout) if not line.startswith(("{", "[{"))]
            printed = "\n".join([*_last_lines(done.stderr), *plain]).strip()
            error = failure(name, str(said or printed or f"it exited with status {done.status} and no answer"), status)
        error.usage = usage
        return error


def _last_lines(output: str) -> list[str]:
    return output.rstrip().rsplit("\n", 20)[-20:]


@contextlib.contextmanager
def calling(request: Request, *, outside: bool = False) -> Iterator[Call]:
    """Yields a Call that starts in the private copy, if there is one, and else in an empty folder.

    `outside` always takes the empty folder, for an agent that runs the plugins which it finds at its start.
    """
    with tempfile.TemporaryDirectory(prefix="clawsweep-", ignore_cleanup_errors=True) as name:
        empty = Path(name, "empty").resolve()
        _refuse_inside_checkout(empty)
        empty.mkdir()
        with serving(request.tools, empty.parent) as tool_command:
            yield Call(request, empty.parent, empty if outside else request.workdir or empty, tool_command)


def _refuse_inside_checkout(folder: Path) -> None:
    """Raises if the folder is inside a git checkout, since agents look for plugins in every folder above their own."""
    for parent in folder.parents:
        if (parent / ".git").exists() and not Path.home().resolve().is_relative_to(parent):
            hint = "Point TMPDIR outside it, so that the agent cannot load its plugins."
            raise ClawsweepError(f"the temporary folder is inside the checkout {parent}", Exit.USAGE, hint)


def user_settings(path: Path) -> dict[str, Any]:
    """Returns the JSON object in a settings file, or an empty one. An agent reports a bad file of its own itself."""
    try:
        return first_event(decode(path.read_bytes()))
    except OSError:
        return {}


def config_home(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default)


def option(flag: str, value: str | None) -> list[str]:
    """Returns the flag with its value, or nothing without a value."""
    return [flag, value] if value else []


def program_version(program: str | None) -> str | None:
    """Returns the first line that the program prints for `--version`, or None if there is no program."""
    if program is None:
        return None
    timeout = provider_timeout("CLAWPATCH_PROVIDER_CHECK_TIMEOUT_MS", 10_000)
    with tempfile.TemporaryDirectory(prefix="clawsweep-", ignore_cleanup_errors=True) as empty:
        try:
            done = processes.run([program, "--version"], cwd=Path(empty), env=agent_environment([]), timeout=timeout)
        except OSError as error:
            return f"unknown ({error.strerror})"
    if done.status:
        return f"unknown (--version {'timed out' if done.timed_out else f'exited with {done.status}'})"
    return mask((done.stdout.strip() or done.stderr.strip() or "unknown").splitlines()[0])[:100]
