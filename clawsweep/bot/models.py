"""Chooses each lane's model, and counts the calls of intake and the digest."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from clawsweep.bot.config import Lane
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.forge.github.client import GitHubError
from clawsweep.providers.answers import A
from clawsweep.providers.choosing import chosen_name
from clawsweep.providers.runner import Runner
from clawsweep.providers.settings import ProviderChoice
from clawsweep.state.config import ProviderConfig

# By agent: its key, then the other ways in which it can be signed in without a person.
_SIGN_INS = {
    "codex": ("CODEX_API_KEY", "OPENAI_API_KEY", "CODEX_ACCESS_TOKEN", "CODEX_HOME"),
    "claude": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_"),
}
_FAILURES_IN_A_ROW = 3
log = logging.getLogger(__name__)


def lane_runner(
    bot: Bot, lane: Lane, choice: ProviderChoice, default: ProviderConfig, own_model: str | None = None
) -> Runner:
    """Return the model runner of a lane, chosen by the flags, the lane's config, the project's, then the user.

    `default`, and the `own_model` that a provider's own flag names, apply only where that provider serves.
    """
    project = bot.workspace.config.provider
    configured = lane.provider or chosen_name(ProviderChoice(), project) or default.name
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
    """Raise an error if the provider is plainly unusable.

    In Actions, a secret that was never set shows as an empty variable.
    """
    runner.require_usable()
    ways = _SIGN_INS.get(runner.name, ())
    given = {name: value.strip() for name, value in os.environ.items() if name.startswith(ways)}
    if os.environ.get("GITHUB_ACTIONS") and given and not any(given.values()):
        hint = "Set the secret in the repository's Actions settings."
        raise ClawsweepError(f"{runner.name} has no key: {max(given)} is empty", Exit.PROVIDER_UNAVAILABLE, hint)


def is_no_fault_of_item(error: ClawsweepError) -> bool:
    """Return whether GitHub or the provider cannot serve now, so that the item waits for another run."""
    outside = (Exit.PROVIDER_UNAVAILABLE, Exit.QUOTA, Exit.USAGE, Exit.WAITING)
    return isinstance(error, GitHubError) or error.status in outside


def waiting_for(prompts: Sequence[ClawsweepError]) -> ClawsweepError | None:
    """Return the one error, with exit status 10, that names every prompt that `handoff` has left to answer."""
    if len(prompts) < 2:
        return prompts[0] if prompts else None
    hint = "\n".join([*(each.message for each in prompts), prompts[0].hint])
    return ClawsweepError(f"{len(prompts)} prompts need answers", Exit.WAITING, hint, prompts[0].code)


@dataclass
class ModelCalls:
    """Makes the model calls of intake and the digest, with one cap, a log of tokens and a stop after failures."""

    bot: Bot
    runner: Runner
    cap: int
    kept: int = 1  # for the digest
    failures: list[ClawsweepError] = field(default_factory=list)
    waiting: dict[str, ClawsweepError] = field(default_factory=dict)  # for `handoff` answers, by subject
    _in_a_row: int = 0

    @classmethod
    def open(cls, bot: Bot, choice: ProviderChoice, claude_model: str | None, cap: int) -> "ModelCalls":
        cap = choice.max_calls or cap
        default = ProviderConfig(name="claude", model="claude-sonnet-4-6")
        runner = lane_runner(bot, bot.config.intake, choice._replace(max_calls=cap), default, claude_model)
        return cls(bot, runner, cap)

    @property
    def may_go_on(self) -> bool:
        return self.runner.usage.calls < self.cap - self.kept and self._in_a_row < _FAILURES_IN_A_ROW

    def start_pass(self) -> None:
        self._in_a_row = 0

    def ask(self, task: str, subject: str, prompt: str, answer: type[A]) -> A | None:
        """Return the model's answer, or None if it is awaited or the call failed. A failure is logged and kept."""
        usage = self.runner.usage
        tokens_in, tokens_out = usage.input_tokens, usage.output_tokens
        try:
            result = self.runner.ask(task, prompt, answer)
        except ClawsweepError as error:
            if error.status is Exit.WAITING:
                self.waiting[subject] = error
                return None
            log.warning("no answer for %s: %s", subject, error.message)
            self.failures.append(error)
            self._in_a_row += 1
            return None
        finally:
            if subject not in self.waiting:
                spent = {"in": usage.input_tokens - tokens_in, "out": usage.output_tokens - tokens_out}
                self.bot.progress(f"{subject} tokens", **spent)
        self._in_a_row = 0
        return result

    @property
    def error(self) -> ClawsweepError | None:
        """The error of a provider that could not serve, or that waits. A missing key must not pass for a quiet day."""
        unusable = (each for each in self.failures if is_no_fault_of_item(each) and each.code != "budget-spent")
        return next(unusable, None) or waiting_for(list(self.waiting.values()))
