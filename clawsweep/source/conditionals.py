"""Makes code parsable whose `#if` branches cut through a statement, as when each opens the same brace."""

import re

from clawsweep.source import grammars

_GRAMMARS = ("c", "cpp", "cuda", "csharp", "swift")
_DIRECTIVE = re.compile(rb"(?m)^[ \t]*#[ \t]*(if|el|endif)(?:.*\\\n)*.*")
_NOT_CODE = re.compile(rb"""(?s:/\*.*?(?:\*/|\Z))|//.*|"(?:[^"\\\n]|\\.)*"?|'\\?.'|#(?:.*\\\n)*.*""")
_MOST_DIRECTIVES = 2000
_MOST_DEPTH = 8


def parse_declarations(grammar: str, text: str) -> grammars.Node:
    """Returns the syntax tree, without the later branches of such conditionals. All offsets stay those of the text."""
    root = grammars.parse(grammar, text)
    return grammars.parse(grammar, _first_branches(text)) if grammar in _GRAMMARS and root.has_error else root


def _first_branches(text: str) -> str:
    data = bytearray(original := grammars.encode(text))
    directives = list(_DIRECTIVE.finditer(original))
    unclosed: list[list[re.Match[bytes]]] = []
    for directive in directives if len(directives) <= _MOST_DIRECTIVES else ():
        if directive[1] == b"if":
            unclosed.append([])
        if unclosed:
            unclosed[-1].append(directive)
        if unclosed and directive[1] == b"endif":
            first, second, *_ = unclosed.pop()
            if len(unclosed) < _MOST_DEPTH and _is_a_fragment(data[first.end() : second.start()]):
                for start, end in (first.span(), (second.start(), directive.end())):
                    data[start:end] = re.sub(rb"[^\n]", b" ", data[start:end])
    return data.decode()


def _is_a_fragment(branch: bytearray) -> bool:
    code = _NOT_CODE.sub(b"", branch).strip()
    is_balanced = code.count(b"{") == code.count(b"}") and code.count(b"(") == code.count(b")")
    return not is_balanced or code.startswith((b"else", b"}", b"&&", b"||")) or code[-1:] not in b";}"
