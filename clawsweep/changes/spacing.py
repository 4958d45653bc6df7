"""Tells whether two versions of a file differ only in white space that means nothing."""

import io
import re
import tokenize
from collections.abc import Iterator
from itertools import zip_longest

from clawsweep.source import grammars
from clawsweep.source.components import COMPONENT_GRAMMARS, script_spans
from clawsweep.source.index import SourceFile
from clawsweep.source.languages import suffix_of
from clawsweep.text import compact

_OTHER_GRAMMARS = {
    ".json": ("json", "any"),
    ".toml": ("toml", "amount"),
    ".css": ("css", "amount"),
    ".scss": ("scss", "amount"),
}
# Nodes whose text is compared as it stands, with all that is inside them.
_VERBATIM = re.compile(
    r"string|char|regex|sigil|template_(lit|expr)|heredoc|nowdoc|^literal$|_array$|shell_command|preproc_arg|^text"
    r"|uninterpreted|expansion"
)
_LINE_EDGES = re.compile(rb"(?<![ \t])[ \t]*+\n[ \t]*")
_KEEPS_ITS_EDGES = re.compile(r"^text|heredoc|php_end_tag|^\?>$")  # the white space around these is output


def differs_only_in_spacing(old: SourceFile, new: SourceFile) -> bool:
    """Tells whether both sides parse cleanly to the same tree, strings and comments, in a language that allows it."""
    language = new.language
    grammar, spacing = (
        (language.grammar, language.spacing) if language else _OTHER_GRAMMARS.get(suffix_of(new.path), ("", None))
    )
    if not spacing or suffix_of(old.path) != suffix_of(new.path) or compact(old.text) != compact(new.text):
        return False
    if re.findall(r"[^\S \t\n]", old.text) != re.findall(r"[^\S \t\n]", new.text):
        return False  # compilers disagree on which other characters are white space
    if grammar == "python" and (_python_layout(old.text) or []) != _python_layout(new.text):
        return False
    if _markup(grammar, old) != _markup(grammar, new):
        return False
    roots = [grammars.parse(grammar, side.text) for side in (old, new)]
    if any(root.has_error or not root.child_count for root in roots):
        return False
    sides = (
        _meaning(root, _code(grammar, side), spacing == "any") for root, side in zip(roots, (old, new), strict=True)
    )
    return all(one == other for one, other in zip_longest(*sides))


def _meaning(root: grammars.Node, data: bytes, any_spacing: bool) -> Iterator[object]:
    """Yields the shape of a tree, its tokens, and as much of the text between them as can matter."""
    pending, done, previous = [(root, 0, False)], 0, ""
    while pending:
        node, depth, follows_jsx = pending.pop()
        kind, gap = node.type, data[done : node.start_byte]
        yield kind, depth, gap if follows_jsx and b"\n" not in gap else b""  # a space between two tags is shown
        if node.child_count and "comment" not in kind and not _VERBATIM.search(kind):
            children = enumerate(node.children)
            pending += reversed([(child, depth + 1, at > 0 and kind == "jsx_element") for at, child in children])
            continue
        token = data[node.start_byte : node.end_byte]
        starts_file = not done and token.startswith((b"#", b"<?"))
        if gap.strip() or starts_file or _KEEPS_ITS_EDGES.search(kind) or _KEEPS_ITS_EDGES.search(previous):
            yield gap
        elif "comment" in previous:  # a directive can belong to the very next line
            yield min(gap.count(b"\n"), 2)
        elif "comment" in kind or not any_spacing:
            yield b"\n" in gap, bool(gap) or any_spacing
        if "comment" in kind:
            token = token.rstrip()
        yield _LINE_EDGES.sub(b"\n", token) if "comment" in kind or kind == "jsx_text" else token
        done, previous = node.end_byte, kind
    yield data[done:] if _KEEPS_ITS_EDGES.search(previous) else data[done:].strip()


def _python_layout(text: str) -> list[int] | None:
    """Returns the kinds of Python's own tokens, with its indents. The grammar forgives some that Python refuses."""
    layouts = []
    for tab in (" ", " " * 8):  # Python refuses indentation whose meaning depends on the width of a tab
        tokens = tokenize.generate_tokens(io.StringIO(f"{text}\n".replace("\t", tab)).readline)
        try:
            layouts.append([token.type for token in tokens if token.type != tokenize.NL])
        except (SyntaxError, tokenize.TokenError):
            return None
    return layouts[0] if layouts[0] == layouts[1] else None


def _markup(grammar: str, file: SourceFile) -> list[bytes]:
    """Returns what lies around the scripts of a component, where any white space may be shown."""
    if grammar not in COMPONENT_GRAMMARS:
        return []
    data = grammars.encode(file.text)
    edges = [0, *(at for span in script_spans(grammar, data) for at in span), len(data)]
    return [data[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _code(grammar: str, file: SourceFile) -> bytes:
    """Returns a file's bytes, with spaces for the markup of a component."""
    data = grammars.encode(file.text)
    if grammar not in COMPONENT_GRAMMARS:
        return data
    code = bytearray(b" " * len(data))
    for start, end in script_spans(grammar, data):
        code[start:end] = data[start:end]
    return bytes(code)
