"""The files that `bot init` writes. Every template in `workflows/` becomes a workflow; `_*` ones hold shared steps."""

from pathlib import Path

import jinja2

from clawsweep.bot.config import CONFIG_NAME, BotConfig
from clawsweep.bot.target import Bot
from clawsweep.state.files import write_atomically
from clawsweep.text import json_text

_TEMPLATES = Path(__file__).with_name("workflows")
_STARTER_KEYS = {"repository", "description", "maintainers", "sweep", "intake", "implement"}


def starter_files(bot: Bot, config: BotConfig, *, in_target: bool) -> dict[str, str]:
    """By path. `in_target` says that the workflows run in the repository that they work on."""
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


def write_files(root: Path, files: dict[str, str], *, force: bool) -> dict[str, list[str]]:
    """`force` replaces workflows. A config that exists is the user's work, and always stays."""
    kept = [path for path in files if (root / path).exists() and (path == CONFIG_NAME or not force)]
    written = [path for path in files if path not in kept]
    for path in written:
        write_atomically(root / path, files[path])
    return {"written": written, "kept": kept}
