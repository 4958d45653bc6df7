"""Choosing which of the user's environment variables another program gets."""

import os
import re
from collections.abc import Iterable

from clawsweep.processes import search_path
from clawsweep.secrets import SECRET_VARIABLE

_SYSTEM = """
    HOME USER LOGNAME SHELL TERM TZ LANG LC_* TMPDIR XDG_* DBUS_SESSION_BUS_ADDRESS
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE
    ASDF_DATA_DIR ASDF_DIR ASDF_NODEJS_VERSION MISE_DATA_DIR NVM_DIR VOLTA_HOME
    APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATHEXT PROGRAMDATA PROGRAMFILES* SYSTEMDRIVE SYSTEMROOT
    TEMP TMP USERNAME USERPROFILE WINDIR
"""
_VENDORS = """
    ANTHROPIC AZURE_OPENAI CEREBRAS DEEPSEEK FIREWORKS GEMINI GOOGLE_GENERATIVE_AI GROQ MINIMAX MISTRAL MOONSHOT OLLAMA
    OPENAI OPENROUTER TOGETHER XAI ZAI
"""
MODEL_VARIABLES = (*(f"{vendor}_*" for vendor in _VENDORS.split()), "GOOGLE_API_KEY", "AWS_BEARER_TOKEN_BEDROCK")
# For each cloud: the words by which agents name it as their back end, and the variables that its SDK reads.
_CLOUDS = {
    r"bedrock|mantle|aws": "AWS_*",
    r"vertex|gcp|google.cloud|aiplatform": "GOOGLE_* GCLOUD_* GCP_* GCE_* CLOUDSDK_* CLOUD_ML_REGION VERTEX_*",
    r"azure|foundry": "AZURE_* IDENTITY_ENDPOINT IDENTITY_HEADER IDENTITY_SERVER_THUMBPRINT IMDS_ENDPOINT MSI_*",
}
_AGENT_VARIABLES = ("ACPX_*", "CLAUDE_*", "CODEX_*", "CURSOR_*", "GROK_*", "OPENCODE_*", "PI_*", "HF_TOKEN")
_GITHUB_NAME = re.compile(r"(^|_)(GH|GITHUB)_(\w+_)?(TOKEN|PAT|KEY|SECRET)(_|$)|^ACTIONS_\w*TOKEN", re.IGNORECASE)
_GITHUB_VALUE = re.compile(r"gh[pousr]_[A-Za-z0-9]{30}|github_pat_\w{40}")


def agent_environment(patterns: Iterable[str]) -> dict[str, str]:
    """Returns the system variables, those that fit `patterns` and those that the user adds, without GitHub tokens."""
    allowed = [*_SYSTEM.split(), *patterns, *_added_by_user()]
    kept = {name: value for name, value in _without_github_tokens().items() if _fits(name, allowed)}
    return kept | {"PATH": os.pathsep.join(search_path()), "NoDefaultCurrentDirectoryInExePath": "1"}


def cloud_variables(back_end: str) -> list[str]:
    """Returns the patterns of the variables that a back end such as "amazon-bedrock" needs. Others need none."""
    return [name for words, names in _CLOUDS.items() if re.search(words, back_end.lower()) for name in names.split()]


def keyless_environment() -> dict[str, str]:
    """Returns the user's variables without model keys and GitHub tokens, for a project's own commands."""
    return {name: value for name, value in _without_github_tokens().items() if not _is_model_key(name)}


def settings_among(patterns: Iterable[str]) -> dict[str, str]:
    """Returns the variables that choose a model or an endpoint, without the credentials that an address may hold."""
    return {
        name: re.sub(r"(?<=://)[^/@]*@", "", value)
        for name, value in os.environ.items()
        if _fits(name, patterns) and re.search(r"MODEL|URL|HOST$|ENDPOINT|_USE_|EFFORT|CONFIG", name)
    }


def _is_model_key(name: str) -> bool:
    ours = _fits(name, [*MODEL_VARIABLES, *_AGENT_VARIABLES, *_added_by_user()])
    return ours and bool(SECRET_VARIABLE.search(name) or re.search("AUTH|HEADERS|CONFIG_CONTENT", name))


def _without_github_tokens() -> dict[str, str]:
    tokens = [value for name, value in os.environ.items() if _GITHUB_NAME.search(name) and len(value) >= 12]
    return {
        name: value
        for name, value in os.environ.items()
        if not (_GITHUB_NAME.search(name) or _GITHUB_VALUE.search(value) or any(token in value for token in tokens))
    }


def _added_by_user() -> list[str]:
    return os.environ.get("CLAWPATCH_PROVIDER_ENV", "").replace(",", " ").split()


def _fits(name: str, patterns: Iterable[str]) -> bool:
    """Tells whether the name fits a pattern, which is a whole name, or a prefix and `*`."""
    name = name.upper()
    return any(name.startswith(one[:-1]) if one.endswith("*") else name == one for one in map(str.upper, patterns))
