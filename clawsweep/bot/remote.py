"""Fetches the target repository with git, and checks it out."""

import os
from collections.abc import Iterable
from urllib.parse import urlsplit

from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.repo import remote as remotes
from clawsweep.repo.git import Git
from clawsweep.state.config import DEFAULT_STATE_DIR

NO_LFS = {"GIT_LFS_SKIP_SMUDGE": "1"}
# Git asks this only for GitHub's host. It reads the variable, so the token stands in no file or argument.
_HELPER = '!f() { test "$1" = get && echo username=x-access-token && echo "password=$GITHUB_TOKEN"; }; f'


def remote_of(bot: Bot, named: str | None) -> str:
    """Return the address or folder from which git fetches the target."""
    if named and os.path.isdir(named):
        return os.path.abspath(named)
    address = urlsplit(named or f"{bot.site}.git")
    if address.scheme not in ("http", "https") or "@" in address.netloc:
        message = "the remote must be a folder, or an http or https address without a login"
        raise ClawsweepError(message, Exit.USAGE, "Check --remote and GITHUB_SERVER_URL.")
    return address.geturl()


def fetch(bot: Bot, git: Git, remote: str, *specs: str) -> None:
    remotes.fetch(git, remote, *specs, prune=True, env=signed_in(bot))


def narrow(git: Git, folders: Iterable[str] = ()) -> None:
    """Limit later checkouts to these folders, the files in their parent folders, and the project's config."""
    git.raw("sparse-checkout", "init", "--cone")
    git.raw("sparse-checkout", "set", "--stdin", stdin="\n".join([DEFAULT_STATE_DIR, *folders]).encode())


def check_out(git: Git, commit: str) -> None:
    git.raw("checkout", "--quiet", "--detach", commit, env=NO_LFS)


def signed_in(bot: Bot) -> dict[str, str]:
    """Return the environment in which git uses the bot's token.

    The user's settings are left out, since their helpers could store our token or supply a person's.
    """
    site = urlsplit(bot.site)
    return {
        "GITHUB_TOKEN": os.environ["GITHUB_TOKEN"].strip(),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CONFIG_PARAMETERS": "",
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"credential.{site.scheme}://{site.netloc}.helper",
        "GIT_CONFIG_VALUE_0": _HELPER,
    }
