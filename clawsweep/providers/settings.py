"""The user's provider flags, and the variables that set counts and deadlines."""

import os
from typing import NamedTuple

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.processes import timeout_seconds
from clawsweep.providers.base import Adapter
from clawsweep.state.enums import Effort


class ProviderChoice(NamedTuple):
    """The provider settings that flags and variables give. What is None here comes from the config file."""

    name: str | None = None
    model: str | None = None
    reasoning_effort: Effort | None = None
    jobs: int | None = None
    rate_limit_per_minute: int | None = None
    max_calls: int | None = None
    max_tokens: int | None = None
    context_tokens: int | None = None
    skip_git_repo_check: bool = False
    adapter: Adapter | None = None  # the caller's own provider, which `name` then only labels; no flag sets it


def provider_timeout(variable: str, default_ms: int) -> float:
    """Returns the seconds that the variable sets, or else the one for all providers, or else the default."""
    return timeout_seconds(variable if os.environ.get(variable) else "CLAWPATCH_PROVIDER_TIMEOUT_MS", default_ms)


def count_from(variable: str, default: int) -> int:
    """Returns the whole number in an environment variable, or the default."""
    value = os.environ.get(variable, "").strip() or str(default)
    if not value.isdecimal():
        raise ClawsweepError(f"{variable} is {value!r}", Exit.USAGE, "Set it to a whole number.")
    return int(value)
