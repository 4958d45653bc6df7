"""Places in the code: checking a quote against a file, and finding cited code again after edits."""

import html
import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import accumulate
from typing import Any

from clawsweep.source.excerpts import Span
from clawsweep.source.index import SourceFile
from clawsweep.state.findings import Evidence
from clawsweep.text import compact

MAX_QUOTED_LINES = 20
_LONGEST_QUOTE = 100_000
_LONGEST_GAP = 60  # lines that `...` may stand for
_WRAPPED = re.compile(r"(`{1,3}|[\"'])(?:(?<=```)\w*\n)?(.+)\1", re.DOTALL)
_ELLIPSIS = re.compile(r"(?:(?://|#) ?)?\[?(?:\.\.\.|\u2026)\]?")
_TYPOGRAPHY = str.maketrans("\u201c\u201d\u2018\u2019\u2013\u2212", "\"\"''--")
_DISTINCTIVE = 8  # a shorter quote, such as `return`, proves nothing away from its stated line
_MARGIN = re.compile(r"^[ \t]*(?:\d+[+:| ]? ?|[-+>] ?)", re.MULTILINE)


def cite(file: SourceFile, start: int, end: int | None = None) -> Evidence:
    """Evidence for whole lines of a file, with secrets masked."""
    return Evidence(**_citation(file, start, end))


def _citation(file: SourceFile, start: int, end: int | None) -> dict[str, Any]:
    end = min(end or start, start + MAX_QUOTED_LINES - 1)
    symbol = found.qualified if (found := file.symbol_at(start)) else None
    quote = "\n".join(file.lines[start - 1 : end])
    return {"path": file.path, "start_line": start, "end_line": end, "symbol": symbol, "quote": quote}


def span_of(evidence: Evidence) -> Span:
    return evidence.start_line or 0, evidence.end_line or evidence.start_line or 0


def lines_of(evidence: Evidence) -> range:
    start, end = span_of(evidence)
    return range(start, end + 1)


def occurrences(file: SourceFile, quote: str, *, whole_lines: bool = False, starting: Span | None = None) -> list[Span]:
    """The lines on which a text stands, ignoring white space. `starting` limits the lines on which it may start."""
    text, ends = _compacted(file)
    wanted, found = compact(quote), []
    lines = starting or (1, len(ends))
    start, stop = ends[min(lines[0], len(ends)) - 1], ends[min(lines[1], len(ends) - 1)] + len(wanted) - 1
    at = text.find(wanted, start, stop) if wanted else -1
    while at >= 0:
        first, last = bisect_right(ends, at), bisect_right(ends, at + len(wanted) - 1)
        if not whole_lines or (ends[first - 1] == at and ends[last] == at + len(wanted)):
            found.append((first, last))
        at = text.find(wanted, at + 1, stop)
    return list(dict.fromkeys(found))


def find_quote(file: SourceFile, quote: str, line: int | None) -> Span | None:
    """Where a model's quote really stands, nearest to the line that it gave."""
    if line and line > 0 and (spans := occurrences(file, quote, starting=(line, line))):
        return spans[0]
    spans = spans_of_quote(file, quote)
    span = _nearest(spans, line)
    if span and len(compact(quote)) < _DISTINCTIVE and len(spans) > 1 and abs(span[0] - (line or 0)) > 2:
        return None
    return span


def spans_of_quote(file: SourceFile, quote: str, *, old_side: bool = False) -> list[Span]:
    """Returns each place of a model's quote in the file. Failing an exact match, it tries the quote cleaned up."""
    for form in dict.fromkeys(_forms(quote[:_LONGEST_QUOTE], old_side)):
        if spans := occurrences(file, form) or _with_gaps(file, form):
            return spans
    return []


def _forms(quote: str, old_side: bool) -> Iterator[str]:
    """Yields the quote, and then without what models add: Markdown, line numbers, diff lines, escapes, typography."""
    yield quote
    bare = wrapped[2] if (wrapped := _WRAPPED.fullmatch(quote.strip())) else quote
    one_side = re.sub(r"(?m)^\d*\+ .*" if old_side else r"(?m)^- .*", "", bare)
    for text in (bare, _MARGIN.sub("", bare), _MARGIN.sub("", one_side)):
        yield text
        yield json.dumps(text, ensure_ascii=False)[1:-1]
        yield re.sub(r"""\\([nt"'\\/`*_])""", lambda escape: " " if escape[1] in "nt" else escape[1], text)
        yield html.unescape(text).translate(_TYPOGRAPHY)


def _with_gaps(file: SourceFile, quote: str) -> list[Span]:
    """Where the pieces of a quote that leaves something out with `...` stand, close together and in order."""
    pieces = [piece for piece in _ELLIPSIS.split(quote) if compact(piece)]
    if not _ELLIPSIS.search(quote) or len(compact("".join(pieces))) < _DISTINCTIVE:
        return []
    spans = occurrences(file, pieces[0])[:100]
    for piece in pieces[1:10]:
        later = ((start, occurrences(file, piece, starting=(end, end + _LONGEST_GAP))) for start, end in spans)
        spans = [(start, found[0][1]) for start, found in later if found]
    return spans


def relocate(file: SourceFile, evidence: Evidence, *, whole_lines: bool = True) -> Evidence | None:
    """The same cited code in this version of a file. An equal line in another function is not the same code."""
    if not compact(evidence.quote or ""):
        return evidence.model_copy(update={"path": file.path})
    find = partial(occurrences, file, evidence.quote or "", whole_lines=whole_lines)
    in_symbol = evidence.symbol if whole_lines else None
    if in_symbol and (homes := file.symbols_named.get(in_symbol)):
        spans = [span for home in homes for span in find(starting=(home.start, home.end))]
    elif len(spans := find()) > 1 and in_symbol:  # a single one means that the symbol was renamed
        return None
    span = _nearest(spans, evidence.start_line)
    return span and evidence.model_copy(update=_citation(file, *span))


def same_place(one: Evidence, other: Evidence) -> bool:
    if one.path != other.path:
        return False
    (start, end), (other_start, other_end) = span_of(one), span_of(other)
    return start <= other_end and other_start <= end


def _nearest(spans: list[Span], line: int | None) -> Span | None:
    return min(spans, key=lambda span: abs(span[0] - (line or 0)), default=None)


@lru_cache(maxsize=64)
def _compacted(file: SourceFile) -> tuple[str, list[int]]:
    """The file without white space, and the offset at which each line ends in it."""
    lines = list(map(compact, file.lines))
    return "".join(lines), list(accumulate(map(len, lines), initial=0))
