"""Adds and removes labels on GitHub, and refuses those that the config forbids to the bot."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from urllib.parse import quote

from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError
from clawsweep.forge.github.client import GitHubError


class Labeller:
    def __init__(self, bot: Bot) -> None:
        self.bot = bot

    @cached_property
    def existing(self) -> dict[str, str]:
        """The repository's label names, keyed by their lower-case form."""
        return {label["name"].lower(): label["name"] for label in self.bot.github.pages("labels")}

    def check(self, names: Iterable[str]) -> None:
        forbidden = {name.lower() for name in self.bot.config.labels.forbidden}
        for name in names:
            if name.lower() in forbidden:
                hint = "Choose another name in the config's `labels` or `intake.areas`."
                raise ClawsweepError(f"the label {name} is forbidden to the bot", hint=hint, code="forbidden-label")

    def add(self, number: int, names: Sequence[str]) -> None:
        """Add the labels to an item, and create those that the repository lacks."""
        self.check(names)
        for name in names:
            if name.lower() not in self.existing:
                self._create(name)
        # Adding a label twice adds it once.
        self.bot.github.post(f"issues/{number}/labels", {"labels": list(names)}, already=lambda: None)

    def remove(self, number: int, name: str) -> None:
        self.check([name])
        self.bot.github.delete(f"issues/{number}/labels/{quote(name, safe='')}")

    def _create(self, name: str) -> None:
        github = self.bot.github
        path = f"labels/{quote(name, safe='')}"
        try:
            github.post("labels", {"name": name, "color": "ededed"}, already=lambda: github.find(path))
        except GitHubError as error:
            if not error.is_refusal(422) or not github.find(path):  # else another run was first
                raise
        self.existing[name.lower()] = name
