"""Reads the variables that switch the implement lane on and limit it."""

import os

from clawsweep.providers.settings import count_from

ATTEMPTS = 3
LEASE_DAYS = 2 / 24  # longer than a worker's jobs may take
_GATES = ("CLAWSWEEPER_ALLOW_EXECUTE", "CLAWSWEEPER_ALLOW_FIX_PR")


def switched_off(*variables: str) -> list[str]:
    """Return a sentence for each of the variables that is not `1`."""
    return [f"{name} is not 1" for name in variables if os.environ.get(name, "").strip() != "1"]


def closed_gates() -> list[str]:
    return switched_off(*_GATES)


def most_live_workers() -> int:
    return count_from("CLAWSWEEPER_AUTO_IMPLEMENT_MAX_LIVE_WORKERS", 2)


def most_admissions() -> int:
    return count_from("CLAWSWEEPER_AUTO_IMPLEMENT_MAX_DISPATCH_PER_SWEEP", 1)


def is_owner_allowed(repo: str) -> bool:
    owners = os.environ.get("CLAWSWEEPER_ALLOWED_OWNER", "").lower().replace(",", " ").split()
    return not owners or repo.lower().partition("/")[0] in owners
