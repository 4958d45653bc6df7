"""Markers that a merge left behind."""

import re
from collections.abc import Iterator

from clawsweep.changes.diff import FileDiff
from clawsweep.checks.fixtures import is_fixture
from clawsweep.findings.claim import Claim
from clawsweep.findings.quotes import cite
from clawsweep.source.index import SourceFile

_MARKER = re.compile(r"(<{7}|>{7}) [^\s<>]")
_HERE_DOCUMENT = re.compile(r"""(?<!<)<<-? ?["'\\]?([A-Z_]{2,})\b""")
_MOST_MARKERS = 100
_PROSE = (".md", ".mdx", ".markdown", ".adoc")
_FENCES = ("```", "~~~", "----")


def conflict_markers(file: FileDiff) -> list[Claim]:
    new = file.new
    if new is None or not ("<<<<<<< " in new.text or ">>>>>>> " in new.text) or is_fixture(file.path):
        return []
    starts: list[int] = []
    is_open = False
    markers = [number for number in sorted(file.added) if _MARKER.match(new.lines[number - 1])]
    quoted = set(_quoted_lines(new, markers[:_MOST_MARKERS]))
    for number in markers[:_MOST_MARKERS]:
        if number not in quoted:
            opens = new.lines[number - 1].startswith("<")
            if opens or not is_open:
                starts.append(number)
            is_open = opens
    if not starts:
        return []
    claim = Claim(
        title="Merge conflict markers are left in the file",
        category="bug",
        severity="high",
        evidence=[cite(new, number) for number in starts[:10]],
        reasoning="The change adds lines that git writes around a conflict, so a merge was not fully resolved.",
        recommendation="Choose what to keep from each side and delete the markers.",
        check="conflict-markers",
    )
    return [claim]


def _quoted_lines(file: SourceFile, markers: list[int]) -> Iterator[int]:
    """Documents and tests show markers as examples."""
    if file.path.endswith(_PROSE):
        return _fenced(file.lines)
    if file.language is None:
        return _in_here_documents(file.lines)
    from clawsweep.source import grammars

    root = grammars.parse(file.language.grammar, file.text)
    nodes = ((number, root.descendant_for_point_range((number - 1, 0), (number - 1, 7))) for number in markers)
    return (number for number, node in nodes if node and re.search(r"string|comment|content|heredoc|nowdoc", node.type))


def _fenced(lines: list[str]) -> Iterator[int]:
    open_fences: set[str] = set()
    for number, line in enumerate(lines, 1):
        if line.startswith(_FENCES):
            open_fences ^= {line[0]}
        elif open_fences:
            yield number


def _in_here_documents(lines: list[str]) -> Iterator[int]:
    tag = None
    for number, line in enumerate(lines, 1):
        if tag is None:
            tag = (opened := _HERE_DOCUMENT.search(line)) and opened[1]
        elif line.strip() == tag:
            tag = None
        else:
            yield number
