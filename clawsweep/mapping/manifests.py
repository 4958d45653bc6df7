"""Reads manifests. One that does not parse, or a value of the wrong type, reads as empty."""

import configparser
import json
import logging
import re
import tomllib
from collections.abc import Callable, Iterator
from typing import Any, TypeVar
from xml.etree import ElementTree

from clawsweep.mapping.tree import Tree
from clawsweep.repo.policy import Skip
from clawsweep.repo.snapshots import MAX_FILE_BYTES

log = logging.getLogger(__name__)
T = TypeVar("T")
STRICT_JSON = ("package.json", "composer.json")  # other programs mostly allow comments and trailing commas
_JSON_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_JSON_EXTRAS = (r"//.*|/\*[\s\S]*?(?:\*/|\Z)", r",(?=\s*+[\]}])")
# Python's parsers take quadratic time over INI files, and over the parts of a TOML key.
_MOST_INI_CHARACTERS = 64_000
_LONG_TOML_KEY = r"""\.(?:[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.){99}"""


class Data:
    """A value inside a manifest."""

    def __init__(self, value: Any = None) -> None:
        self._value = value

    def __bool__(self) -> bool:
        return self._value is not None

    def __getitem__(self, key: str) -> "Data":
        return Data(self._value.get(key) if isinstance(self._value, dict) else None)

    @property
    def text(self) -> str:
        return self._value if isinstance(self._value, str) else ""

    @property
    def is_false(self) -> bool:
        return self._value is False

    @property
    def names(self) -> list[str]:
        return [str(key) for key in self._value] if isinstance(self._value, dict) else []

    @property
    def elements(self) -> list["Data"]:
        return [Data(value) for value in self._value] if isinstance(self._value, list) else []

    @property
    def texts(self) -> Iterator[str]:
        """Yields every string at or below this value."""
        pending, seen = [self._value], set()
        while pending:
            if isinstance(value := pending.pop(), str):
                yield value
            elif isinstance(value, dict | list) and id(value) not in seen:  # YAML's aliases can form cycles
                seen.add(id(value))
                pending += reversed(value.values() if isinstance(value, dict) else value)


def read(tree: Tree, path: str) -> Data:
    """Reads a JSON, TOML, YAML or INI file."""
    parser = {"toml": parse_toml, "yaml": _yaml, "yml": _yaml, "cfg": _ini}.get(path.rpartition(".")[2])
    return Data(_parsed(tree, path, parser or (lambda text: parse_json(text, path))))


def read_xml(tree: Tree, path: str) -> ElementTree.Element:
    """Reads an XML file. Find its elements as `{*}name`, which fits any namespace."""
    root = _parsed(tree, path, _xml)
    return ElementTree.Element("unreadable") if root is None else root


def _parsed(tree: Tree, path: str, parser: Callable[[str], T]) -> T | None:
    def parse() -> T | None:
        try:
            if tree.size([path]) > MAX_FILE_BYTES:
                raise ValueError(f"it is {Skip.TOO_LARGE}")
            return parser(text) if (text := tree.text(path)).strip() else None
        except (ValueError, RecursionError) as error:
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
            log.warning("the map ignores what %s declares: %s", path, cause)
            return None

    return tree.once(path, parse) if path in tree else None


def parse_json(text: str, path: str) -> Any:
    """Parses JSON, with comments and trailing commas where the file may have them. Errors keep their line."""
    for extra in () if path.endswith(STRICT_JSON) else _JSON_EXTRAS:
        text = re.sub(f"{_JSON_STRING}|{extra}", lambda match: match[1] or "\n" * match[0].count("\n"), text)
    return json.loads(text, strict=False) if text.strip() else None


def parse_toml(text: str) -> Any:
    if re.search(_LONG_TOML_KEY, text):
        raise ValueError("a key is over the limit of 100 parts")
    return tomllib.loads(text)


def _yaml(text: str) -> Any:
    import yaml

    try:
        # Every scalar stays a string. The safe loader would expand merge keys, which can multiply without end.
        return yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, OverflowError) as error:
        raise ValueError("it is not valid YAML") from error


def _ini(text: str) -> Any:
    if len(text) > _MOST_INI_CHARACTERS:
        raise ValueError(f"it is over the limit of {_MOST_INI_CHARACTERS:,} characters")
    parser = configparser.ConfigParser(interpolation=None, strict=False, default_section="")
    try:
        parser.read_string(re.sub(r"(?<=\S)[^\S\n]+", " ", text))
    except configparser.Error as error:
        raise ValueError("it is not a valid INI file") from error
    return {name: dict(parser[name]) for name in parser.sections()}


def _xml(text: str) -> ElementTree.Element:
    if "<!ENTITY" in text:  # a long chain of them overflows the stack of older versions of Expat
        raise ValueError("it declares XML entities")
    try:
        return ElementTree.fromstring(text.strip())
    except ElementTree.ParseError as error:
        raise ValueError(error) from error
