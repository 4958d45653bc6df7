"""Finds faults with a tree-sitter grammar.

Grammars lag behind their languages, so a parse error counts only with a second proof that no version accepts the text.
Grammars also accept more than compilers do, so a mapper's `errors.py` may name faults in a tree without errors.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from itertools import islice, pairwise

from clawsweep.checks.syntax.faults import SHELL_COMMAND, Fault
from clawsweep.repo.hunks import Hunk
from clawsweep.source import grammars
from clawsweep.source.grammars import Node, first_line, last_line, text_of
from clawsweep.source.languages import Language
from clawsweep.text import split_lines

Rule = Callable[[Node, Language], Iterable[Fault]]
Tokens = dict[Node, Node]  # each with its parent, for which tree-sitter would search from the root

_UNCHECKED = ("sql", "notebook")  # their dialects and magic commands are beyond any grammar
_OTHER_DIALECT = re.compile(r"""\A#!.*\b(?:zsh|ksh|fish|csh|tclsh|expect)\b|<script[^>]{0,200}lang=["']?[jt]sx""")
_MOST_TRIALS = 4
_DEEPEST = 120
_BRACKETS = [
    (opening, re.escape(opening), closing, re.escape(closing)) for opening, closing in zip("([{", ")]}", strict=True)
]
_SHELL_PAIRS = [
    *(
        (opening, SHELL_COMMAND % opening, closing, SHELL_COMMAND % closing)
        for opening, closing in [("if", "fi"), ("do", "done"), ("case", "esac")]
    ),
    _BRACKETS[2],
]
# A grammar that has lost its way takes these for code.
_SHELL_PROSE = re.compile(r"""(?m)^[ \t]*#.*|<<-? ?["'\\]?(\w++)(?:(?!<<)[\s\S])*?^\t*\1$""")
_SHORT_STRING = re.compile(r"""(?<!')"(?:\\.|[^"\\\n]){0,200}+\"""")
_OPENING_TAG = r"(?<![\w.])<%s(?:\s(?:=>|[^<>]){0,500}+(?<!/))?>"
_CONDITIONAL = re.compile(r"\s*#\s*(if|el|define)")
_NEEDS_OPERAND = frozenset({"=", ":=", "+=", "-=", "==", "!=", "+", "||"})
# In other languages an operator can be a value, as in Swift's `reduce(0, +)` or the argument of a C macro.
_PLAIN_OPERATORS = ("go", "jvm", "node", "php", "terraform")
_MORE_OPERATORS = frozenset({"&&", "/", "%", "<=", "===", "!==", "."})
# Tokens that never follow each other, by family of languages.
_NEVER_FOLLOWS = {
    "node": {".": "(.{=", "const": "=", "${": "}", ":": ".", "=": ".", "(": ",."},
    "go": {".": ".{=", "==": "{", "!=": "{", "(": ",", ",": ",", "|": "."},
    "jvm": {".": "({=", "(": ",", ",": ","},
    "php": {"->": "();", "::": "();"},
}
_NEEDS_SEMICOLONS = ("java", "csharp", "php", "rust", "proto", "c", "cpp")
_NEEDS_COMMAS = ("go", "jvm", "node", "php", "rust", "terraform", "dotnet")
_ENDS_VALUE = re.compile(r"""(?:[]})"'`]|\w)\s*$""")
_ENDS_STATEMENT = re.compile(r"""(?:[])"']|[.>]\w+|(?:=|\breturn )[^/#]*\w|\+\+|\b(?:break|continue|return))\s*$""")
_C_STATEMENT = re.compile(r"\s+(?:return\b|[\w*>.\[\] -]+ [-+|]?= )(?!.*\b[A-Z_]{3})")  # a macro may hold a semicolon
_CONTINUES = re.compile(r"\s*([-+*{.?:&|(\[#]|(with|where|as|satisfies|is|and|or|when|get|set)\b|switch\s*$)")
_MODIFIERS = re.compile(
    r"type(of)?|declare|opaque|readonly|const|in|out|keyof|infer|using|defer|source|as|var|final|renders"
)


def grammar_fault(language: Language, old: str, new: str, hunks: list[Hunk]) -> Fault | None:
    """Returns a fault that the change brought into a file."""
    if language.name in _UNCHECKED or _OTHER_DIALECT.search(new):
        return None
    root = grammars.parse(language.grammar, new)
    if root.has_error:
        return _BrokenFile(language, old, new, hunks, root).proven_fault()
    if not (faults := list(_rule_faults(language, root, [hunk.new for hunk in hunks]))):
        return None
    before = _rule_faults(language, grammars.parse(language.grammar, old), [hunk.old for hunk in hunks])
    known = {fault.message for fault in before}
    return min((fault for fault in faults if fault.message not in known), default=None)


def _rule_faults(language: Language, root: Node, changed: list[range]) -> Iterator[Fault]:
    """Yields what the mapper's rules find in the nodes around the changed lines."""
    if not find_spec(module := f"clawsweep.mappers.{language.queries[0].parent.name}.errors"):
        return
    rule: Rule = import_module(module).faults_in
    lines = {line for each in changed for line in range(each.start - 1, each.stop + 1)}
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        yield from rule(node, language)
        for child in node.named_children if depth < _DEEPEST else ():
            if child.child_count and not lines.isdisjoint(range(first_line(child), last_line(child) + 1)):
                pending.append((child, depth + 1))


def _tokens(root: Node) -> Tokens:
    found, pending = {}, [(root, root)]
    while pending:
        node, parent = pending.pop()
        if node.child_count:
            pending += ((child, node) for child in reversed(node.children))
        elif node.is_missing or "comment" not in node.type:
            found[node] = parent
    return found


def _marks(tokens: Tokens) -> Counter[str]:
    """Counts the keywords and the punctuation characters among tokens."""
    types = [token.type for token in tokens if not (token.is_named or token.is_missing)]
    return Counter(mark for each in types for mark in ([each] if each.isalpha() else each))


@dataclass
class _BrokenFile:
    """A changed file whose tree has errors, and the proofs that one of them is real."""

    language: Language
    old: str
    new: str
    hunks: list[Hunk]
    root: Node

    def proven_fault(self) -> Fault | None:
        if grammars.parse(self.language.grammar, self.old).has_error:
            return None if self.language.name == "shell" else self._unpaired()
        return (
            self._unpaired()
            or self._unclosed_string()
            or self._missing_operand()
            or self._impossible_pair()
            or self._repairable()
        )

    @cached_property
    def _tokens(self) -> Tokens:
        return _tokens(self.root)

    @cached_property
    def _lines(self) -> list[str]:
        return [*split_lines(self.new), ""]

    @cached_property
    def _edits(self) -> list[tuple[Hunk, str, str]]:
        """Each hunk with its removed and its added text."""
        before = split_lines(self.old)
        return [(hunk, _text_at(before, hunk.old), _text_at(self._lines, hunk.new)) for hunk in self.hunks]

    def _unpaired(self) -> Fault | None:
        """Returns a pair that is out of balance among the tokens, and by as much in the raw text that changed."""
        is_shell = self.language.name == "shell"
        if not is_shell and any(_CONDITIONAL.match(self._lines[line - 1]) for hunk in self.hunks for line in hunk.new):
            return None  # each branch of a preprocessor condition may open the same bracket
        marks, prose = _marks(self._tokens), _SHELL_PROSE if is_shell else _SHORT_STRING
        edits = [(hunk, prose.sub("", old), prose.sub("", new)) for hunk, old, new in self._edits]
        for opening, opens, closing, closes in _SHELL_PAIRS if is_shell else _BRACKETS:
            shifts = [(hunk, _count(opens, *texts) - _count(closes, *texts)) for hunk, *texts in edits]
            excess = sum(shift for _, shift in shifts)
            if excess and excess == marks[opening] - marks[closing]:
                before = _marks(_tokens(grammars.parse(self.language.grammar, self.old)))
                if before[opening] == before[closing]:
                    hunk = next(hunk for hunk, shift in shifts if shift * excess > 0)
                    problem = f"`{opening}` is never closed" if excess > 0 else f"`{closing}` closes nothing"
                    return Fault(self._line_in(hunk), problem)
        return None

    def _unclosed_string(self) -> Fault | None:
        for quote in '"`' if self.language.family == "node" else '"':
            odd = [hunk for hunk, *texts in self._edits if _count(quote, *texts) % 2]
            if len(odd) == 1 and _marks(self._tokens)[quote] % 2:
                return Fault(self._line_in(odd[0]), "a string is never closed")
        return None

    def _line_in(self, hunk: Hunk) -> int:
        """Returns the line at which the parser stumbled, if that is inside the hunk, else the hunk's first."""
        inside = (token for token in self._tokens if first_line(token) in hunk.new)
        stumbles = (token for token in inside if token.is_missing or self._tokens[token].is_error)
        return next(map(first_line, stumbles), hunk.new.start)

    def _missing_operand(self) -> Fault | None:
        is_plain = self.language.family in _PLAIN_OPERATORS
        operators, ends = (_NEEDS_OPERAND | _MORE_OPERATORS, {*";,)]}"}) if is_plain else (_NEEDS_OPERAND, {";"})
        real = [token for token in self._tokens if not token.is_missing and self.language.name != "shell"]
        for before, operator, after in zip(real, real[1:], real[2:], strict=False):
            if operator.type in operators and after.type in ends:
                is_name = before.type in ("operator", "::", "(", ".") or text_of(before) == "operator"
                # In the input of a macro, any tokens may meet without an error.
                if not is_name and (self._tokens[operator].has_error or self._tokens[after].has_error):
                    return Fault(first_line(operator), f"nothing follows `{operator.type}`")
        return None

    def _impossible_pair(self) -> Fault | None:
        never = _NEVER_FOLLOWS.get(self.language.family, {}) if self.language.name != "kotlin" else {}
        suspects = dict(self._suspects)
        for left, right in pairwise(
            token for token in self._tokens if first_line(token) in suspects and not token.is_missing
        ):
            written = rf"(?<![.?]){re.escape(left.type)} *{re.escape(right.type)}(?!\.)"  # no part of `...` or `?.`
            is_code = right.type in {*never.get(left.type, "")} and re.search(written, suspects[first_line(right)])
            if is_code and (self._tokens[left].has_error or self._tokens[right].has_error):
                return Fault(first_line(right), f"`{right.type}` cannot follow `{left.type}`")
        return None

    def _repairable(self) -> Fault | None:
        """Returns a fault whose small repair makes the whole file parse."""
        kinds = self._semicolons, self._commas, self._inner_commas, self._elses, self._tags, self._quotes
        for repairs in (*kinds, self._block_ends, self._shell_words):
            for fault, line in islice(repairs(), _MOST_TRIALS):
                at = min(fault.line, len(self._lines))
                repaired = "\n".join([*self._lines[: at - 1], line, *self._lines[at:]]) + "\n"
                root = grammars.parse(self.language.grammar, repaired)
                if root.child_count and not root.has_error:
                    return fault if at < len(self._lines) else Fault(self.hunks[0].new.start, fault.message)
        return None

    @cached_property
    def _suspects(self) -> list[tuple[int, str]]:
        """The changed lines near the first error, and the line before each hunk, with their numbers."""
        node = self.root
        while faulty := next((child for child in node.children if child.has_error), None):
            node = faulty
        changed = {line for hunk in self.hunks for line in range(max(hunk.new.start - 1, 1), hunk.new.stop)}
        near = changed.intersection(range(first_line(node) - 2, last_line(node) + 2))
        return [
            (line, self._lines[line - 1])
            for line in sorted(near, key=lambda line: (abs(line - first_line(node)), line))
        ]

    def _semicolons(self) -> Iterator[tuple[Fault, str]]:
        for at, line in self._suspects if self.language.name in _NEEDS_SEMICOLONS else ():
            is_statement = _ENDS_STATEMENT.search(line[-200:]) and not _CONTINUES.match(self._lines[at])
            if is_statement and (
                self.language.family != "c"
                or (_C_STATEMENT.match(line[:200]) and not self._lines[at].lstrip()[:2].isupper())
            ):
                yield Fault(at, "`;` is missing"), f"{line};"

    def _commas(self) -> Iterator[tuple[Fault, str]]:
        for at, line in (
            self._suspects if self.language.family in _NEEDS_COMMAS and self.language.name != "fsharp" else ()
        ):
            is_item = _indent(line) == _indent(self._lines[at]) or self.language.name == "go"
            if is_item and _ENDS_VALUE.search(line[-9:]) and not _CONTINUES.match(self._lines[at]) and "@" not in line:
                yield Fault(at, "`,` is missing"), f"{line},"

    def _inner_commas(self) -> Iterator[tuple[Fault, str]]:
        suspects = (
            dict(self._suspects) if self.language.family in _PLAIN_OPERATORS and self.language.name != "kotlin" else {}
        )
        for left, right in pairwise(token for token in self._tokens if first_line(token) in suspects):
            at, column = first_line(right), right.start_point[1]
            are_values = all(
                (one.is_named or one.type in "\"'$") and not _MODIFIERS.fullmatch(text_of(one)) for one in (left, right)
            )
            is_faulty = any(one.is_error or self._tokens[one].has_error for one in (left, right))
            if are_values and is_faulty and left.end_point == (at - 1, column - 1) and suspects[at].isascii():
                yield Fault(at, "`,` is missing"), f"{suspects[at][:column]},{suspects[at][column:]}"

    def _elses(self) -> Iterator[tuple[Fault, str]]:
        for at, line in self._suspects:
            if self.language.name == "go" and re.match(r"\s*else\b", line):
                yield Fault(at, "`else` is not on the line of its `}`"), line.replace("else", "", 1)
            elif self.language.family in ("node", "php") and re.search(r"\belse \(.*\) \{$", line[:500]):
                yield Fault(at, "`if` is missing after `else`"), line.replace("else (", "else if (", 1)

    def _tags(self) -> Iterator[tuple[Fault, str]]:
        for hunk, *texts in self._edits if self.language.name in ("javascript", "tsx") else ():
            for name in list(dict.fromkeys(re.findall(r"(?:</|(?<![\w.])<(?=[a-z]))(\w+)", "".join(texts))))[:20]:
                excess, first = _count(_OPENING_TAG % name, *texts) - _count(f"</{name}>", *texts), hunk.new.start
                if excess == 1 and (last := hunk.new.stop - 1):
                    yield Fault(last, f"`<{name}>` is never closed"), f"{self._lines[last - 1]}</{name}>"
                elif excess == -1:
                    yield Fault(first, f"`</{name}>` closes nothing"), f"<{name}>{self._lines[first - 1]}"

    def _block_ends(self) -> Iterator[tuple[Fault, str]]:
        if self.language.name in ("ruby", "elixir"):
            yield Fault(len(self._lines), "a block has no `end`"), "end"
            ends = [at for hunk in self.hunks for at in hunk.new] + [len(split_lines(self.new.rstrip()))]
            yield from (
                (Fault(at, "`end` closes nothing"), "") for at in ends[::-1] if self._lines[at - 1].strip() == "end"
            )
        elif self.language.family == "c" and len(re.findall(r"(?m)^# *if", self.new)) > self.new.count("endif"):
            yield Fault(len(self._lines), "an `#if` has no `#endif`"), "#endif"

    def _shell_words(self) -> Iterator[tuple[Fault, str]]:
        changed = (line for hunk in self.hunks for line in range(max(hunk.new.start - 1, 1), hunk.new.stop))
        for at in changed if self.language.name == "shell" else ():
            line, following = self._lines[at - 1][:500], self._lines[at][:500]
            if re.search(r"\bfor (?:\w+|\(\(.*\)\)) +do$", line):
                continue
            if unended := re.search(r"(?<=[^;&)}\s])(?<!\]\]) +(then|do)$", line):
                yield Fault(at, f"`;` is missing before `{unended[1]}`"), f"{line[: unended.start()]}; {unended[1]}"
            if re.fullmatch(r"\s*;", line):
                yield Fault(at, "`;;` is missing"), ";;"
            elif re.match(r"\s*[\w*|-]+\)", following) and not re.search(r"#|;[;&]|\bin\s*$|^\s*$|[\\|(]$", line):
                yield Fault(at, "`;;` is missing"), f"{line} ;;"
            if re.search(r"=\$\(\w[^()#]*$", line) and self.new.count("(") > self.new.count(")"):
                yield Fault(at, "`$(` is never closed"), f"{line})"
            if opening := re.match(r"\s*(?:(if|elif)|for|while|until) (?!.*(?:[\\|&{(]$|[;&)]\s*(?:then|do)\b))", line):
                word = "then" if opening[1] else "do"
                if not re.match(rf"\s*(?:{word}\b|#|$)", following):
                    yield Fault(at, f"`{word}` is missing"), f"{line}\n{word}"

    def _quotes(self) -> Iterator[tuple[Fault, str]]:
        """Yields the repairs that put a quote beside its lone partner, on a line of code that had none alone."""
        for hunk, removed, added in self._edits if self.language.family in ("shell", "node", "php", "ruby") else ():
            for quote in (quote for quote in "'\"" if (added.count(quote) - removed.count(quote)) % 2):
                for at in hunk.new:
                    line = self._lines[at - 1]
                    if line.count(quote) % 2 and not re.search(r"[#/\\`<]", line) and not set("'\"") <= set(line):
                        for end in {len(line), len(line.rstrip(");,"))}:
                            yield Fault(at, "a string is never closed"), f"{line[:end]}{quote}{line[end:]}"


def _count(pattern: str, removed: str, added: str) -> int:
    """Returns how many more matches the added text has than the removed."""
    return len(re.findall(pattern, added)) - len(re.findall(pattern, removed))


def _text_at(lines: list[str], span: range) -> str:
    return "\n".join(lines[span.start - 1 : span.stop - 1])


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
