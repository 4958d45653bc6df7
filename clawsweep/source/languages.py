"""Lists the languages that mappers declare, and tells which one a file is written in."""

import pkgutil
import re
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Literal

from clawsweep.repo.paths import name_of

# Code without a symbol query: it is reviewed by regions, and sent even while untracked.
_OTHER_SOURCE = re.compile(
    r"\.(zsh|fish|ps1|psm1|bat|cmd|vb|scala|groovy|gradle|dart|lua|pl|pm|r|jl|hs|mli?|clj|erl|hrl|zig|nim|mm?"
    r"|sol|cmake|heex|erb|razor|cshtml)"
)
_SHELL_SCRIPT = re.compile(r"#!.{0,40}[/ ](?:ba|da)?sh\b")


@dataclass(frozen=True)
class Language:
    """A language whose files are divided into symbols."""

    name: str
    grammar: str  # its name in tree-sitter-language-pack
    suffixes: tuple[str, ...]
    family: str  # languages of one family can use each other's symbols
    queries: tuple[Path, ...]  # symbol queries, joined in this order; or first a module with `read_outline(text)`
    # What a formatter may change without a review: any white space between tokens, or only how much there is.
    spacing: Literal["any", "amount"] | None = None


@cache
def mappers() -> tuple[ModuleType, ...]:
    package = import_module("clawsweep.mappers")
    found = pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    return tuple(import_module(module.name) for module in found if module.ispkg)


@cache
def languages() -> dict[str, Language]:
    """Returns the languages by file suffix."""
    declared = (language for mapper in mappers() for language in getattr(mapper, "LANGUAGES", ()))
    return {suffix: language for language in declared for suffix in language.suffixes}


def suffix_of(path: str) -> str:
    return path[path.rfind(".") :].lower() if "." in name_of(path) else ""


def language_of(path: str, text: str = "") -> Language | None:
    """Returns the language of a file by its suffix. A shell script without one is known by the start of its text."""
    return languages().get(suffix_of(path) or (".sh" if _SHELL_SCRIPT.match(text) else ""))


def family_suffixes(language: Language) -> list[str]:
    return [suffix for suffix, other in languages().items() if other.family == language.family]


def is_source(path: str, start: bytes = b"") -> bool:
    suffix = suffix_of(path)
    return suffix in languages() or bool(_OTHER_SOURCE.fullmatch(suffix)) or (not suffix and start.startswith(b"#!"))
