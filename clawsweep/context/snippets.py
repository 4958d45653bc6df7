"""The pieces that context is made of, with their ranks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from clawsweep.source.index import SourceFile
from clawsweep.source.outline import Symbol

# From ESSENTIAL up, a snippet is shown even when the packet's usual share for context is spent.
BROKEN_USE = 100
CALLED = 90
FIRST_CALLER = 82
ESSENTIAL = 80
ENCLOSING = 78
CALLED_BODY = 76
IMPORT = 74
OVERRIDE = 72
CALLER = 70
CALL_LINE = 66
WRITER = 64
MENTIONED = 62
TEST = 56
WRAPPED = 54
LEFTOVER = 48
NEARBY = 44
LEAST = 36  # what discounts push below this is not worth its bytes
GUESS_DISCOUNT = 8

WHOLE_BODY = 60  # lines; of a longer function the start comes first
_WHOLE_CALLER = 25
_DOC_LINES = 4
_ATTRIBUTE = re.compile(r"\s*(@|#\[)\w")


class Snippet(NamedTuple):
    rank: int
    file: SourceFile
    start: int
    end: int
    why: str = ""  # empty where the lines speak for themselves
    line: int = 0  # for a use: the snippet is trimmed to the function around this line
    exact: bool = True


def signature(file: SourceFile, symbol: Symbol, rank: int, why: str = "", exact: bool = True) -> Snippet:
    """Returns the signature of a symbol, or the start of a very long one."""
    return Snippet(rank, file, symbol.line, min(symbol.header_end, symbol.line + 12), why, exact=exact)


def declaration(
    file: SourceFile,
    symbol: Symbol,
    rank: int,
    body_rank: int,
    most: int = WHOLE_BODY,
    why: str = "",
    exact: bool = True,
) -> Iterator[Snippet]:
    """Yields the signature of a symbol, and at a rank of its own the body, without most of its documentation."""
    yield signature(file, symbol, rank, why, exact)
    prose = (
        file.calls.prose(symbol)[_DOC_LINES:-1] if file.calls and symbol.end - symbol.line > _DOC_LINES else range(0)
    )
    start = prose.stop if prose else symbol.line
    last = symbol.end if symbol.end - start < most else max(symbol.header_end, start) + most // 4
    yield Snippet(body_rank, file, start, min(last, symbol.end), why, exact=exact)
    if last < symbol.end < start + 2 * most and body_rank >= CALLED_BODY:
        yield Snippet(WRAPPED, file, last, symbol.end, why, exact=exact)
    # Decorators change what a function does, and a spec or a short comment is its contract.
    above = range(max(symbol.start, symbol.line - _DOC_LINES), symbol.line)
    kept = (at for at in above if at == symbol.start or _ATTRIBUTE.match(file.raw_lines(at, at)))
    first = next(kept, symbol.line)
    yield Snippet(body_rank - 12, file, first, prose.start - 1 if prose else symbol.line, why, exact=exact)


def around_use(file: SourceFile, line: int, rank: int, why: str, *, exact: bool, whole: int = 0) -> Iterator[Snippet]:
    """Yields a line with its neighbours, and at the rank `whole` the rest of a short function around it."""
    rank -= 0 if exact else GUESS_DISCOUNT
    yield Snippet(rank, file, max(line - 2, 1), line + 2, why, line, exact)
    if whole and (symbol := file.symbol_at(line)):
        is_short = symbol.end - symbol.line < _WHOLE_CALLER
        start, end = (symbol.line, symbol.end) if is_short else (max(line - 6, symbol.line), min(line + 8, symbol.end))
        yield Snippet(min(whole, rank), file, start, end, why, line, exact)
