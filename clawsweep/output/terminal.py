"""A review as a person sees it on a terminal."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TimeElapsedColumn
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from clawsweep.output import escape
from clawsweep.output.plain import finding_prose, finding_tags
from clawsweep.repo.snapshots import read_plain_file
from clawsweep.secrets import mask
from clawsweep.state.findings import Evidence, Finding
from clawsweep.text import compact, decode, split_lines

_SEVERITY_STYLES = {"critical": "bold reverse red", "high": "bold red", "medium": "bold yellow", "low": "bold cyan"}
_WIDEST = 110
_AROUND = 2


def make_console(color: bool, *, stderr: bool = False) -> Console:
    return Console(stderr=stderr, color_system="auto" if color else None, highlight=False, markup=False, emoji=False)


@contextmanager
def progress_bar(color: bool) -> Iterator[Callable[[str, int, int], None]]:
    columns = (SpinnerColumn(), "{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=make_console(color, stderr=True), transient=True) as bar:
        task = bar.add_task("reading", total=None)
        yield lambda stage, done, total: bar.update(task, description=stage, completed=done, total=total)


def print_review(
    root: Path,
    findings: Sequence[Finding],
    commands: Mapping[str, str],
    heading: str,
    notes: Sequence[str],
    color: bool,
) -> None:
    console = make_console(color)
    for finding in findings:
        print_finding(console, root, finding, commands[finding.id])
    console.print(Text(heading, "bold"))
    for note in notes:
        console.print(Text(note, "dim"))


def print_finding(console: Console, root: Path, finding: Finding, command: str = "") -> None:
    place, width = finding.place, min(console.width, _WIDEST)
    severity = Text(finding.severity.upper(), _SEVERITY_STYLES[finding.severity])
    console.print(Text.assemble(severity, " ", (escape.line(finding.title), "bold")), width=width)
    where = escape.line(place.location) if place else ""
    console.print(Text.assemble((where, "cyan"), (f"  {finding_tags(finding)}", "dim")), soft_wrap=True)
    if place and place.quote:
        console.print(Padding(_excerpt(root, place), (0, 0, 0, 1)), width=width)
    prose = Table.grid(padding=(0, 2))
    prose.add_column(style="dim", no_wrap=True)
    prose.add_column(overflow="fold")
    for label, text in finding_prose(finding).items():
        prose.add_row(label, Text(escape.line(text)))
    if command:
        prose.add_row("Next", Text(command, "green"))
    console.print(Padding(prose, (0, 0, 1, 2)), width=width)


def _excerpt(root: Path, place: Evidence) -> RenderableType:
    """The quote between its neighbours on disk, or alone where the file no longer holds it there."""
    quoted, start = (place.quote or "").split("\n"), place.start_line or 1
    cited = range(start, start + len(quoted))
    lines = split_lines(mask(decode(read_plain_file(root, place.path) or b"")))
    first = max(start - _AROUND, 1)
    shown = lines[first - 1 : cited[-1] + _AROUND]
    if compact("".join(lines[start - 1 : cited[-1]])) != compact("".join(quoted)):
        first, shown = start, quoted
    code = escape.block("\n".join(line[:300] for line in shown))
    lexer = Syntax.guess_lexer(place.path)
    return Syntax(
        code,
        lexer,
        theme="ansi_dark",
        line_numbers=True,
        start_line=first,
        highlight_lines=set(cited),
        dedent=True,
        word_wrap=True,
    )
