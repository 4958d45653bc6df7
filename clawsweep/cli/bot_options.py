"""The flags that the bot's commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from clawsweep.bot.config import load_config
from clawsweep.bot.sweep.store import RecordStore
from clawsweep.bot.target import Bot
from clawsweep.cli.bot_output import listener
from clawsweep.cli.session import Session

Callback = Callable[..., Any]
Decorator = Callable[[Callback], Callback]
PATH = click.Path(path_type=Path)
COUNT = click.IntRange(min=1)


def option(*names: str, **settings: Any) -> Decorator:
    return click.option(*names, show_default=True, **settings)


remote_option = option(
    "--remote", metavar="URL", envvar="CLAWSWEEPER_REMOTE", help="Where git finds the target.  [default: on GitHub]"
)


def with_options(command: Callback, *options: Decorator) -> Callback:
    for add in reversed(options):
        add(command)
    return command


def bot_options(command: Callback) -> Callback:
    """Add the flags for the target and the config, and pass on `session: Session` and `bot: Bot`."""

    @wraps(command)
    def gather(target_repo: str | None, bot_config: Path | None, **values: Any) -> Any:
        session = Session()
        config = load_config(session.workspace.root, bot_config)
        return command(session=session, bot=Bot(session.workspace, config, target_repo, listener(session)), **values)

    return with_options(
        gather,
        option("--target-repo", metavar="OWNER/NAME", envvar="CLAWSWEEPER_REPO", help="The repository to work on."),
        option("--bot-config", type=PATH, envvar="CLAWSWEEPER_CONFIG", help="[default: clawsweeper.config.json]"),
    )


def store_options(command: Callback) -> Callback:
    """Add `bot_options` and the flags for the records' folders, and pass on `store: RecordStore`."""

    @wraps(command)
    def gather(bot: Bot, items_dir: Path | None, closed_dir: Path | None, **values: Any) -> Any:
        return command(bot=bot, store=RecordStore(bot, items_dir, closed_dir), **values)

    items = option("--items-dir", type=PATH, help="Records of open items.  [default: records/<slug>/items]")
    closed = option("--closed-dir", type=PATH, help="Records of closed items.  [default: records/<slug>/closed]")
    return bot_options(with_options(gather, items, closed))
