"""A file that parsed before the change and cannot after it."""

import ast
import json
import re
import warnings
from collections.abc import Callable

from clawsweep.changes.diff import FileDiff
from clawsweep.checks.fixtures import is_fixture
from clawsweep.findings.claim import Claim
from clawsweep.findings.quotes import cite
from clawsweep.mapping.manifests import STRICT_JSON, parse_json, parse_toml
from clawsweep.source.languages import suffix_of
from clawsweep.text import split_lines

Fault = tuple[int, str]  # a line, and what is wrong there

_TEMPLATE_PATH = re.compile(r"\{\{|(^|/)(\w*[_-])?(templates?|stubs|blueprints|skeleton|scaffolds?|snippets)_*/", re.I)
_TEMPLATE_TAG = re.compile(r"\{%-? |<%[=-]? |\{\{ ?cookiecutter|^[ \t]*\{\{[-#/ ]*(if|range|end|each)\b", re.MULTILINE)
# Newer than the oldest Python that runs this: type parameters, f- and t-strings, lazy imports, bare tuples of
# exceptions and unpacking in comprehensions.
_NEWER_PYTHON = re.compile(
    r"""\b(class|def|type) \w+\[|^\s*(type \w+ =|lazy )|(?i:\b(r?[ft]|[ft]r)["'])|\bexcept\b.{0,200},"""
    r"|[\[({]\s*\*.{0,200} for ",
    re.MULTILINE,
)
# TOML 1.1: inline tables over several lines or with a last comma, new escapes, times without seconds.
_NEWER_TOML = re.compile(r"\{[^{}]*$|,\s*\}|\\[ex]|\d\d:\d\d")


def new_syntax_error(file: FileDiff) -> list[Claim]:
    old, new = file.old, file.new
    if not (new and new.text.strip() and file.hunks) or is_fixture(file.path):
        return []
    before = old.text if old and suffix_of(old.path) == suffix_of(new.path) else ""
    if parser := _EXACT_PARSERS.get(suffix_of(file.path)):
        fault = parser(new.text, file.path)
        fault = None if fault and before.strip() and parser(before, file.path) else fault
        if fault and not old and file.path.endswith(".json") and not file.path.endswith(STRICT_JSON):
            return []  # it may be a stream of values, or a dialect
    elif new.language:
        from clawsweep.checks.unbalanced import proven_fault

        fault = proven_fault(new.language, before, new.text, file.hunks)
    else:
        return []
    if not fault or _TEMPLATE_PATH.search(file.path) or (not old and _TEMPLATE_TAG.search(new.text)):
        return []
    claim = Claim(
        title=f"Syntax error: {fault[1]}",
        category="bug",
        severity="high",
        evidence=[cite(new, _nearest_text(new.lines, fault[0]))],
        reasoning="The file parsed before this change and no longer does." if before else "The file does not parse.",
        recommendation="Correct the syntax at or shortly before this line.",
        check="syntax-error",
    )
    return [claim]


def _nearest_text(lines: list[str], line: int) -> int:
    return next((number for number in range(min(line, len(lines)), 0, -1) if lines[number - 1].strip()), 1)


def _python_fault(text: str, path: str) -> Fault | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except SyntaxError as error:
        line = error.lineno or 1
        if not isinstance(error, IndentationError) and _may_be_another_python(text, line):
            return None
        return line, re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)
    except (RecursionError, MemoryError, ValueError):
        pass  # a limit of the parser
    return None


def _may_be_another_python(text: str, line: int) -> bool:
    """The grammar knows versions from 2.7 on, so what it accepts is valid for someone."""
    from clawsweep.source import grammars

    written = "\n".join(split_lines(text)[line - 1 : line])
    if grammars.parse("python", text).has_error:
        return bool(_NEWER_PYTHON.search(written)) and written.count("(") == written.count(")")
    return True


def _json_fault(text: str, path: str) -> Fault | None:
    try:
        parse_json(text, path)
    except json.JSONDecodeError as error:
        return error.lineno, error.msg.removesuffix(" starting at").lower()
    except (RecursionError, ValueError):
        pass  # a limit of the parser
    return None


def _toml_fault(text: str, path: str) -> Fault | None:
    import tomllib

    try:
        parse_toml(text)
    except tomllib.TOMLDecodeError as error:
        message, _, place = str(error).partition(" (at ")
        lines = split_lines(text)
        line = min(int(number[0]), len(lines)) if (number := re.search(r"\d+", place)) else len(lines)
        return None if _NEWER_TOML.search(lines[line - 1]) else (line, message[0].lower() + message[1:])
    except (RecursionError, ValueError):
        pass  # a limit of the parser
    return None


_EXACT_PARSERS: dict[str, Callable[[str, str], Fault | None]] = {
    ".py": _python_fault,
    ".pyi": _python_fault,
    ".json": _json_fault,
    ".toml": _toml_fault,
}
