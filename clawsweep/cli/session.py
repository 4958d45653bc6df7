"""What a command gets from the global flags: its workspace, and the way to print."""

import json
import logging
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from clawsweep.api.worktree import warn_of_unfinished_fix
from clawsweep.cli.parsing import FLAGS
from clawsweep.output import escape
from clawsweep.progress import Progress
from clawsweep.secrets import mask
from clawsweep.text import json_text
from clawsweep.workspace import Workspace, open_workspace

_WORKSPACE = "clawsweep.workspace"


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(f"warning: {escape.line(mask(record.getMessage()))}", err=True)


class Session:
    def __init__(self) -> None:
        context = click.get_current_context()
        self._flags: dict[str, Any] = context.meta.get(FLAGS, {})
        self._shared = context.meta
        self.command = context.command.name or ""
        self.json = bool(self._flags.get("json"))
        self.plain = bool(self._flags.get("plain"))
        self.quiet = bool(self._flags.get("quiet"))
        self.color = not (self._flags.get("no_color") or os.environ.get("NO_COLOR"))
        self.on_terminal = sys.stdout.isatty() and not (self.json or self.plain)
        self.interactive = self.on_terminal and sys.stdin.isatty() and not self._flags.get("no_input")
        logging.getLogger("clawsweep").handlers = [_Warnings()]

    @property
    def workspace(self) -> Workspace:
        """The command's workspace, opened once however many sessions it makes."""
        if _WORKSPACE not in self._shared:
            self._shared[_WORKSPACE] = self.open_workspace()
        workspace: Workspace = self._shared[_WORKSPACE]
        return workspace

    def open_workspace(self) -> Workspace:
        """The workspace that the global flags name, with its config as it is now."""
        config = self._flags.get("config") or os.environ.get("CLAWPATCH_CONFIG")
        state_dir = self._flags.get("state_dir") or os.environ.get("CLAWPATCH_STATE_DIR")
        workspace = open_workspace(self._flags.get("root"), state_dir, Path(config) if config else None)
        if self.command != "fix":
            warn_of_unfinished_fix(workspace)
        return workspace

    def emit(self, result: Mapping[str, Any], text: str | None = None) -> None:
        """Print the result: as JSON if asked, else `text` (already escaped), else a line for each scalar key."""
        if self.json:
            click.echo(json_text(result), nl=False)
        elif text is not None:
            click.echo(text.rstrip("\n"))
        else:
            click.echo(scalar_lines(result))

    def listen(self, event: Progress) -> None:
        """Print a workflow's progress on standard error."""
        self.progress(event.stage, **event.details)

    def progress(self, event: str, **details: object) -> None:
        if not self.quiet:
            pairs = (f"{key}={value}" for key, value in details.items())
            click.echo(escape.line(mask(" ".join(["clawsweep", self.command, event, *pairs]))), err=True)


def scalar_lines(result: Mapping[str, Any]) -> str:
    return "\n".join(
        f"{key}: {escape.line(value) if isinstance(value, str) else json.dumps(value)}"
        for key, value in result.items()
        if not isinstance(value, dict | list)
    )
