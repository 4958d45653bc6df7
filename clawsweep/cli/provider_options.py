"""The flags of every command that calls a model."""

from collections.abc import Callable
from functools import wraps
from typing import Any, get_args

import click

from clawsweep.api.health import chosen_name, installed_providers, remember
from clawsweep.cli.session import Session
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.output import escape
from clawsweep.providers.settings import ProviderChoice
from clawsweep.state.enums import Effort

_COUNT = click.IntRange(min=1)
_PROVIDERS = (
    "codex, claude, opencode, pi, acpx, cursor, grok, openai, handoff, mock or none.  [default: your choice, or codex]"
)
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
        _settle_provider(choice)
        return command(provider=choice, **values)

    for option in reversed(_OPTIONS):
        option(gather)
    return gather


def _settle_provider(choice: ProviderChoice) -> None:
    """Asks for a provider under `--choose`, or if the command will call a model and the user has named none."""
    session, flags = Session(), click.get_current_context().params
    calls_no_model = flags.get("source") == "heuristic" or any(map(flags.get, ("dry_run", "show_prompts", "undo")))
    if flags.get("choose"):
        name = choice.name or (_offer(installed_providers()) if session.interactive else None)
        if not name:
            hint = "Pass --provider NAME with it, or install one and run it on a terminal."
            raise ClawsweepError("--choose has no provider to remember", Exit.USAGE, hint)
        _remember(name)
    elif not (choice.name or calls_no_model):
        ask_for_provider(session)


def ask_for_provider(session: Session) -> None:
    """Offers the installed providers to a user on a terminal who has chosen none, and remembers the one picked.

    Codex is the default, so a user who has nothing else is not asked.
    """
    if session.interactive and not chosen_name(ProviderChoice(), session.workspace.config.provider):
        installed = installed_providers()
        if installed != ["codex"] and (name := _offer(installed)):
            _remember(name)


def _offer(names: list[str]) -> str | None:
    """Returns the name that the user picks. There is no default, since the choice decides who sees the code."""
    if not names:
        return None
    click.echo("Which provider should clawsweep send your code to?", err=True)
    numbered = {str(number): name for number, name in enumerate(names, 1)}
    for number, name in numbered.items():
        click.echo(f"  {number}. {name}", err=True)
    options = click.Choice([*numbered, *names], case_sensitive=False)
    picked: str = click.prompt("Number or name", type=options, show_choices=False, err=True)
    return numbered.get(picked, picked)


def _remember(name: str) -> None:
    path = escape.line(str(remember(name)))
    click.echo(f"Remembered {name} in {path}. `clawsweep doctor --choose` changes it.", err=True)
