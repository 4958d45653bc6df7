"""`clawsweep bot init`: write the bot's config and workflows."""

import click

from clawsweep.bot.setup import PROVIDERS, set_up
from clawsweep.bot.target import Bot
from clawsweep.cli.bot_options import bot_options, option
from clawsweep.cli.bot_output import report
from clawsweep.cli.parsing import Group
from clawsweep.cli.session import Session

_SOURCE = (
    "variable CLAWSWEEP_SOURCE, where pip installs clawsweep from, such as git+URL@COMMIT: "
    "this copy was installed from a place that a runner cannot reach"
)
_APP = "variable CLAWSWEEPER_APP_ID and secret CLAWSWEEPER_APP_PRIVATE_KEY, of a GitHub App installed on {}"


@click.group("bot", cls=Group)
def command() -> None:
    """Set the maintainer bot up."""


@command.command()
@bot_options
@option("--provider", type=click.Choice(PROVIDERS), help="For every lane.  [default: your choice, or codex]")
@option("--source", metavar="REQUIREMENT", help="What the workflows give to pip.  [default: this copy's origin]")
@option("--force", is_flag=True, help="Replace workflows that exist. The config is never replaced.")
def init(session: Session, bot: Bot, provider: str | None, source: str | None, force: bool) -> None:
    """Write the bot's config and workflows, in the target repository or in one of the bot's own."""
    done = set_up(bot, provider, source, force=force)
    needs = [f"secret {name}" for name in done.secrets]
    needs += [_SOURCE] * (not done.source) + [_APP.format(bot.repo)] * (not done.in_target)
    lines = [
        *(f"{verb} {path}" for verb, paths in (("wrote", done.written), ("kept", done.kept)) for path in paths),
        "",
        *[f"The workflows install {done.source}"] * bool(done.source and done.written),
        "Nothing is closed or labelled until you ask. Before the first run, set in this repository's Actions settings:",
        *(f"  {each}" for each in needs),
        "Issues become pull requests only after the set-up in docs/bot-implement.md.",
    ]
    result = {"repository": bot.repo, "written": done.written, "kept": done.kept, "source": done.source}
    report(session, result, lines, lines)
