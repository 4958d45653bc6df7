"""Running other people's programs, always with a deadline that ends their children too."""

import atexit
import contextlib
import math
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import IO, NamedTuple

from clawsweep.errors import ClawsweepError, Exit

MAX_OUTPUT_BYTES = 16_000_000  # kept of each stream
_LONGEST_DEADLINE_MS = 2**31 - 1  # what timers and sockets take on every system
_running: set[subprocess.Popen[bytes]] = set()
_starting = threading.Lock()
_ending = threading.Event()


class Finished(NamedTuple):
    status: int
    stdout: str
    stderr: str
    timed_out: bool
    printed: int = 0  # bytes of the longer stream, with those that were not kept


class _Tail(threading.Thread):
    """Drains a pipe and keeps its end, which is where programs put their result."""

    def __init__(self, pipe: IO[bytes] | None, most_bytes: float, stop: Callable[[], None]) -> None:
        super().__init__(daemon=True)
        assert pipe
        self._pipe, self._most_bytes, self._end_program = pipe, most_bytes, stop
        self._kept, self.size = bytearray(), 0
        self.start()

    def run(self) -> None:
        with self._pipe:
            while chunk := os.read(self._pipe.fileno(), 1 << 16):
                self._kept += chunk
                del self._kept[:-MAX_OUTPUT_BYTES]
                self.size += len(chunk)
                if self.size > self._most_bytes:
                    self._end_program()
                    return

    def text(self) -> str:
        self.join(2)  # a daemon that left the process group may hold the pipe open for good
        return self._kept.decode(errors="replace")


def run(
    command: Sequence[str] | str,
    *,
    cwd: Path,
    env: Mapping[str, str],
    timeout: float,
    stdin: str = "",
    most_bytes: float = math.inf,
) -> Finished:
    """Run an argument list, or a string in the shell, in a process group of its own that ends at either limit."""
    process = _start(command, cwd, env, stdin)
    late = threading.Event()

    def expire() -> None:
        late.set()
        _kill_group(process)

    deadline = threading.Timer(min(timeout, threading.TIMEOUT_MAX), expire)
    deadline.daemon = True
    try:
        stdout, stderr = (
            _Tail(pipe, most_bytes, lambda: _kill_group(process)) for pipe in (process.stdout, process.stderr)
        )
        deadline.start()
        with _ended_with_us(process):
            process.wait()
    finally:
        deadline.cancel()
        _kill_group(process)
        process.wait()
        _running.discard(process)
    return Finished(process.returncode, stdout.text(), stderr.text(), late.is_set(), max(stdout.size, stderr.size))


def _start(command: Sequence[str] | str, cwd: Path, env: Mapping[str, str], stdin: str) -> subprocess.Popen[bytes]:
    _kill_at_exit()
    pipe, shell = subprocess.PIPE, isinstance(command, str)
    with tempfile.TemporaryFile() as source:
        source.write(stdin.encode(errors="replace"))
        source.seek(0)
        with _starting:
            if _ending.is_set() and threading.current_thread() is not threading.main_thread():
                raise ClawsweepError("interrupted", Exit.INTERRUPTED)
            process = subprocess.Popen(
                command, shell=shell, cwd=cwd, env=env, stdin=source, stdout=pipe, stderr=pipe, start_new_session=True
            )
            _running.add(process)
    return process


@contextlib.contextmanager
def _ended_with_us(process: subprocess.Popen[bytes]) -> Iterator[None]:
    """Kill a shell command if we die, even by SIGKILL, since it works in the user's files."""
    if sys.platform == "win32" or not isinstance(process.args, str):
        yield
        return
    watch = f"read _; kill -9 -{process.pid}"
    with subprocess.Popen(watch, shell=True, env={}, stdin=subprocess.PIPE, start_new_session=True) as watcher:
        try:
            yield
        finally:
            watcher.kill()


@cache
def _kill_at_exit() -> None:
    atexit.register(kill_running)


def kill_running() -> None:
    """Kill the programs that other threads started, and let them start no more. Ctrl-C does not reach them."""
    with _starting:
        _ending.set()
    for process in list(_running):
        _kill_group(process)


def is_ending() -> bool:
    """Say whether `kill_running` has stopped other threads from starting programs."""
    return _ending.is_set()


def resume() -> None:
    """Let programs start again after `kill_running`, in a process that goes on."""
    _ending.clear()


def search_path() -> list[str]:
    """Return PATH without its relative entries, through which a checkout could supply a program."""
    return [folder for folder in os.get_exec_path() if os.path.isabs(folder)]


def find_program(name: str) -> str | None:
    """Return a program's path. Unlike `shutil.which` on Windows, it never looks in the current folder."""
    endings = os.environ.get("PATHEXT", "").lower().split(";")
    places = [os.path.abspath(name)] if os.path.dirname(name) else [os.path.join(one, name) for one in search_path()]
    paths = [place if place.lower().endswith(ending) else place + ending for place in places for ending in endings]
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)


def timeout_seconds(variable: str, default_ms: int) -> float:
    """Return a time limit in seconds, from a variable that the user may set in milliseconds."""
    value = os.environ.get(variable, "").strip() or str(default_ms)
    if not value.isdecimal() or not int(value):
        raise ClawsweepError(f"{variable} is {value!r}", Exit.USAGE, "Set it to a whole number of milliseconds.")
    return min(int(value), _LONGEST_DEADLINE_MS) / 1000
