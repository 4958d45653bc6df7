"""Writes the config and the workflows of `bot init`, from the templates in `workflows/`."""

import json
import os
import re
from importlib import metadata
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

import jinja2

from clawsweep.bot.config import CONFIG_NAME, BotConfig
from clawsweep.bot.target import Bot
from clawsweep.errors import ClawsweepError, Exit
from clawsweep.providers.choosing import chosen_name
from clawsweep.providers.settings import ProviderChoice
from clawsweep.repo.git import Git
from clawsweep.state.files import write_atomically
from clawsweep.text import json_text

PROVIDERS = ("codex", "claude", "openai")  # those that the workflows can install and give a key
_TEMPLATES = Path(__file__).with_name("workflows")
_REQUIREMENT = re.compile(r"\w[\w.+@:/#=~%&-]*")  # nothing that YAML or an Actions expression would read
_STARTER_KEYS = {"repository", "description", "maintainers", "sweep", "intake", "implement"}


class SetUp(NamedTuple):
    """The files that `set_up` wrote and kept, and what its workflows need."""

    written: list[str]
    kept: list[str]
    in_target: bool  # the workflows run in the repository that they work on
    source: str | None  # what they give to pip, if that is known
    secrets: list[str]  # the names of their model keys


def set_up(bot: Bot, provider: str | None, source: str | None, *, force: bool) -> SetUp:
    """Write the files that are missing, and with `force` all workflows. A config that exists always stays."""
    git, config = bot.workspace.git, bot.config
    origin = re.search(r"[:/]([\w-]+/[\w.-]+?)(?:\.git)?/?\Z", (git and git.remote_url()) or "")
    config.repository = config.repository or bot.named_repo or (origin and origin[1])
    has_config = (bot.root / CONFIG_NAME).exists()
    if has_config and provider:
        hint = "Set the providers there, then run this with --force."
        raise ClawsweepError(f"{CONFIG_NAME} exists", Exit.USAGE, hint)
    if source and not _REQUIREMENT.fullmatch(source):
        raise ClawsweepError("--source is not an address such as git+URL@COMMIT, or NAME==VERSION", Exit.USAGE)
    source = source or installed_source()
    chosen = provider or chosen_name(
        ProviderChoice(os.environ.get("CLAWPATCH_PROVIDER")), bot.workspace.config.provider
    )
    for_all = chosen if chosen in PROVIDERS else "codex"
    lanes = ((config.sweep, "codex"), (config.intake, "claude"), (config.implement, "codex"))
    for lane, default in lanes:  # a config that stays leaves each lane to its own default
        lane.provider = provider or lane.provider or (default if has_config else for_all)
    secrets = sorted({"ANTHROPIC_API_KEY" if lane.provider == "claude" else "OPENAI_API_KEY" for lane, _ in lanes})
    in_target = bool(origin and origin[1].lower() == bot.repo.lower())
    files = _starter_files(bot, config, source, in_target=in_target)
    kept = [path for path in files if (bot.root / path).exists() and (path == CONFIG_NAME or not force)]
    written = [path for path in files if path not in kept]
    for path in written:
        write_atomically(bot.root / path, files[path])
    return SetUp(written, kept, in_target, source, secrets)


def installed_source() -> str | None:
    """Return a requirement with which pip installs this clawsweep on another machine, if there is one."""
    installed = (each for each in metadata.distributions(name="clawsweep") if each.read_text("INSTALLER"))
    if not (distribution := next(installed, None)):  # it runs from a source tree
        return None
    if not (recorded := distribution.read_text("direct_url.json")):  # it came from an index
        return f"clawsweep=={distribution.version}"
    origin = json.loads(recorded)
    url, commit = origin["url"], origin.get("vcs_info", {}).get("commit_id")
    if url.startswith("file:"):
        url, commit = _pushed_origin(Path(url2pathname(urlsplit(url).path)), commit or "HEAD")
    # A runner has no SSH key, and a login must not be written into a workflow.
    place = re.fullmatch(r"(?:https?://(?:[^/]*@)?|ssh://(?:[^/]*@)?|[\w.-]+@)([\w.-]+(?::\d+)?)[:/]([^?]+)", url)
    if not place:
        return None
    host = place[1] if url.startswith("http") else place[1].partition(":")[0]
    source = f"git+https://{host}/{place[2]}@{commit}" if commit else f"https://{host}/{place[2]}"
    return source if _REQUIREMENT.fullmatch(source) else None


def _pushed_origin(folder: Path, ref: str) -> tuple[str, str | None]:
    """Return the address of a clone's origin and the commit, if the folder is a clone and its origin has the commit."""
    commit = (git := Git(folder)).commit(ref) if (folder / ".git").exists() else None
    is_pushed = commit and git.text("for-each-ref", "--contains", commit, "refs/remotes/origin")
    return (git.remote_url() or "", commit) if is_pushed else ("", None)


def _starter_files(bot: Bot, config: BotConfig, source: str | None, *, in_target: bool) -> dict[str, str]:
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
    environment.globals["source"] = source
    names = sorted(path.name for path in _TEMPLATES.glob("[!_]*.yml.j2"))
    workflows = {
        f".github/workflows/{name.removesuffix('.j2')}": environment.get_template(name).render() for name in names
    }
    return {
        CONFIG_NAME: json_text(config.model_dump(mode="json", include=_STARTER_KEYS)),
        **workflows,
    }
