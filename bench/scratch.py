"""A throwaway clone, in which a benchmark makes commits of its own."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from clawsweep.repo.git import Git


@contextmanager
def scratch_clone(clone: Path) -> Iterator[Git]:
    """Yields a clone without a checkout, and points clawsweep at an empty cache."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = str(Path(folder, "cache"))
        name = clone.resolve().name
        Git(Path(folder)).raw("clone", "--quiet", "--shared", "--no-checkout", str(clone.resolve()), name)
        yield Git(Path(folder, name).resolve())
