"""The `Bot` object that every lane gets: the target repository, the config and the state folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from filelock import Timeout

from clawsweep.bot.config import CONFIG_NAME, BotConfig
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.forge.github.client import GitHub, check_repository
from clawsweep.progress import Listener, Progress, ignore
from clawsweep.workspace import Workspace


@dataclass
class Bot:
    workspace: Workspace
    config: BotConfig
    named_repo: str | None
    listener: Listener = ignore

    def progress(self, stage: str, /, **details: object) -> None:
        """Send a progress event to the listener."""
        self.listener(Progress(stage, details))

    @cached_property
    def repo(self) -> str:
        if name := (self.named_repo or self.config.repository or "").strip():
            return check_repository(name)
        hint = f"Pass --target-repo owner/name, set CLAWSWEEPER_REPO, or put `repository` into {CONFIG_NAME}."
        raise ClawsweepError("no target repository is set", Exit.USAGE, hint)

    @property
    def slug(self) -> str:
        return self.repo.lower().replace("/", "-")

    @property
    def root(self) -> Path:
        return self.workspace.root

    @property
    def site(self) -> str:
        """The repository's address in a browser."""
        return f"{(os.environ.get('GITHUB_SERVER_URL') or 'https://github.com').rstrip('/')}/{self.repo}"

    @property
    def named_login(self) -> str:
        return os.environ.get("CLAWSWEEPER_BOT_LOGIN") or self.config.bot_login or ""

    @cached_property
    def github(self) -> GitHub:
        """The GitHub client, which only reads until `allow_writes`.

        Only GITHUB_TOKEN is tried, since a token from another source could be a person's.
        """
        repo, token = self.repo, os.environ.get("GITHUB_TOKEN", "")
        if not token.strip():
            raise ClawsweepError(
                "GITHUB_TOKEN is not set", Exit.USAGE, "Reviews need read access; applying needs write."
            )
        return GitHub(repo, token, login=self.named_login)

    @cached_property
    def default_branch(self) -> str:
        return str(self.github.get("")["default_branch"])

    def allow_writes(self) -> None:
        """Let the GitHub client write, unless its token is a person's and nobody chose that."""
        if (person := self.github.person) and person.lower() != self.named_login.lower():
            message = f"GITHUB_TOKEN is {person}'s personal token, so the bot would write under that name"
            hint = f"Use an App's or a workflow's token, or accept this with CLAWSWEEPER_BOT_LOGIN={person}."
            raise ClawsweepError(message, Exit.USAGE, hint)
        self.github.writable = True

    @contextmanager
    def lock(self, lane: str) -> Iterator[None]:
        """Hold the lane's lock, which keeps a second run of it out of this state folder."""
        try:
            held = self.workspace.store.lock(f"{lane}-{self.slug}").acquire(timeout=0)
        except Timeout:
            message = f"another {lane} of {self.repo} is running here"
            raise ClawsweepError(message, Exit.LOCKED_OR_GITHUB, "Wait for it to end.") from None
        with held:
            yield
