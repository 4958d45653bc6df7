"""Finds faults in JSON, TOML and YAML, letting through what a common dialect accepts."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from clawsweep.checks.syntax.faults import Fault
from clawsweep.mapping.manifests import STRICT_JSON, parse_json, parse_toml
from clawsweep.repo.policy import is_test
from clawsweep.source import grammars
from clawsweep.text import split_lines

_MISSING_COMMA = "expecting ',' delimiter"
# TOML 1.1: inline tables over several lines or with a last comma, new escapes, times without seconds.
_NEWER_TOML = re.compile(r"\{[^{}]*$|,\s*\}|\\[ex]|\d\d:\d\d")
_YAML_PLACEHOLDER = re.compile(r"\$?\{\{.{0,300}?\}\}+|[$#]\{[^{}\n]*\}|@[\w.-]+@|%[\w.()]+%|<%=.{0,300}?%>")
_YAML_TEMPLATE = re.compile(r"^[ \t]*(?:\{\{|\{%|\{#|<%|<#|% ?(?:if|for)\b|%\{|\A#!|#(?:if|foreach) ?\()", re.MULTILINE)
_UNIQUE_KEYS = re.compile(r"\.github/workflows/|(?:^|/)(?:docker-)?compose[\w.-]*$")
_MOST_YAML_DEPTH = 200  # deeper nesting takes the parser quadratic time


def json_fault(text: str, path: str) -> Fault | None:
    """Returns the fault in JSON. Comments, trailing commas and a stream of values are faults only in a strict file."""
    try:
        parse_json(text, path)
    except json.JSONDecodeError as error:
        if (
            not path.endswith(STRICT_JSON)
            and error.msg == "Extra data"
            and error.colno == 1
            and error.doc[error.pos] in "{["
        ):
            return None
        return Fault(error.lineno, error.msg.removesuffix(" starting at").lower())
    except (RecursionError, ValueError):
        pass  # a limit of the parser
    return None


def notebook_fault(text: str, path: str) -> Fault | None:
    """Returns the fault in a notebook's JSON. A sound notebook is read as its code cells, and has none."""
    return json_fault(text, path) if text.lstrip().startswith("{") else None


def may_be_json_dialect(path: str, fault: Fault) -> bool:
    """Tells whether a new JSON file with this fault may be meant for a laxer parser, or for a test of one."""
    return (
        path.endswith(".json") and not path.endswith(STRICT_JSON) and (fault.message != _MISSING_COMMA or is_test(path))
    )


def toml_fault(text: str, path: str) -> Fault | None:
    """Returns the fault in TOML, unless its line may be TOML 1.1."""
    try:
        parse_toml(text)
    except tomllib.TOMLDecodeError as error:
        message, _, place = str(error).partition(" (at ")
        lines = split_lines(text)
        line = min(int(number[0]), len(lines)) if (number := re.search(r"\d+", place)) else len(lines)
        return None if _NEWER_TOML.search(lines[line - 1]) else Fault(line, message[0].lower() + message[1:])
    except (RecursionError, ValueError):
        pass  # a limit of the parser
    return None


def yaml_fault(text: str, path: str) -> Fault | None:
    """Returns a fault on which a parser of YAML 1.1 and the grammar of YAML 1.2 agree. Templates have none."""
    import yaml

    if _YAML_TEMPLATE.search(text):
        return None
    filled = _YAML_PLACEHOLDER.sub(lambda tag: f"x{tag.start()}", text)
    try:
        with suppress(yaml.reader.ReaderError):  # parsers differ on control characters
            events = yaml.parse(filled, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
            return _event_fault(events, unique_keys=bool(_UNIQUE_KEYS.search(path)))
    except yaml.MarkedYAMLError as error:
        is_unquoted_star = "scanning an alias" in (error.context or "") and "&" not in text  # as in `files: *.js`
        is_agreed = is_unquoted_star or all(grammars.parse("yaml", each).has_error for each in (text, filled))
        if is_agreed and error.problem_mark:
            is_unfinished = (error.context or "").startswith("while scanning") and error.context_mark
            return Fault((is_unfinished or error.problem_mark).line + 1, error.problem or "not YAML")
    return None


def _event_fault(events: Iterable[Any], *, unique_keys: bool) -> Fault | None:
    """Returns an alias without an anchor or, if `unique_keys`, a repeated key. Most parsers allow the latter."""
    anchors: set[str] = set()
    around: list[list[str | None] | None] = []  # for each open mapping its keys and values so far; None for a list
    for event in events:
        kind, line = type(event).__name__.removesuffix("Event"), event.start_mark.line + 1
        if kind in ("MappingEnd", "SequenceEnd"):
            around.pop()
        elif kind in ("Alias", "Scalar", "MappingStart", "SequenceStart"):
            if kind == "Alias" and anchors and event.anchor not in anchors:
                return Fault(line, f"the alias `{event.anchor}` has no anchor")
            anchors.update([event.anchor] if event.anchor and kind != "Alias" else [])
            if unique_keys and around and (items := around[-1]) is not None:
                value = getattr(event, "value", None)
                if value not in (None, "", "<<") and len(items) % 2 == 0 and value in items[:2000:2]:
                    return Fault(line, f"the key `{value}` is repeated")
                items.append(value)
            if kind.endswith("Start"):
                around.append([] if kind == "MappingStart" else None)
        if len(around) > _MOST_YAML_DEPTH:
            break
    return None


DATA_PARSERS: dict[str, Callable[[str, str], Fault | None]] = {
    ".ipynb": notebook_fault,
    ".json": json_fault,
    ".toml": toml_fault,
    ".yaml": yaml_fault,
    ".yml": yaml_fault,
}
