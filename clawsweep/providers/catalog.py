"""The providers by name. Each is `ADAPTER` in the module of its name, which is loaded when it is wanted."""

import os
from importlib import import_module
from typing import NoReturn

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.providers import mock
from clawsweep.providers.base import Adapter, Request

AGENTS = ("codex", "claude", "opencode", "pi", "acpx", "cursor", "grok")
_MODULES = (*AGENTS, "openai", "handoff")


def _fail(request: Request) -> NoReturn:
    raise ClawsweepError(f"mock-fail failed the {request.task}, as it always does", code="provider-failure")


def _refuse(_: Request) -> NoReturn:
    raise ClawsweepError("this command needs a model, and the provider is `none`", Exit.USAGE, alternatives("none"))


_BUILT_IN = {"mock": Adapter(mock.complete), "mock-fail": Adapter(_fail), "none": Adapter(_refuse, prepare=_refuse)}
NAMES = (*_MODULES, *_BUILT_IN)


def load(name: str) -> Adapter:
    if name not in NAMES:
        raise ClawsweepError(f"unknown provider: {name}", Exit.USAGE, f"Choose from {', '.join(NAMES)}.")
    adapter: Adapter = _BUILT_IN.get(name) or import_module(f"{__package__}.{name}").ADAPTER
    return adapter


def is_present(name: str) -> bool:
    """Tells whether this machine has the provider's program, or for `openai` a key or a server."""
    if name == "openai":
        return any(map(os.environ.get, ("OPENAI_API_KEY", "OPENAI_BASE_URL", "AZURE_OPENAI_ENDPOINT")))
    find = load(name).program
    return find is None or find() is not None


def installed_providers() -> list[str]:
    """Returns the names of the providers on this machine that reach a model."""
    return [name for name in (*AGENTS, "openai") if is_present(name)]


def alternatives(chosen: str) -> str:
    """Returns a hint that names the other providers on this machine, with the flag for each."""
    flags = [f"--provider {name}" for name in installed_providers() if name != chosen]
    found = f"Found on this machine: {', '.join(flags)}." if flags else "No other provider was found on this machine."
    return f"{found}\nInside a coding agent, --provider handoff needs no login."
