"""Finds faults in Python with the running interpreter's compiler, after taking out syntax that is newer than it."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from clawsweep.checks.syntax.faults import Fault
from clawsweep.checks.syntax.python_strings import outline_strings
from clawsweep.repo.snapshots import Snapshot
from clawsweep.text import split_lines

Replacement = tuple[int, int, str]  # two offsets, and the text for what lies between them

_BATCH = 20_000  # characters; the compiler needs up to 700 bytes of memory for each
_SEPARATOR = re.compile(r"[][(){},:]|\blambda\b|\n(?=(?!except|elif)[\w.]+ ?[=([])")
_WRAPPERS = {"": "%s", "[": "[%s]", "{": "{%s}", "(": "f(%s)"}
_TYPE_PARAMETERS = re.compile(r"\b(?:def|class|type) +\w+ *(?=\[)")
_SOFT_KEYWORD = re.compile(r"(?:^|[:;])[ \t]*(type +(?=\w+ *[=[])|lazy +(?=import |from ))", re.MULTILINE)
_BARE_EXCEPTIONS = re.compile(r"^[ \t]*except\b ?\*?((?:(?! as )[^:\n]){1,500}):", re.MULTILINE)
_NO_FAULT = re.compile(r"too many|too complex|unpacking cannot be used in \w* ?comprehension")
_CELLS = re.compile(r"^# ?(?:%%|In\[|Databricks notebook)|^(?:import|from) (?:pyodide|pyscript|micropip)", re.MULTILINE)
_PYTHON_2 = re.compile(
    r"""\b(?:print|exec)\b *[^ (=]|\braise \w[\w.]*,|\b(?:0\d+|\w*\dL)\b|\b(?:async|await) ?[=,).:]"""
    r"""|<>|`|\bur["']|(?:lambda|def .*[(,]) ?\("""
)
_PYTHON_3 = re.compile(
    r"""\A#!.*python3|\bf["']|^[ \t]*(?:async def |nonlocal |from (?:typing|pathlib) )|\) ->|def \w+\(.*\w: \w""",
    re.MULTILINE,
)
_REQUIRES_3 = re.compile(r"""(?:requires-python|python_requires|\npython) *= *["']?[>=~^ ]*3""")


def python_fault(text: str, path: str) -> Fault | None:
    """Returns a fault that every version of Python 3 rejects."""
    flags = ast.PyCF_ONLY_AST if path.endswith(".pyi") else 0
    fault = _compile(_thinned(text), flags) and _compile(_thinned(_without_newer_syntax(text)), flags)
    if not fault or _NO_FAULT.search(fault.message):
        return None
    if _CELLS.search(text) and re.search(r"^\s*[%!]|\b(await|async)\b", _line(text, fault)):
        return None  # a notebook kept as a script, whose kernel allows these
    return fault


def may_be_python_2(text: str, fault: Fault, snapshot: Snapshot) -> bool:
    """Tells whether the faulty line may be Python 2, and neither the file nor the project says that it is Python 3."""
    manifests = (snapshot.text(name) or "" for name in ("pyproject.toml", "setup.cfg", "setup.py"))
    if not (_PYTHON_2.search(_line(text, fault)) or "tabs and spaces" in fault.message):
        return False
    return text.startswith("#!/usr/bin/env python2") or not (
        _PYTHON_3.search(text) or any(map(_REQUIRES_3.search, manifests))
    )


def _line(text: str, fault: Fault) -> str:
    return "".join(split_lines(text)[fault.line - 1 : fault.line])[:1000]


def _compile(text: str, flags: int) -> Fault | None:
    """Compiles text without running it, and returns the compiler's complaint."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(text, "<review>", "exec", flags, dont_inherit=True)
    except SyntaxError as error:
        return Fault(error.lineno or 1, re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg))
    except (RecursionError, MemoryError, ValueError):
        pass  # a limit of the compiler
    return None


def _without_newer_syntax(text: str) -> str:
    """Rewrites what Python 3.12 to 3.15 added as Python 3.11, keeping every line in its place."""
    code, formatted = outline_strings(text)
    edits = [(start, end, '"""' + "\n" * text.count("\n", start, end) + '""" ') for start, end in formatted]
    edits += [(*match.span(1), "") for match in _SOFT_KEYWORD.finditer(code)]
    for match in _BARE_EXCEPTIONS.finditer(code):
        edits += [(match.start(1), match.start(1), "("), (match.end(1), match.end(1), ")")] * ("," in match[1])
    for match in _TYPE_PARAMETERS.finditer(code):
        if end := _closing_bracket(code, match.end()):
            edits.append((match.end(), end, "\\\n" * text.count("\n", match.end(), end)))
    return _replaced(text, edits)


def _closing_bracket(code: str, start: int) -> int | None:
    depth = 0
    for bracket in re.compile(r"[][]").finditer(code, start, start + _BATCH):
        if not (depth := depth + (1 if bracket[0] == "[" else -1)):
            return bracket.end()
    return None


@dataclass
class _OpenList:
    """A bracket, or the file as a list of statements, whose end the scan has not reached."""

    bracket: str
    start: int = 0  # of the present batch of its items; the first item belongs to none
    lambdas: int = 0  # whose parameters are being listed


def _thinned(text: str) -> str:
    """Removes from a large file each long run of items or statements that compiles alone, to bound the memory used."""
    if len(text) < 10 * _BATCH:
        return text
    return _replaced(text, ((start, end, "\n" * text.count("\n", start, end)) for start, end in _sound_runs(text)))


def _sound_runs(text: str) -> Iterator[tuple[int, int]]:
    around = [_OpenList("")]
    for match in _SEPARATOR.finditer(outline_strings(text)[0]):
        mark, inner, at = match[0], around[-1], match.end()
        if mark in "([{":
            around.append(_OpenList(mark))
        elif mark in ")]}":
            around = around[:-1] or around
        elif mark in ("lambda", ":"):
            inner.lambdas = max(inner.lambdas + (1 if mark == "lambda" else -1), 0)
        elif (
            mark == ("," if inner.bracket else "\n")
            and not inner.lambdas
            and (not inner.start or at - inner.start >= _BATCH)
        ):
            start, inner.start = inner.start, at
            is_batch = start and at - start < 5 * _BATCH
            if is_batch and not _compile(
                _WRAPPERS[inner.bracket] % text[start:at], ast.PyCF_ONLY_AST if inner.bracket else 0
            ):
                yield start, at


def _replaced(text: str, edits: Iterable[Replacement]) -> str:
    """Applies edits, leaving out any that lies inside another."""
    parts, done = [], 0
    for start, end, new in sorted(edits):
        if start >= done:
            parts += [text[done:start], new]
            done = end
    return "".join([*parts, text[done:]])
