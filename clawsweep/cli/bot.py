"""`clawsweep bot init`: write the bot's config and workflows."""

import click

from clawsweep.bot.config import CONFIG_NAME
from clawsweep.bot.setup import set_up
from clawsweep.bot.target import Bot
from clawsweep.cli.bot_options import bot_options, option
from clawsweep.cli.parsing import Group
from clawsweep.cli.session import Session

_NEXT = """
Nothing is closed or labelled until you ask. Before the first run, set in this repository's Actions settings:
  variable CLAWSWEEP_SOURCE: where pip installs clawsweep from, such as git+URL@COMMIT
  secret OPENAI_API_KEY or ANTHROPIC_API_KEY, for the providers in {config}"""
_PULLS = "Issues become pull requests only after the set-up in docs/bot-implement.md."
_APP = "  variable CLAWSWEEPER_APP_ID and secret CLAWSWEEPER_APP_PRIVATE_KEY, of a GitHub App installed on {repo}"


@click.group("bot", cls=Group)
def command() -> None:
    """Set the maintainer bot up."""


@command.command()
@bot_options
@option(
    "--provider",
    type=click.Choice(["codex", "claude", "openai"]),
    help="For every lane.  [default: codex; claude for intake]",
)
@option("--force", is_flag=True, help="Replace workflows that exist. The config is never replaced.")
def init(session: Session, bot: Bot, provider: str | None, force: bool) -> None:
    """Write the bot's config and workflows, in the target repository or in one of the bot's own."""
    result = set_up(bot, provider, force=force)
    lines = [f"{verb} {path}" for verb, paths in (("wrote", result.written), ("kept", result.kept)) for path in paths]
    advice = "\n".join([_NEXT, *([] if result.in_target else [_APP]), _PULLS]).format(config=CONFIG_NAME, repo=bot.repo)
    session.emit({"repository": bot.repo, "written": result.written, "kept": result.kept}, "\n".join([*lines, advice]))
