"""Grammars lag behind their languages, so an error counts only with a second proof that no version accepts the text."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from clawsweep.repo.hunks import Hunk
from clawsweep.source import grammars
from clawsweep.source.grammars import Node, first_line, last_line
from clawsweep.source.languages import Language
from clawsweep.text import split_lines

_PAIRS = ("()", "[]", "{}")
_NEEDS_OPERAND = frozenset({"=", ":=", "+=", "-=", "==", "!=", "+", "||"})
_CONDITIONAL = re.compile(r"\s*#\s*(if|el|define)")
_ENDS_BLOCKS_BY_WORD = ("ruby", "elixir")
_ENDS_VALUE = re.compile(r"""(?:[)"']|[=.] ?\w+|return \w+)\s*$""")
_CONTINUES = re.compile(r"\s*([-+*{.?:&|(\[]|with\b|where\b|switch\s*$)")
_MOST_TRIALS = 3
_NEEDS_SEMICOLONS = ("java", "csharp", "php", "rust")
Tokens = dict[Node, Node]  # each with its parent, for which tree-sitter would search from the root


def proven_fault(language: Language, old: str, new: str, hunks: list[Hunk]) -> tuple[int, str] | None:
    root = grammars.parse(language.grammar, new)
    if not root.has_error or grammars.parse(language.grammar, old).has_error:
        return None
    tokens = dict(_tokens(root))
    fault = None if _has_branches(new, hunks) else _unpaired(tokens, old, new, hunks)
    return (
        fault
        or _missing_operand(tokens)
        or _missing_semicolon(language, root, new, hunks)
        or _unpaired_end(language, new, hunks)
    )


def _tokens(root: Node) -> Iterator[tuple[Node, Node]]:
    pending = [(root, root)]
    while pending:
        node, parent = pending.pop()
        if node.child_count:
            pending += ((child, node) for child in reversed(node.children))
        elif node.is_missing or "comment" not in node.type:
            yield node, parent


def _has_branches(new: str, hunks: list[Hunk]) -> bool:
    """Each branch of a preprocessor condition may open the same bracket."""
    lines = split_lines(new)
    return any(_CONDITIONAL.match(lines[line - 1]) for hunk in hunks for line in hunk.new)


def _unpaired(tokens: Tokens, old: str, new: str, hunks: list[Hunk]) -> tuple[int, str] | None:
    """Out of balance among the tokens, and by as much in the raw text that changed, whatever the lexer made of it."""
    marks = Counter("".join(token.type for token in tokens if not (token.is_named or token.is_missing)))
    before, after = split_lines(old), split_lines(new)
    edits = [
        (
            hunk,
            "".join(before[hunk.old.start - 1 : hunk.old.stop - 1]),
            "".join(after[hunk.new.start - 1 : hunk.new.stop - 1]),
        )
        for hunk in hunks
    ]
    for opening, closing in map(tuple, _PAIRS):
        shifts = [
            (hunk, added.count(opening) - added.count(closing) - removed.count(opening) + removed.count(closing))
            for hunk, removed, added in edits
        ]
        excess = sum(shift for _, shift in shifts)
        if excess and excess == marks[opening] - marks[closing]:
            hunk = next(hunk for hunk, shift in shifts if shift * excess > 0)
            problem = f"`{opening}` is never closed" if excess > 0 else f"`{closing}` closes nothing"
            return _line_in(hunk, tokens), problem
    odd = [hunk for hunk, removed, added in edits if (removed.count('"') + added.count('"')) % 2]
    if len(odd) == 1 and marks['"'] % 2:
        return _line_in(odd[0], tokens), "a string is never closed"
    return None


def _line_in(hunk: Hunk, tokens: Tokens) -> int:
    """Where the parser stumbled, if that is inside the hunk."""
    inside = (token for token in tokens if first_line(token) in hunk.new)
    stumbles = (token for token in inside if token.is_missing or tokens[token].is_error)
    return next(map(first_line, stumbles), hunk.new.start)


def _missing_operand(tokens: Tokens) -> tuple[int, str] | None:
    real = [token for token in tokens if not token.is_missing]
    for before, operator, after in zip(real, real[1:], real[2:], strict=False):
        if operator.type in _NEEDS_OPERAND and after.type == ";":
            is_name = before.type in ("operator", "::", "(", ".") or grammars.text_of(before) == "operator"
            # In the input of a macro, any tokens may meet without an error.
            if not is_name and (tokens[operator].has_error or tokens[after].has_error):
                return first_line(operator), f"nothing follows `{operator.type}`"
    return None


def _missing_semicolon(language: Language, root: Node, new: str, hunks: list[Hunk]) -> tuple[int, str] | None:
    """A semicolon after one new line makes the whole file parse, and the next line is no continuation."""
    if language.name not in _NEEDS_SEMICOLONS:
        return None
    while faulty := next((child for child in root.children if child.has_error), None):
        root = faulty
    lines = [*split_lines(new), ""]
    near = (line for hunk in hunks for line in hunk.new if first_line(root) - 2 <= line <= last_line(root) + 1)
    ending = (line for line in near if _ENDS_VALUE.search(lines[line - 1]) and not _CONTINUES.match(lines[line]))
    for line in islice(ending, _MOST_TRIALS):
        repaired = "\n".join([*lines[: line - 1], f"{lines[line - 1]};", *lines[line:]])
        if not grammars.parse(language.grammar, repaired).has_error:
            return line, "`;` is missing"
    return None


def _unpaired_end(language: Language, new: str, hunks: list[Hunk]) -> tuple[int, str] | None:
    """One `end` more or less makes the whole file parse."""
    if language.name not in _ENDS_BLOCKS_BY_WORD:
        return None
    if not grammars.parse(language.grammar, f"{new}\nend\n").has_error:
        return hunks[0].new.start, "a block has no `end`"
    without = re.sub(r"^end\s*\Z", "", new, flags=re.MULTILINE)
    return None if grammars.parse(language.grammar, without).has_error else (hunks[0].new.start, "`end` closes nothing")
