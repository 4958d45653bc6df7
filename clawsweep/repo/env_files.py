"""Reads the private values in a project's env files, so that they can be masked in the output of its commands."""

import re
from collections.abc import Iterator
from io import StringIO
from pathlib import Path

from dotenv.parser import parse_stream

from clawsweep.repo.file_kinds import is_secret_file
from clawsweep.repo.git import Git
from clawsweep.repo.snapshots import MAX_FILE_BYTES
from clawsweep.secrets import SECRET_VARIABLE
from clawsweep.text import decode

# Masking these would garble the output and hide nothing.
_COMMON_VALUE = re.compile(
    r"true|false|null|none|test(ing)?|development|production|(https?://)?(localhost|127\.0\.0\.1)(:\d+)?/?"
    r"|password|secret|postgres(ql)?|root|admin|database|disabled",
    re.IGNORECASE,
)


def env_file_values(root: Path) -> list[str]:
    """Return the values to pass to `mask`. Commands load env files that no prompt may show, and print their values."""
    values = set()
    for file in _env_files(root):
        for binding in parse_stream(StringIO(decode(file.read_bytes()))):
            shortest = 4 if SECRET_VARIABLE.search(binding.key or "") else 8
            value = binding.value or ""
            values |= {line.strip() for line in value.splitlines() if len(line.strip()) >= shortest}
            values |= set(re.findall(r"://[^\s/:@]*:(\S{4,})@", value))
    return sorted(value for value in values if not _COMMON_VALUE.fullmatch(value))


def _env_files(root: Path) -> Iterator[Path]:
    # With no ignore rules given, this lists ignored files too. An untracked folder is one entry.
    listed = Git(root).optional("ls-files", "-z", "--cached", "--others", "--directory", "--", ":/")
    for entry in (listed or "./").split("\0"):
        if entry.endswith("/") or _is_env_file(entry):
            for file in (root / entry).glob("*") if entry.endswith("/") else [root / entry]:
                if _is_env_file(file.name) and file.is_file() and file.stat().st_size <= MAX_FILE_BYTES:
                    yield file


def _is_env_file(path: str) -> bool:
    return ("env" in path or ".vars" in path or ".secrets" in path) and is_secret_file(path)
