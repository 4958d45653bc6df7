"""Reads what an SQL file creates, from its tokens. No one grammar parses the dialects and their procedural code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from clawsweep.source.outline import Outline, Symbol, SymbolKind

_TOKEN = re.compile(
    r"""--.*|/\*[\s\S]*?(?:\*/|\Z)|^[ \t]*(?P<batch>(?i:GO|/|DELIMITER .*))[ \t]*$"""
    r"""|(?P<text>'(?:[^'\\]|\\(?:'(?![\s,;)]))?)*+'?|(?<!\w)(?P<tag>\$\w*\$)[\s\S]*?(?:(?P=tag)|\Z))"""
    r"""|(?P<word>\w+|"[^"\n]+"|`[^`\n]+`|\[\w[\w ]*\])|(?P<mark>[(),;.])""",
    re.MULTILINE,
)
_ROUTINES = frozenset({"function", "procedure", "proc", "trigger", "package"})
_KINDS: dict[str, SymbolKind] = dict.fromkeys([*_ROUTINES, "view"], "function")
_KINDS |= dict.fromkeys(["table", "type", "domain"], "type")
_KINDS |= dict.fromkeys(["index", "sequence", "policy"], "value")
_BEFORE_NAME = frozenset({"if", "not", "exists", "concurrently", "body"})
_NO_COLUMN = frozenset(
    {"constraint", "primary", "foreign", "unique", "check", "key", "index", "like", "exclude", "fulltext"}
)
_CLOSED_BY_NAME = frozenset({"if", "loop", "while", "repeat"})  # as in END IF
_MOST_MODIFIERS = 10


class _Token(NamedTuple):
    kind: str
    text: str
    key: str  # in lower case
    line: int
    last_line: int


def read_outline(text: str) -> Outline:
    """Returns the tables with their columns, and the routines, views, types and indexes."""
    tokens, at = list(_tokens(text)), 0
    symbols: list[Symbol] = []
    while at < len(tokens):
        head = range(at + 1, min(at + _MOST_MODIFIERS, len(tokens) - 1)) if tokens[at].key == "create" else ()
        what = next((place for place in head if tokens[place].key in _KINDS or tokens[place].key == ";"), None)
        if what and tokens[what].key != ";":
            end = _statement_end(tokens, what)
            symbols += _declared(tokens[at].line, tokens[what].key, tokens[what + 1 : end + 1])
            at = end
        at += 1
    return Outline(symbols, [])


def _tokens(text: str) -> Iterator[_Token]:
    line, counted = 1, 0
    for match in _TOKEN.finditer(text):
        if match.lastgroup:
            line, counted = line + text.count("\n", counted, match.start()), match.start()
            word = "" if match.lastgroup == "text" else match[0]
            yield _Token(match.lastgroup, word, word.lower(), line, line + match[0].rstrip().count("\n"))


def _statement_end(tokens: list[_Token], start: int) -> int:
    """Returns the place of a statement's last token. In a routine, semicolons also end the statements inside it."""
    depth, has_body = 0, tokens[start].key not in _ROUTINES
    for at in range(start + 1, len(tokens)):
        token, before = tokens[at], tokens[at - 1].key
        after = tokens[at + 1].key if at + 1 < len(tokens) else ""
        if token.kind == "batch" or (token.key == "create" and depth <= 0):
            return at - 1
        if token.key in ("begin", "case") and before != "end" and not after.startswith("tran"):
            depth, has_body = depth + 1, True
        elif token.key == "end" and after not in _CLOSED_BY_NAME:
            depth -= 1
        elif token.key in ("execute", "language") or (token.kind == "text" and before == "as"):
            has_body = True
        elif token.key == ";" and depth <= 0 and has_body:
            return at
    return len(tokens) - 1


def _declared(start: int, what: str, tokens: list[_Token]) -> Iterator[Symbol]:
    at = next((place for place, token in enumerate(tokens) if token.key not in _BEFORE_NAME), len(tokens))
    while at + 2 < len(tokens) and tokens[at + 1].key == ".":
        at += 2
    if at >= len(tokens) or tokens[at].kind != "word" or tokens[at].key == "on":
        return
    name, line = _unquoted(tokens[at]), tokens[at].line
    items = _list_items(tokens[at + 1 :])
    header_end = items[-1][-1].line if items and what in _ROUTINES else line
    yield Symbol(name, name, _KINDS[what], start, line, header_end, tokens[-1].last_line, False)
    for first, *rest in items if what == "table" else ():
        if first.kind == "word" and first.key not in _NO_COLUMN:
            column, end = _unquoted(first), (rest or [first])[-1].last_line
            yield Symbol(column, f"{name}.{column}", "value", first.line, first.line, end, end, False)


def _list_items(tokens: list[_Token]) -> list[list[_Token]]:
    """Returns the tokens of each item in the parentheses that the tokens start with."""
    items: list[list[_Token]] = [[]]
    depth = 1
    for token in tokens[1:] if tokens and tokens[0].key == "(" else ():
        depth += (token.key == "(") - (token.key == ")")
        if not depth:
            break
        if token.key == "," and depth == 1:
            items.append([])
        else:
            items[-1].append(token)
    return [item for item in items if item]


def _unquoted(token: _Token) -> str:
    return token.text.strip('"`[]')
