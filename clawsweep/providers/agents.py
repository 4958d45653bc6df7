"""What the agent programs share: where they run, what they inherit, and output as lines of JSON."""

import contextlib
import json
import os
import re
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from clawsweep import processes
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.processes import MAX_OUTPUT_BYTES, Finished
from clawsweep.providers.answers import is_too_deep
from clawsweep.providers.base import Request
from clawsweep.providers.failures import CallFailed, failure, timed_out, too_much_output, unavailable
from clawsweep.providers.prompts import prompt_text, with_schema
from clawsweep.providers.tool_server import serving
from clawsweep.state.runs import Usage
from clawsweep.text import decode

# Far more than is kept, since some agents repeat the whole message so far with each token.
MAX_PRINTED_BYTES = 1_000_000_000
_MOST_EVENTS = 200_000
_LARGEST_AMOUNT = 10**12  # of tokens or dollars; anything else is no report


class Call:
    """One run of an agent program: its temporary files, the `folder` in which it starts, and its MCP server."""

    def __init__(self, request: Request, scratch: Path, folder: Path, tool_command: list[str]) -> None:
        self.tool_command = tool_command  # starts the MCP server of the request's tools; empty without any
        self.request = request
        self.scratch = scratch
        self.folder = folder

    @property
    def prompt(self) -> str:
        """The prompt for an agent that takes no schema."""
        workdir = self.request.workdir
        if workdir in (None, self.folder):
            return with_schema(self.request)
        return f"{prompt_text('elsewhere').format(folder=workdir)}\n\n{with_schema(self.request)}"

    def file(self, name: str, content: str) -> str:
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
        """The error for a run that gave no answer, from what the agent `said` in its protocol if it said anything."""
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
    """In the private copy, or else an empty folder. `outside` is for an agent that runs what it finds at its start."""
    with tempfile.TemporaryDirectory(prefix="clawsweep-", ignore_cleanup_errors=True) as name:
        empty = Path(name, "empty").resolve()
        _refuse_inside_checkout(empty)
        empty.mkdir()
        with serving(request.tools, empty.parent) as tool_command:
            yield Call(request, empty.parent, empty if outside else request.workdir or empty, tool_command)


def _refuse_inside_checkout(folder: Path) -> None:
    """Agents look for plugins in every folder above their own."""
    for parent in folder.parents:
        if (parent / ".git").exists() and not Path.home().resolve().is_relative_to(parent):
            hint = "Point TMPDIR outside it, so that the agent cannot load its plugins."
            raise ClawsweepError(f"the temporary folder is inside the checkout {parent}", Exit.USAGE, hint)


def user_settings(path: Path) -> dict[str, Any]:
    """An agent's own JSON settings. The agent itself reports a file that cannot be read."""
    try:
        return first_event(decode(path.read_bytes()))
    except OSError:
        return {}


def config_home(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default)


def events(output: str) -> list[dict[str, Any]]:
    """Returns the JSON objects of the output: one in all, an array of them, or one to a line among other text."""
    if whole := _objects(output):
        return whole
    lines = deque((line[0] for line in re.finditer(r"(?m)^[ \t]*+\[?\{.*", output)), _MOST_EVENTS)
    return [event for line in lines for event in _objects(line)]


def first_event(output: str) -> dict[str, Any]:
    return next(iter(events(output)), {})


def _objects(text: str) -> list[dict[str, Any]]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return []
    values = value if isinstance(value, list) else [value]
    return [one for one in values if isinstance(one, dict) and not is_too_deep(one)]


def table(value: object) -> dict[str, Any]:
    """Empty for a setting of the wrong type, which the agent itself reports."""
    return value if isinstance(value, dict) else {}


def dig(value: Any, *keys: str) -> Any:
    """A nested value, or None: every level of an agent's output may be absent."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def total(records: Sequence[Any], *paths: str) -> int:
    """The sum of the counts at these dotted paths, over all the records."""
    counts = (dig(record, *path.split(".")) for record in records for path in paths)
    return sum(count for count in counts if isinstance(count, int) and 0 < count < _LARGEST_AMOUNT)


def option(flag: str, value: str | None) -> list[str]:
    return [flag, value] if value else []


def reported_cost(amounts: Iterable[object]) -> float | None:
    """Agents report zero for a model whose price they do not know."""
    return sum(one for one in amounts if isinstance(one, int | float) and 0 < one < _LARGEST_AMOUNT) or None


def text_of(parts: object) -> str:
    parts = parts if isinstance(parts, list) else []
    return "".join(text for part in parts if dig(part, "type") == "text" and isinstance(text := dig(part, "text"), str))
