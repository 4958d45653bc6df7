"""Source lines as coloured pieces, for the HTML report."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from operator import itemgetter

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Comment, Keyword, Name, Number, Operator, String, _TokenType

from clawsweep.repo.paths import name_of

# A line is plain text, or pairs of a style and its text.
Line = str | list[tuple[str, str]]
_STYLES = {
    Comment.Preproc: "keyword",
    Comment: "comment",
    String: "string",
    Number: "number",
    Keyword.Type: "type",
    Keyword: "keyword",
    Operator.Word: "keyword",
    Name.Function: "function",
    Name.Decorator: "function",
    Name.Class: "type",
    Name.Builtin: "type",
    Name.Tag: "type",
}


class Highlighter:
    """Colours lines of source. Lexing is slow, so it stops after `budget` characters."""

    def __init__(self, budget: int) -> None:
        self.budget = budget

    def lines(self, path: str, lines: Sequence[str]) -> Sequence[Line]:
        self.budget -= sum(map(len, lines))
        name = name_of(path)
        lexer = _lexer(f"x.{name.rpartition('.')[2]}" if "." in name else name) if self.budget >= 0 else None
        if lexer is None or not lines:
            return lines
        rows: list[list[tuple[str, str]]] = [[]]
        for token, text in lexer.get_tokens("\n".join(lines) + "\n"):
            first, *rest = text.split("\n")
            rows[-1].append((_style(token), first))
            rows += [[(_style(token), piece)] for piece in rest]
        return [_joined(row) for row in rows[: len(lines)]]


def _joined(row: list[tuple[str, str]]) -> Line:
    return [(style, "".join(text for _, text in pieces)) for style, pieces in groupby(row, itemgetter(0))]


@cache
def _lexer(name: str) -> Lexer | None:
    kind = find_lexer_class_for_filename(name)
    return kind(stripnl=False, startinline=True) if kind else None


@cache
def _style(token: _TokenType) -> str:
    return next((style for family, style in _STYLES.items() if token[: len(family)] == family), "")
