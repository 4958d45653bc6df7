"""The one expected-error type, and the exit statuses that scripts rely on."""

from enum import IntEnum


class Exit(IntEnum):
    FAILURE = 1
    USAGE = 2
    DIRTY = 3
    PROVIDER_UNAVAILABLE = 4
    QUOTA = 5
    VALIDATION = 6
    LOCKED_OR_GITHUB = 7
    MALFORMED_ANSWER = 8
    GATE = 9
    WAITING = 10  # `handoff` has left prompts to answer; nothing failed
    INTERRUPTED = 130


class ClawsweepError(Exception):
    """A failure that the user can act on. `hint` is the next step; `code` is stable, for run records."""

    def __init__(self, message: str, status: Exit = Exit.FAILURE, hint: str = "", code: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.status = status
        self.hint = hint
        self.code = code or status.name.lower().replace("_", "-")
