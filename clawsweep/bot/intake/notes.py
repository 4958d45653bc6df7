"""Stores text for later runs of intake and the digest, such as why an issue was left to a person."""

from pathlib import Path

from clawsweep.bot.target import Bot
from clawsweep.secrets import mask
from clawsweep.text import decode


def save_note(bot: Bot, name: int | str, text: str) -> None:
    bot.workspace.store.write(_path(bot, name), mask(text))


def read_note(bot: Bot, name: int | str) -> str:
    path = _path(bot, name)
    return decode(path.read_bytes()) if path.is_file() else ""


def delete_note(bot: Bot, name: int | str) -> None:
    _path(bot, name).unlink(missing_ok=True)


def _path(bot: Bot, name: int | str) -> Path:
    return bot.workspace.store.path("intake", bot.slug, f"{name}.txt")
