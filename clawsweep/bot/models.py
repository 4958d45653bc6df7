"""Choosing a lane's model, and telling its failures apart."""

import os

from clawsweep.bot.config import Lane
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.forge.github.client import GitHubError
from clawsweep.providers.runner import Runner
from clawsweep.providers.settings import ProviderChoice
from clawsweep.state.config import ProviderConfig

# By agent: its key, then the other ways in which it can be signed in without a person.
_SIGN_INS = {
    "codex": ("CODEX_API_KEY", "OPENAI_API_KEY", "CODEX_ACCESS_TOKEN", "CODEX_HOME"),
    "claude": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_"),
}


def lane_runner(
    bot: Bot, lane: Lane, choice: ProviderChoice, default: ProviderConfig, own_model: str | None = None
) -> Runner:
    """Flags come first, then the lane's config, then the project's provider.

    `default`, and the `own_model` that a provider's own flag names, apply only where that provider serves.
    """
    project = bot.workspace.config.provider
    configured = lane.provider or (project.name if "name" in project.model_fields_set else default.name)
    name = choice.name or configured
    layers = [default] if name == default.name else []
    layers += [project] if name == project.name else []
    config = ProviderConfig(name=name)
    for layer in layers:
        given = layer.model_dump(by_alias=False, exclude_none=True)
        config = config.model_copy(update=given | {"codex_config": config.codex_config | layer.codex_config})
    model = (
        choice.model or (own_model if name == default.name else None) or (lane.model if name == configured else None)
    )
    return Runner(choice._replace(name=name, model=model), config, bot.workspace.store.folder)


def require_ready(runner: Runner) -> None:
    """Raises what can be told without a call. An agent's own login cannot, but a secret that Actions lacks is empty."""
    runner.require_usable()
    ways = _SIGN_INS.get(runner.name, ())
    given = {name: value.strip() for name, value in os.environ.items() if name.startswith(ways)}
    if os.environ.get("GITHUB_ACTIONS") and given and not any(given.values()):
        hint = "Set the secret in the repository's Actions settings."
        raise ClawsweepError(f"{runner.name} has no key: {max(given)} is empty", Exit.PROVIDER_UNAVAILABLE, hint)


def is_no_fault_of_item(error: ClawsweepError) -> bool:
    """GitHub or the provider cannot serve now, so the item waits for another run."""
    outside = (Exit.PROVIDER_UNAVAILABLE, Exit.QUOTA, Exit.USAGE)
    return isinstance(error, GitHubError) or error.status in outside or error.code == "handoff-pending"
