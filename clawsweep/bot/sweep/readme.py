"""The marked parts of a README that the sweep redraws. The rest of the file is the owner's."""

import os
from collections.abc import Sequence
from pathlib import Path

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.fix.contents import encoded_like
from clawsweep.fix.worktree import content_of
from clawsweep.output import escape
from clawsweep.secrets import mask
from clawsweep.state.base import now
from clawsweep.state.files import write_atomically
from clawsweep.text import decode_exactly


def replace_part(path: Path, name: str, content: str) -> None:
    start, end = (f"<!-- clawsweeper-{name}:{edge} -->" for edge in ("start", "end"))
    text = decode_exactly(saved := content_of(path) or b"").text
    ending = "\r\n" if "\r\n" in text else "\n"
    if start not in text and end not in text:
        text = f"{text.rstrip()}{ending * 2 if text.strip() else ''}{start}{end}{ending}"
    before, _, rest = text.partition(start)
    if end not in rest or start in rest:
        raise ClawsweepError(f"{path} must hold {start} once, and then {end}", Exit.USAGE, "Repair or remove both.")
    part = f"{start}\n{content.strip()}\n{end}".replace("\n", ending)
    write_atomically(path.resolve(), encoded_like(saved, before + part + rest.partition(end)[2], "xmlcharrefreplace"))


def write_status(path: Path, state: str, details: Sequence[str] = (), run_url: str | None = None) -> None:
    run_url = run_url or _workflow_run()
    lines = [f"Updated: {now()}", f"State: {escape.markdown_line(state)}", *map(escape.markdown_line, details)]
    lines += [f"Run: <{run_url}>"] if run_url else []
    replace_part(path, "status", mask("\n\n".join(lines)))


def _workflow_run() -> str | None:
    site, repo, run = (os.environ.get(f"GITHUB_{name}") for name in ("SERVER_URL", "REPOSITORY", "RUN_ID"))
    return f"{site}/{repo}/actions/runs/{run}" if site and repo and run else None
