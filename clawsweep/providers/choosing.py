"""Which provider serves a command, and the choice that is remembered for this user."""

from pathlib import Path

import platformdirs

from clawsweep.errors import ClawsweepError
from clawsweep.providers import catalog
from clawsweep.providers.agents import user_settings
from clawsweep.providers.settings import ProviderChoice
from clawsweep.state.config import ProviderConfig
from clawsweep.state.files import write_atomically
from clawsweep.text import json_text


def chosen_name(choice: ProviderChoice, config: ProviderConfig) -> str | None:
    """Returns the provider that a flag, a variable, the config or the user's remembered choice names, if any does.

    The default in `config.name` is nobody's choice.
    """
    if choice.name or choice.adapter:
        return choice.name or "custom"
    if "name" in config.model_fields_set:
        return config.name
    remembered = user_settings(choice_path()).get("provider")
    return str(remembered) if remembered in catalog.NAMES else None


def remember(name: str) -> Path:
    """Stores the provider as this user's choice for every repository, and returns the file that holds it."""
    catalog.load(name)
    path = choice_path()
    try:
        write_atomically(path, json_text({"provider": name}))
    except OSError as error:
        hint = f"Set CLAWPATCH_PROVIDER={name} instead."
        raise ClawsweepError(f"the choice cannot be stored in {path}: {error.strerror}", hint=hint) from error
    return path


def choice_path() -> Path:
    return platformdirs.user_config_path("clawsweep", appauthor=False) / "choice.json"
