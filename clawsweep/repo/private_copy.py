"""Copies a snapshot to a temporary folder, so that a provider's tools never run in the user's checkout."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from clawsweep.repo.policy import Policy, Skip
from clawsweep.repo.snapshots import Snapshot
from clawsweep.secrets import mask

# What an agent would load as settings, hooks, plugins or instructions.
_AGENT_CONFIGURATION = re.compile(
    r"(?:^|/)(?:\.(?:agents|claude|codex|cursor|gemini|grok|opencode|pi)/"
    r"|(?:(?:AGENTS?|CLAUDE|GEMINI|GROK)(?:\.\w+)?\.md|opencode\.jsonc?|\.(?:acpxrc|claude|mcp)\.json|\.cursorrules)\Z)",
    re.IGNORECASE,
)
# A crafted commit can hold such names, though git would never check them out.
_UNSAFE_PATH = re.compile(r"(?:^|[/\\])(?:\.{0,2}|\.git)(?:[/\\]|\Z)|^[a-z]:", re.IGNORECASE)
_NOT_REVIEWED_BUT_READABLE = (None, Skip.GENERATED, Skip.VENDORED, Skip.LOCK_FILE)


@contextmanager
def private_copy(snapshot: Snapshot, policy: Policy) -> Iterator[Path]:
    """Yield a temporary folder that holds the snapshot's text files as `shown_text` gives them, and no git data."""
    with TemporaryDirectory(prefix="clawsweep-copy-", ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        for path in snapshot.paths:
            if (text := shown_text(policy, path)) is not None:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(text.encode())
        yield folder


def shown_text(policy: Policy, path: str) -> str | None:
    """Return the file's text with LF endings and masked credentials, or None if tools may not see it."""
    if is_withheld(policy, path):
        return None
    text = policy.read_content(path, trust_marks=False)
    return None if isinstance(text, Skip) else mask(text)


def is_withheld(policy: Policy, path: str) -> bool:
    """Return whether the path is kept out of the private copy."""
    if is_unsafe_path(path) or _AGENT_CONFIGURATION.search(path):
        return True
    return policy.skip_by_name(path) not in _NOT_REVIEWED_BUT_READABLE


def is_unsafe_path(path: str) -> bool:
    """Return whether the path could lead out of the root, or into git's own files."""
    return bool(_UNSAFE_PATH.search(path))
