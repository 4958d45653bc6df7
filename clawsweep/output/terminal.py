"""Reviews, findings and status as a person sees them on a terminal."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TimeElapsedColumn
from rich.syntax import Syntax
from rich.table import Column, Table
from rich.text import Text

from clawsweep.output import escape
from clawsweep.output.markdown import command_ending
from clawsweep.output.plain import credited_title, finding_prose, finding_tags, review_verdict
from clawsweep.output.report import Report
from clawsweep.output.scope import Scope
from clawsweep.repo.snapshots import read_plain_file
from clawsweep.secrets import mask
from clawsweep.state.enums import SEVERITIES, UNRESOLVED
from clawsweep.state.findings import Evidence, Finding
from clawsweep.state.patches import PatchAttempt
from clawsweep.state.runs import Run
from clawsweep.text import compact, decode, plural, split_lines

Row = tuple[str, RenderableType]  # a label and its text
_SEVERITY_STYLES = {"critical": "bold reverse red", "high": "bold red", "medium": "bold yellow", "low": "bold cyan"}
_WIDEST = 110
_AROUND = 2


def make_console(color: bool, *, stderr: bool = False) -> Console:
    return Console(stderr=stderr, color_system="auto" if color else None, highlight=False, markup=False, emoji=False)


@contextmanager
def progress_bar(color: bool) -> Iterator[Callable[[str, int, int], None]]:
    """Draws a bar on standard error, and yields the function that sets its stage, steps done and total."""
    columns = (SpinnerColumn(), "{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=make_console(color, stderr=True), transient=True) as bar:
        task = bar.add_task("reading", total=None)
        yield lambda stage, done, total: bar.update(task, description=stage, completed=done, total=total)


def print_whole_review(
    console: Console,
    root: Path,
    run: Run,
    findings: Sequence[Finding],
    commands: Mapping[str, str],
    notes: Sequence[str],
) -> None:
    """Prints what `plain_review` returns, in colour and with the code around each serious finding."""
    if run.summary:
        console.print(f"{escape.line(run.summary)}\n", width=_width(console))
    _print_open(console, root, findings, commands)
    console.print(review_verdict(run, findings), style="bold")
    for note in notes:
        console.print(note, style="dim")


def print_report(console: Console, root: Path, report: Report) -> None:
    """Prints a report: its open findings as a review does, a line for each of the others, and what it covers."""
    _print_open(console, root, [each for each in report.findings if each.status in UNRESOLVED], {})
    _print_group(console, "Fixed or dismissed", [each for each in report.findings if each.status not in UNRESOLVED])
    if report.findings or not report.scope.warnings:
        console.print(f"{plural(len(report.findings), 'finding')}.", style="bold")
    _print_scope(console, report.scope, " ".join(report.scope.sentences))


def _print_open(console: Console, root: Path, findings: Sequence[Finding], commands: Mapping[str, str]) -> None:
    for finding in findings:
        if finding.is_serious:
            print_finding(console, root, finding, commands.get(finding.id, ""))
    _print_group(console, "Minor", [each for each in findings if not each.is_serious])


def _print_group(console: Console, heading: str, findings: Sequence[Finding]) -> None:
    if findings:
        hint = f"  `clawsweep show {findings[0].short_id}` gives one in full"
        console.print(Text.assemble((heading, "bold"), (hint, "dim")))
        print_lines(console, findings)
        console.print()


def print_lines(console: Console, findings: Sequence[Finding]) -> None:
    """Prints one line for each finding: its id, severity, place and title."""
    places = [escape.line(each.place.location) if each.place else "" for each in findings]
    room = min(max(map(len, places)), console.width // 4 + 2)
    widest = max(len(each.severity) for each in findings)
    for finding, place in zip(findings, places, strict=True):
        place = place if len(place) <= room else f"…{place[1 - room :]}"
        severity = finding.severity.ljust(widest), _SEVERITY_STYLES[finding.severity]
        marks = [
            finding.dispute and "disputed",
            finding.status != "open" and finding.status,
            finding.code_changed and "edited",
        ]
        mark = next((f"[{each}] " for each in marks if each), "")
        start = (finding.short_id, "dim"), " ", severity, " ", (place.ljust(room), "cyan"), " "
        line = Text.assemble(*start, (mark, "magenta"), escape.line(credited_title(finding)))
        console.print(line, no_wrap=True, overflow="ellipsis")


def print_finding(console: Console, root: Path, finding: Finding, command: str = "", more: Sequence[Row] = ()) -> None:
    """Prints a finding with its code, any further rows, and the command to type next."""
    place = finding.place
    severity = Text(finding.severity.upper(), _SEVERITY_STYLES[finding.severity])
    console.print(Text.assemble(severity, " ", (escape.line(finding.title), "bold")), width=_width(console))
    where, tags = escape.line(place.location) if place else "", escape.line(finding_tags(finding))
    console.print(Text.assemble((where, "cyan"), (f"  {tags}  {finding.short_id}", "dim")), soft_wrap=True)
    if place and place.quote:
        console.print(Padding(_excerpt(root, place), (0, 0, 0, 1)), width=_width(console))
    prose = [(label, Text(escape.line(text))) for label, text in finding_prose(finding).items()]
    grid = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    as_typed = escape.line(command.replace(f"--finding {finding.id}", finding.short_id))
    for row in (*prose, *more, *[("Next", Text(as_typed, "green"))] * bool(command)):
        grid.add_row(*row)
    console.print(Padding(grid, (0, 0, 1, 2)), width=_width(console))


def print_details(
    console: Console, root: Path, finding: Finding, patches: Sequence[PatchAttempt], command: str
) -> None:
    """Prints a finding, then its patches with their diffs, and its history."""
    rows: list[Row] = []
    if finding.code_elsewhere:
        rows.append(("Note", Text("This code is not in your work tree.")))
    if finding.suggested_regression_test:
        rows.append(("Test", Text(escape.line(finding.suggested_regression_test))))
    for patch in patches:
        about = f"{patch.id}, {patch.proof if patch.is_applied and patch.proof else patch.status}: {patch.plan}"
        rows.append(("Patch", Text(escape.line(f"{about} {patch.failure or ''}"))))
        if patch.diff:
            diff = escape.block(patch.diff[max(patch.diff.find("--- "), 0) :].rstrip())
            rows.append(("", Syntax(diff, "diff", theme="ansi_dark", word_wrap=True)))
        rows += [("", Text(escape.line(f"{each.command}: {command_ending(each)}"))) for each in patch.commands_run]
    for number, entry in enumerate(finding.history):
        event = f"{entry.created_at[:10]} {entry.kind}" + (f", now {entry.status}" if entry.status else "")
        why = entry.note or entry.reasoning
        rows.append(("" if number else "History", Text(escape.line(f"{event}: {why}" if why else event))))
    print_finding(console, root, finding, command, rows)


def print_status(console: Console, findings: Sequence[Finding], scope: Scope, command: str) -> None:
    """Prints how many findings are open, what has been reviewed, and the command to type next."""
    unresolved = [each for each in findings if each.status in UNRESOLVED]
    counts = Counter(each.severity for each in unresolved)
    split = ", ".join(f"{counts[name]:,} {name}" for name in SEVERITIES if counts[name])
    if unresolved:
        disputed = sum(bool(each.dispute) for each in unresolved)
        waiting = f" An agent disputes {disputed:,}." if disputed else ""
        console.print(f"{plural(len(unresolved), 'open finding')}: {split}.{waiting}")
    elif not scope.warnings:
        console.print("No open findings.")
    elif scope.run:
        console.print("No finding is open in the code that is here, which is not all reviewed.")
    _print_scope(console, scope, scope.brief)
    console.print(Text.assemble("Next: ", (command, "green")))


def _print_scope(console: Console, scope: Scope, description: str) -> None:
    for warning in scope.warnings:
        console.print(escape.line(warning), style="yellow", width=_width(console))
    if description:
        console.print(escape.line(description), style="dim", width=_width(console))


def _width(console: Console) -> int:
    return min(console.width, _WIDEST)


def _excerpt(root: Path, place: Evidence) -> RenderableType:
    """Returns the quote between its neighbours on disk, or alone where the file no longer holds it there."""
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
