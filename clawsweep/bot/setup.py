"""Writes the config and the workflows of `bot init`, from the templates in `workflows/`."""

import re
from pathlib import Path
from typing import NamedTuple

import jinja2

from clawsweep.bot.config import CONFIG_NAME, BotConfig
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.state.files import write_atomically
from clawsweep.text import json_text

_TEMPLATES = Path(__file__).with_name("workflows")
_STARTER_KEYS = {"repository", "description", "maintainers", "sweep", "intake", "implement"}


class SetUp(NamedTuple):
    written: list[str]
    kept: list[str]
    in_target: bool  # the workflows run in the repository that they work on


def set_up(bot: Bot, provider: str | None, *, force: bool) -> SetUp:
    """Write the files that are missing, and with `force` all workflows. A config that exists always stays."""
    git, config = bot.workspace.git, bot.config
    origin = re.search(r"[:/]([\w-]+/[\w.-]+?)(?:\.git)?/?\Z", (git and git.remote_url()) or "")
    config.repository = config.repository or bot.named_repo or (origin and origin[1])
    if (bot.root / CONFIG_NAME).exists() and provider:
        raise ClawsweepError(
            f"{CONFIG_NAME} exists", Exit.USAGE, "Set the providers there, then run this with --force."
        )
    for lane, default in ((config.sweep, "codex"), (config.intake, "claude"), (config.implement, "codex")):
        lane.provider = provider or lane.provider or default
    in_target = bool(origin and origin[1].lower() == bot.repo.lower())
    files = _starter_files(bot, config, in_target=in_target)
    kept = [path for path in files if (bot.root / path).exists() and (path == CONFIG_NAME or not force)]
    written = [path for path in files if path not in kept]
    for path in written:
        write_atomically(bot.root / path, files[path])
    return SetUp(written, kept, in_target)


def _starter_files(bot: Bot, config: BotConfig, *, in_target: bool) -> dict[str, str]:
    """Return each file's text by its path."""
    # Actions uses double braces itself.
    environment = jinja2.Environment(
        *("[%", "%]", "[[", "]]", "[#", "#]"),
        finalize=lambda value: str(value).removesuffix("\n"),  # a macro's last line ends where its call does
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals |= {"repo": bot.repo, "config": config, "config_name": CONFIG_NAME, "in_target": in_target}
    names = sorted(path.name for path in _TEMPLATES.glob("[!_]*.yml.j2"))
    workflows = {
        f".github/workflows/{name.removesuffix('.j2')}": environment.get_template(name).render() for name in names
    }
    return {
        CONFIG_NAME: json_text(config.model_dump(mode="json", include=_STARTER_KEYS)),
        **workflows,
    }
