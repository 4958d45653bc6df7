"""Checking what a model reported against the files."""

import re
from collections.abc import Iterator, Sequence

from clawsweep.changes.diff import FileDiff
from clawsweep.context.sources import UnitWithContext
from clawsweep.findings.claim import Claim
from clawsweep.findings.quotes import cite, find_quote, lines_of, occurrences, span_of, spans_of_quote
from clawsweep.repo.notebooks import is_notebook
from clawsweep.repo.paths import join
from clawsweep.review.answers import Quote, Reported
from clawsweep.secrets import MASK, mask
from clawsweep.source.excerpts import show_path
from clawsweep.source.index import Index
from clawsweep.state.findings import Evidence
from clawsweep.text import compact, squeeze

MAX_TITLE = 200
MAX_PROSE = 4000
MAX_EVIDENCE = 6
_AROUND_PATH = re.compile(r"^(?:## |[`'\"])+|(?:[`'\"]|:\d{1,9}|-\d{1,9}| \([^()]{1,300}\)){1,4}$")


def check_quote(quote: Quote, index: Index, units: Sequence[UnitWithContext]) -> Evidence | None:
    """Evidence at the place where the quote really is; None for an invented path or quote."""
    places = (_in_file(quote, path, index, units) for path in _paths_meant(quote.path, units))
    return next(filter(None, places), None)


def _paths_meant(written: str, units: Sequence[UnitWithContext]) -> Iterator[str]:
    """The paths that a model may mean: as written, without what a diff or a link adds, or a packet's by its end."""
    own = {
        name: unit.file.path for unit in units for name in (unit.file.renamed_from, show_path(unit.file.path)) if name
    }
    yield written
    yield own.get(written, written)
    plain = join(_AROUND_PATH.sub("", written.strip()).replace("\\", "/")).lstrip("/")
    if plain.startswith(".."):
        return
    parts = plain.split("/")[-40:]
    yield from (
        own.get(end, end)
        for end in ("/".join(parts[start:]) for start in range(len(parts)))
        if end in (plain, plain[2:], *own)
    )
    shown = dict.fromkeys([*own.values(), *(each.file.path for unit in units for each in unit.context)])
    if len(alike := [path for path in shown if path.endswith(f"/{plain}") or plain.endswith(f"/{path}")]) == 1:
        yield alike[0]


def _in_file(quote: Quote, path: str, index: Index, units: Sequence[UnitWithContext]) -> Evidence | None:
    changed = [unit for unit in units if unit.file.path == path]
    file = index.file(path)
    if file and (span := find_quote(file, quote.quote, quote.start_line)):
        near = (abs(row.position - span[0]) <= 2 for unit in changed for row in unit.rows)
        # A removed line often has a twin elsewhere in the file, which is not the place meant.
        if span[0] == quote.start_line or any(near) or not (removed := _where_removed(quote, changed)):
            return cite(file, *span)
        return removed
    return _where_removed(quote, changed)


def check_finding(reported: Reported, index: Index, units: Sequence[UnitWithContext]) -> Claim | None:
    """The claim that a reported finding makes; None if its first quote is nowhere."""
    checked = [check_quote(quote, index, units) for quote in reported.evidence[:MAX_EVIDENCE]]
    if not checked or checked[0] is None:
        return None
    # A deleted file is no place to fix anything, so a cited use of it comes first.
    evidence = sorted({each.location: each for each in checked if each}.values(), key=lambda each: each.quote is None)
    return Claim(
        title=squeeze(prose(reported.title))[:MAX_TITLE] or "Untitled finding",
        category=reported.category,
        severity=reported.severity,
        confidence=reported.confidence,
        evidence=evidence,
        reasoning=prose(reported.reasoning),
        reproduction=reported.reproduction and prose(reported.reproduction),
        recommendation=prose(reported.recommendation),
        replacement=_replacement(reported, evidence[0]) if evidence[0] is checked[0] else None,
        preexisting=reported.preexisting
        and all(_may_be_old(evidence[0], file) for file in {unit.file for unit in units}),
        repeats=reported.repeats,
    )


def home_of(claim: Claim, units: Sequence[UnitWithContext]) -> UnitWithContext:
    """The unit that a claim is about: the one whose lines it cites, else the one whose context it cites."""
    line = claim.place.start_line or 0

    def fit(unit: UnitWithContext) -> tuple[bool, ...]:
        own = [each for each in claim.evidence if each.path == unit.file.path]
        cited = [each for each in own if any(span_of(each)[0] <= row.position <= span_of(each)[1] for row in unit.rows)]
        in_context = any(each.file.path == claim.place.path and each.start <= line <= each.end for each in unit.context)
        return claim.place in cited, bool(cited), in_context, bool(own)

    authors = (unit for unit in units if line in unit.added and unit.file.path == claim.place.path)
    return next(authors, None) or max(units, key=fit)


def _replacement(reported: Reported, place: Evidence) -> str | None:
    """The model's new text for the place, if it quoted exactly those lines and its indentation can be trusted."""
    old, new = place.quote or "", (reported.replacement or "").rstrip().lstrip("\n")
    if not new or compact(reported.evidence[0].quote) != compact(old) or MASK in old + new or prose(new) != new.strip():
        return None
    if is_notebook(place.path):  # the lines that were shown are not the file's JSON
        return None
    indent = old[: len(old) - len(old.lstrip())]
    if indent and new == new.lstrip():
        new = "" if "\n" in new else indent + new
    return new if new and new != old else None


def _where_removed(quote: Quote, units: Sequence[UnitWithContext]) -> Evidence | None:
    """The line that now stands in the place of quoted code that the change removed."""
    if not units or not (old := units[0].file.old):
        return None
    spans = spans_of_quote(old, quote.quote, old_side=True)
    lines = {line for start, end in spans for line in range(start, end + 1)}
    positions = [row.position for unit in units for row in unit.rows if not row.current and row.number in lines]
    if not positions:
        return None
    new = units[0].file.new
    position = min(positions, key=lambda each: abs(each - (quote.start_line or 0)))
    candidates = [*range(position, position + 3), *range(position - 1, 0, -1)]
    line = next((n for n in candidates if new and n <= len(new.lines) and new.lines[n - 1].strip()), None)
    return cite(new, line) if new and line else Evidence(path=units[0].file.path)


def _may_be_old(place: Evidence, file: FileDiff) -> bool:
    """Whether a defect here can be older than the change. One on a newly written line is not, whatever is said."""
    if file.audited:
        return False
    if file.path != place.path or not file.new:
        return True
    written = (compact(file.new.lines[line - 1]) for line in lines_of(place) if line in file.added)
    return all(not line or (file.old is not None and occurrences(file.old, line, whole_lines=True)) for line in written)


def prose(text: str) -> str:
    """A model's words, masked and of bounded length."""
    return mask(text[: 2 * MAX_PROSE].encode(errors="replace").decode()).strip()[:MAX_PROSE]
