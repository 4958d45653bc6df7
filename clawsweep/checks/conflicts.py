"""Reports the markers that a merge left behind, in any text file."""

import re
from collections.abc import Iterator
from itertools import islice

from clawsweep.changes.diff import Diff, FileDiff
from clawsweep.checks.fixtures import is_fixture
from clawsweep.findings.claim import Claim
from clawsweep.findings.quotes import cite
from clawsweep.repo.policy import Skip
from clawsweep.repo.snapshots import MAX_WHOLE_BYTES, Snapshot, is_binary
from clawsweep.source import grammars
from clawsweep.source.index import SourceFile
from clawsweep.state.findings import Evidence
from clawsweep.text import decode

_MARKER = re.compile(r"^(?:<{7}|>{7}) [^\s<>].*", re.MULTILINE)
_HERE_DOCUMENT = re.compile(r"""(?<!<)<<-? ?["'\\]?([A-Z_]{2,})\b""")
_MOST_MARKERS = 100
_PROSE = (".md", ".mdx", ".markdown", ".adoc")
_FENCES = ("```", "~~~", "----")
_SHOWS_CONFLICTS = (".patch", ".diff", ".rej", ".orig")
_UNREAD = (Skip.LOCK_FILE, Skip.GENERATED, Skip.VENDORED, Skip.SECRET, Skip.TOO_LARGE)


def conflict_markers(file: FileDiff) -> list[Claim]:
    """Returns one claim for the markers that the change adds to a file, unless they are an example."""
    new = file.new
    if new is None or not _has_marker(new.text) or file.path.endswith(_SHOWS_CONFLICTS):
        return []
    # Git writes conflicts into files that exist, so a fixture's first ones are real.
    if is_fixture(file.path) and (file.old is None or _has_marker(file.old.text)):
        return []
    markers = [number for number in sorted(file.added) if _MARKER.match(new.lines[number - 1])][:_MOST_MARKERS]
    # So are those inside a string, a comment or a fence that was there before and showed none.
    shows_examples = file.old is None or _has_marker(file.old.text)
    examples = {line for line, start in _quoted_lines(new, markers) if shows_examples or start in file.added}
    starts = _starts({line: new.lines[line - 1] for line in markers if line not in examples})
    return [_claim([cite(new, line) for line in starts])] if starts else []


def markers_in_skipped_files(diff: Diff) -> Iterator[Claim]:
    """Yields a claim for each changed file that no model reads, such as a lock file, and that has new markers."""
    for path in (each.path for each in diff.skipped if each.reason in _UNREAD):
        if path.endswith(_SHOWS_CONFLICTS) or is_fixture(path) or diff.after.policy.excludes(path):
            continue
        is_foreign = path not in diff.before.snapshot.paths and diff.after.policy.skip_by_name(path) is Skip.VENDORED
        if (
            not is_foreign
            and (markers := _markers(diff.after.snapshot, path))
            and not _markers(diff.before.snapshot, path)
        ):
            yield _claim([Evidence(path=path, start_line=line, end_line=line) for line in _starts(markers)])


def _has_marker(text: str) -> bool:
    return "<<<<<<< " in text or ">>>>>>> " in text


def _markers(snapshot: Snapshot, path: str) -> dict[int, str]:
    """Returns a file's first markers by their line numbers."""
    text = decode(snapshot.read(path, MAX_WHOLE_BYTES) or b"")
    found = () if is_binary(text) or not _has_marker(text) else islice(_MARKER.finditer(text), _MOST_MARKERS)
    return {text.count("\n", 0, marker.start()) + 1: marker[0] for marker in found}


def _starts(markers: dict[int, str]) -> list[int]:
    """Returns the first line of up to ten conflicts. A closing marker counts where no opening one precedes it."""
    pairs = zip(markers.items(), [">", *markers.values()], strict=False)
    return [line for (line, marker), previous in pairs if marker[0] == "<" or previous[0] == ">"][:10]


def _claim(evidence: list[Evidence]) -> Claim:
    return Claim(
        title="Merge conflict markers are left in the file",
        category="bug",
        severity="high",
        evidence=evidence,
        reasoning="The change adds lines that git writes around a conflict, so a merge was not fully resolved.",
        recommendation="Choose what to keep from each side and delete the markers.",
        check="conflict-markers",
    )


def _quoted_lines(file: SourceFile, markers: list[int]) -> Iterator[tuple[int, int]]:
    """Yields the lines that are inside a string, a comment or a fence, each with the line on which that starts."""
    if file.path.endswith(_PROSE):
        yield from _fenced(file.lines)
    elif file.language is None or file.language.name == "shell":
        yield from _in_here_documents(file.lines)
    if file.language:
        root = grammars.parse(file.language.grammar, file.text)
        for line in markers:
            node = root.descendant_for_point_range((line - 1, 0), (line - 1, 7))
            if node and re.search(r"string|comment|content|heredoc|nowdoc", node.type):
                whole = node.parent if node.parent and re.search(r"string|heredoc|nowdoc", node.parent.type) else node
                yield line, grammars.first_line(whole)


def _fenced(lines: list[str]) -> Iterator[tuple[int, int]]:
    open_fences: dict[str, int] = {}
    for number, line in enumerate(lines, 1):
        if not line.startswith(_FENCES):
            yield from ((number, start) for start in open_fences.values())
        elif not open_fences.pop(line[0], 0):
            open_fences[line[0]] = number


def _in_here_documents(lines: list[str]) -> Iterator[tuple[int, int]]:
    tag, start = None, 0
    for number, line in enumerate(lines, 1):
        if tag is None:
            tag, start = (opened := _HERE_DOCUMENT.search(line)) and opened[1], number
        elif line.strip() == tag:
            tag = None
        else:
            yield number, start
