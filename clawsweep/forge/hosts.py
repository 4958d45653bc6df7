"""Choosing the forge, its address and its token. A token goes only to a host that the user or the CI system names."""

import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from clawsweep import processes
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.forge.base import Forge, Kind

TOKEN_HINTS: dict[Kind, str] = {
    "github": "For a private repository set GITHUB_TOKEN, and for a server of your own GITHUB_API_URL too.",
    "gitlab": "For a private project set GITLAB_TOKEN, and for a server of your own GITLAB_HOST too.",
}


class Address(NamedTuple):
    """Where a git remote is on the web. A remote on disk has only a project."""

    server: str = ""  # such as https://gitlab.example.com
    project: str = ""  # such as acme/widgets

    @classmethod
    def of(cls, url: str) -> "Address":
        if scp := re.fullmatch(r"(?:[^/@]+@)?([^/:]{2,}):(?!//)/?(.*)", url):
            url = f"ssh://{scp[1]}/{scp[2]}"
        parts = urlsplit(url)
        path = parts.path.strip("/").removesuffix(".git")
        if not parts.hostname:
            return cls("", "/".join(path.split("/")[-2:]))
        web = parts.scheme in ("http", "https")
        return cls(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}" if web else f"https://{parts.hostname}", path)

    @property
    def host(self) -> str:
        return urlsplit(self.server).hostname or ""

    @property
    def kind(self) -> Kind | None:
        """The forge that is known to run on this host, if any."""
        if self.host and self.host in ("github.com", "ssh.github.com", _variable("GH_HOST")):
            return "github"
        return "gitlab" if self.host and self.host in ("gitlab.com", urlsplit(_named_gitlab()).hostname) else None


def open_forge(kind: Kind, address: Address, *, writable: bool = False) -> Forge | None:
    """Returns a client for the CI job's project, else for the one at the address.

    Returns None where no server is known, or where writing needs a token and there is none.
    """
    if kind == "github":
        api, token = _github_access(address)
        if not api or (writable and not token):
            return None
        from clawsweep.forge.github.client import GitHub
        from clawsweep.forge.github.pulls import GitHubPulls

        repo = _variable("GITHUB_REPOSITORY") or address.project
        return GitHubPulls(GitHub(repo, token or None, writable=writable, attempts=4 if token else 1, api=api))
    named = _named_gitlab() or ("https://gitlab.com" if address.host == "gitlab.com" else "")
    token = _variable("GITLAB_TOKEN") if named else ""
    if not (named or address.server) or (writable and not token):
        return None
    if not re.fullmatch(r"[!-~]*", token):
        raise ClawsweepError("GITLAB_TOKEN holds characters that no token has", Exit.USAGE)
    from clawsweep.forge.gitlab import GitLabPulls

    project = _variable("CI_MERGE_REQUEST_PROJECT_ID", "CI_PROJECT_ID", "CI_PROJECT_PATH") or address.project
    return GitLabPulls(named or address.server, project, token or None)


def _github_access(address: Address) -> tuple[str, str]:
    """Returns the address of the API, and the token that may go there."""
    token = _variable("GITHUB_TOKEN", "GH_TOKEN")
    if api := _variable("GITHUB_API_URL"):
        return api, token
    if address.host in ("github.com", "ssh.github.com") or _variable("GITHUB_ACTIONS"):
        return "https://api.github.com", token or _token_of_gh("github.com")
    named = address.kind == "github"
    token = (_variable("GH_ENTERPRISE_TOKEN") or _token_of_gh(address.host)) if named else ""
    return address.server and f"{address.server}/api/v3", token


def _token_of_gh(host: str) -> str:
    """Returns the token with which the user has logged in to `gh`, if any."""
    if not shutil.which("gh"):
        return ""
    done = processes.run(["gh", "auth", "token", "--hostname", host], cwd=Path.home(), env=os.environ, timeout=30)
    return "" if done.status else done.stdout.strip()


def _named_gitlab() -> str:
    server = (
        _variable("CI_API_V4_URL", "CI_SERVER_URL", "GITLAB_HOST", "GITLAB_URL").rstrip("/").removesuffix("/api/v4")
    )
    return f"https://{server}" if server and "://" not in server else server


def _variable(*names: str) -> str:
    """Returns the value of the first of these environment variables that is set."""
    return next((value for name in names if (value := os.environ.get(name, "").strip())), "")
