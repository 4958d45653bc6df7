"""Reads and writes Markdown files that open with fields.

A value is one line of JSON or a bare word, so it is YAML too.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

_BARE = re.compile(r"(?!(?:y|n|yes|no|on|off|true|false|null)\Z)[a-z][a-z_]*")
_CONSTANTS = {"true": True, "false": False, "null": None, "": None}
_DOCUMENT = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_parse_json = json.JSONDecoder().decode


def render(fields: Mapping[str, Any], body: str) -> str:
    lines = (f"{key}: {_value(value)}" for key, value in fields.items())
    return "\n".join(["---", *lines, "---", "", body.strip(), ""])


def parse(text: str) -> tuple[dict[str, Any], str]:
    """Return a document's fields and its body, or raise ValueError. Numbers come as text."""
    if not (found := _DOCUMENT.match(text)):
        raise ValueError("it has no front matter")
    fields: dict[str, Any] = {}
    for line in found[1].split("\n"):
        key, colon, value = line.partition(":")
        if colon and (key := key.strip()) not in fields:
            value = value.strip()
            fields[key] = _json(key, value) if value[:1] in ('"', "[", "{") else _CONSTANTS.get(value, value)
        elif line.strip():
            raise ValueError(f"{key} stands twice" if colon else "a line of its front matter is not `key: value`")
    return fields, text[found.end() :]


def _json(key: str, value: str) -> Any:
    try:
        return _parse_json(value)
    except (ValueError, RecursionError) as error:
        raise ValueError(f'{key} is not one line of JSON, such as ["a", "b"]') from error


def _value(value: object) -> str:
    return value if isinstance(value, str) and _BARE.fullmatch(value) else json.dumps(value)
