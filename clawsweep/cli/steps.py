"""Showing the steps of a long command on a terminal, each with a tick or a cross and its time."""

import shutil
import sys
import textwrap
import time
from typing import Any, Self

import click

from clawsweep.cli.session import Session
from clawsweep.output import escape
from clawsweep.secrets import mask

_MARKS = {True: ("\u2713", "green"), False: ("\u2717", "red"), None: ("\u00b7", None)}
_TIME_COLUMNS = 8


class Steps:
    """Writes to standard error. The step that is running shows on a line that its result then replaces."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._began: float | None = None
        self._pending = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._write("")

    def say(self, text: str, *, gap: bool = False, **style: Any) -> None:
        self._write("\n" * gap + paint(self._session, wrapped(text), **style) + "\n")

    def begin(self, text: str) -> None:
        self._began = time.monotonic()
        if sys.stderr.isatty():
            self._write(paint(self._session, _cut(f"  {text} ...", _width()), dim=True) + "\r")
            self._pending = True

    def end(self, good: bool | None, text: str) -> None:
        width = _width() - _TIME_COLUMNS
        first, *rest = wrapped(text, "  ", most_lines=4, width=width).split("\n")
        took = "" if self._began is None else f"{time.monotonic() - self._began:.1f}s".rjust(_TIME_COLUMNS)
        line = marked(self._session, good, first[2:].ljust(width - 2)) + paint(self._session, took, dim=True)
        self._write("\n".join([line, *rest, ""]))
        self._began = None

    def _write(self, text: str) -> None:
        if not self._session.quiet:
            click.echo("\x1b[K" * self._pending + text, err=True, nl=False)
        self._pending = False


def marked(session: Session, good: bool | None, text: str) -> str:
    """Return one line that starts with a tick, a cross or (for None) a dot, cut to the terminal's width."""
    mark, color = _MARKS[good]
    return f"{paint(session, mark, fg=color)} {_cut(text, _width() - 2)}"


def wrapped(text: str, indent: str = "", *, most_lines: int | None = None, width: int | None = None) -> str:
    """Return untrusted text as a masked, escaped paragraph that fits the terminal."""
    options: dict[str, Any] = {"initial_indent": indent, "subsequent_indent": indent, "break_on_hyphens": False}
    return textwrap.fill(escape.line(mask(text)), width or _width(), max_lines=most_lines, **options)


def paint(session: Session, text: str, **style: Any) -> str:
    return click.style(text, **style) if session.color and any(style.values()) else text


def _cut(text: str, width: int) -> str:
    text = " ".join(map(escape.line, mask(text).split(" ")))
    return text if len(text) <= width else f"{text[: width - 1]}\u2026"


def _width() -> int:
    return min(max(shutil.get_terminal_size().columns, 40), 100) - 1
