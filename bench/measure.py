"""What one whole process costs. Unix only."""

import compileall
import os
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

OURS = [sys.executable, "-m", "clawsweep"]

# An installed package has its bytecode, which a checkout lacks under PYTHONDONTWRITEBYTECODE.
for _package in ("clawsweep", "mappers"):
    compileall.compile_dir(Path(__file__).parents[1] / _package, quiet=1)


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def timed(arguments: list[str], cwd: Path, variables: Mapping[str, str]) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(arguments, cwd=cwd, env=os.environ | dict(variables), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed in {cwd}: {shlex.join(arguments)}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def median(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def git(folder: Path, *arguments: str) -> str:
    settings = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "core.safecrlf=false"]
    return subprocess.run(["git", *settings, *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


def multiply(clone: Path, copies: int, target: Path) -> Path:
    """A repository that holds the clone's files that many times."""
    target.mkdir(parents=True)
    git(target, "init", "-q")
    git(target, "fetch", "-q", "--depth=1", "--update-shallow", clone.as_uri(), "HEAD")
    for number in range(copies):
        git(target, "read-tree", "-u", f"--prefix=copy{number}/", "FETCH_HEAD")
    git(target, "commit", "-qm", "Copies")
    return target
