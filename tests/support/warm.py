"""Runs the real command in a fork of a process that has already imported it. Imports are most of a short run."""

import atexit
import contextlib
import functools
import gc
import importlib
import json
import os
import pkgutil
import queue
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

# Python and GitPython read these as they start, so a test that sets one needs a new process.
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "GIT_PYTHON")
_running = queue.SimpleQueue()


def can_run(env):
    return hasattr(os, "fork") and _start_settings(env) == _server()[1]


def run(args, cwd, env, stdin):
    """Returns the exit status, standard output and standard error."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        given.write(stdin.encode())
        given.seek(0)
        return run_on([file.fileno() for file in (given, out, err)], args, cwd, env), _text(out), _text(err)


def run_on(descriptors, args, cwd, env):
    """Runs the command with these three standard streams, and returns its exit status."""
    channel = _server()[0]
    socket.send_fds(channel, [json.dumps([args, str(cwd), env], default=str).encode()], descriptors)
    _running.put(pid := int(channel.recv(32)))
    try:
        return int(channel.recv(32))
    except BaseException:  # a test's timeout
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
        channel.recv(32)
        raise
    finally:
        with contextlib.suppress(queue.Empty):
            _running.get_nowait()


def kill(*_):
    """Kills the command that `run` is waiting for. Call it from a fake that the command is talking to."""
    os.kill(_running.get(timeout=60), signal.SIGKILL)


def _text(file):
    file.seek(0)
    return file.read().decode().replace("\r\n", "\n").replace("\r", "\n")


def _start_settings(env):
    return {name: value for name, value in env.items() if name.startswith(_READ_AT_START)}


@functools.cache
def _server():
    env = {name: _FIRST_ENV[name] for name in ("PATH", "LANG") if name in _FIRST_ENV}
    ours, theirs = socket.socketpair(type=socket.SOCK_DGRAM)
    ours.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 20)
    process = subprocess.Popen([sys.executable, "-m", __name__], stdin=theirs, cwd=Path(__file__).parents[2], env=env)
    atexit.register(process.kill)
    return ours, _start_settings(env)


def _prepare():
    """Does once what each command would do on first use. It reads no setting and no file of a user."""
    for package in map(importlib.import_module, ("clawsweep", "clawsweep.mappers", "httpcore2")):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if module.name.startswith("clawsweep") and not module.name.endswith("__main__"):
                importlib.import_module(module.name)
    models = [importlib.import_module("pydantic").BaseModel]
    for model in models:
        models += model.__subclasses__()
        if model.__module__.startswith("clawsweep."):
            model.model_rebuild()
    source = importlib.import_module("clawsweep.source.index")
    for suffix in (".py", ".js", ".ts", ".go"):  # compiles the queries of the languages that most tests use
        file = source.SourceFile(f"a{suffix}", "a(b)")
        source.outlines.extract_outline(file.language, file.text)
        file.calls.uses("a")


def _serve():
    _prepare()
    del sys.path[0]
    gc.freeze()
    channel = socket.socket(fileno=os.dup(0))
    while True:
        message, files, _, _ = socket.recv_fds(channel, 1 << 20, 3)
        if not (pid := os.fork()):
            channel.close()
            return _become_command(files, *json.loads(message))
        for file in files:
            os.close(file)
        channel.send(b"%d" % pid)
        channel.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


def _become_command(files, args, cwd, env):
    for number, file in enumerate(files):
        os.dup2(file, number)
        os.close(file)
    sys.stdin = open(0, closefd=False)  # noqa: SIM115
    sys.stdout = open(1, "w", closefd=False)  # noqa: SIM115
    sys.stderr = open(2, "w", buffering=1, errors="backslashreplace", closefd=False)  # noqa: SIM115
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir, sys.argv = None, ["clawsweep", *args]
    importlib.import_module("clawsweep.cli.main").main()


_FIRST_ENV = dict(os.environ)

if __name__ == "__main__":
    _serve()
