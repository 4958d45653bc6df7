"""The config file. Every key is optional."""

import difflib
import logging
from typing import Literal

from pydantic import Field, PositiveInt, ValidationError

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.state.base import Model, describe
from clawsweep.state.enums import Confidence, Effort
from clawsweep.text import decode

MAX_CONFIG_BYTES = 1_000_000
DEFAULT_STATE_DIR = ".clawpatch"
# Not `build` or `target`: where git tracks those, they hold hand-written source.
_EXCLUDED_FOLDERS = ("node_modules", ".git", DEFAULT_STATE_DIR)
log = logging.getLogger(__name__)


class ProviderConfig(Model):
    name: str = "codex"  # the default is no choice of the user's: see `providers.choosing`
    model: str | None = None
    reasoning_effort: Effort | None = None
    codex_config: dict[str, str | bool | int | float | None] = Field(default={})
    context_tokens: PositiveInt | None = None


class Commands(Model):
    typecheck: str | None = None
    lint: str | None = None
    format: str | None = None
    test: str | None = None


class PathRule(Model):
    paths: list[str]
    rule: str


class ReviewConfig(Model):
    rules: list[PathRule] = Field(default=[])
    # clawpatch's caps are accepted without effect: no file or finding is dropped for a count.
    max_context_files: int = Field(24, exclude=True)
    max_owned_files: int = Field(12, exclude=True)
    max_findings_per_feature: int = Field(10, exclude=True)
    min_confidence_to_fix: Confidence = Field("medium", exclude=True)


class GitConfig(Model):
    require_clean_worktree_for_fix: bool = True
    commit: bool = Field(False, exclude=True)
    open_pr: bool = Field(False, exclude=True)


class Config(Model):
    schema_version: Literal[1] = 1
    state_dir: str = DEFAULT_STATE_DIR
    include: list[str] = Field(default_factory=lambda: ["**/*"])
    exclude: list[str] = Field(default_factory=lambda: [f"{folder}/**" for folder in _EXCLUDED_FOLDERS])
    provider: ProviderConfig = Field(default_factory=ProviderConfig)
    commands: Commands = Field(default_factory=Commands)
    review: ReviewConfig = Field(default_factory=ReviewConfig)
    git: GitConfig = Field(default_factory=GitConfig)
    registry_verifier: dict[str, bool] | None = Field(None, exclude=True)


def parse_config(data: bytes, name: str, *, trusted: bool) -> Config:
    """Returns the config in these bytes. A `trusted` file is one that the user named, not one in the repository."""
    if len(data) > MAX_CONFIG_BYTES:
        raise ClawsweepError(f"{name} is over the limit of {MAX_CONFIG_BYTES:,} bytes", Exit.USAGE)
    try:
        config = Config.model_validate_json(decode(data).strip() or "{}")
    except ValidationError as error:
        raise ClawsweepError(f"{name}: {describe(error)}", Exit.USAGE, "Correct the file, or delete it.") from error
    check_keys(config, name)
    if config.provider.codex_config and not trusted:
        hint = "Pass the file with --config or CLAWPATCH_CONFIG if you trust it."
        raise ClawsweepError(f"{name}: a config in the repository may not set provider.codexConfig", Exit.USAGE, hint)
    return config


def check_keys(section: Model, name: str, prefix: str = "") -> None:
    """Refuses a misspelt key, whose setting would silently not apply, and warns of any other unknown one."""
    fields = type(section).model_fields
    for key in section.model_extra or {}:
        known = {(field.alias or "").lower(): field.alias for field in fields.values()}
        if nearest := difflib.get_close_matches(key.lower(), known, 1, 0.75):
            hint = f"Did you mean {prefix}{known[nearest[0]]}?"
            raise ClawsweepError(f"{name}: unknown key {prefix}{key}", Exit.USAGE, hint)
        if not key.startswith(("$", "_", "/")):
            log.warning("%s: unknown key %s%s is ignored", name, prefix, key)
    for attribute, field in fields.items():
        if isinstance(value := getattr(section, attribute), Model):
            check_keys(value, name, f"{prefix}{field.alias}.")
