"""The flags of every command that calls a model."""

from collections.abc import Callable
from functools import wraps
from typing import Any, get_args

import click

from clawsweep.providers.settings import ProviderChoice
from clawsweep.state.enums import Effort

_COUNT = click.IntRange(min=1)
_PROVIDERS = "codex, claude, opencode, pi, acpx, cursor, grok, openai, handoff, mock or none.  [default: codex]"
_OPTIONS = (
    click.option("--provider", "name", metavar="NAME", envvar="CLAWPATCH_PROVIDER", help=_PROVIDERS),
    click.option("--model", metavar="NAME", envvar="CLAWPATCH_MODEL", help="The provider's model."),
    click.option(
        "--reasoning-effort",
        type=click.Choice(get_args(Effort)),
        envvar="CLAWPATCH_REASONING_EFFORT",
        help="How hard the model thinks.",
    ),
    click.option(
        "--jobs", type=_COUNT, metavar="N", help="Calls at once, 32 at most.  [default: half the cores, 4 to 10]"
    ),
    click.option("--rate-limit-per-minute", type=_COUNT, metavar="N", envvar="CLAWPATCH_RPM", help="Calls a minute."),
    click.option("--max-calls", type=_COUNT, metavar="N", help="Stop after this many calls."),
    click.option("--max-tokens", type=_COUNT, metavar="N", help="Stop before spending more tokens than this."),
    click.option(
        "--context-tokens",
        type=_COUNT,
        metavar="N",
        envvar="CLAWPATCH_CONTEXT_TOKENS",
        help="The model's context size; prompts are fitted to it.",
    ),
    click.option("--skip-git-repo-check", is_flag=True, help="Let `fix` work in a folder without git."),
)


def provider_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the flags, and passes them on as one argument, `provider: ProviderChoice`."""

    @wraps(command)
    def gather(**values: Any) -> Any:
        choice = ProviderChoice(**{field: values.pop(field) for field in ProviderChoice._fields if field in values})
        return command(provider=choice, **values)

    for option in reversed(_OPTIONS):
        option(gather)
    return gather
