"""Parses text and runs queries with tree-sitter, within limits of time and depth."""

import math
import re
import time
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path
from typing import cast

import tree_sitter
from tree_sitter_language_pack import SupportedLanguage, get_language

from clawsweep.source.components import COMPONENT_GRAMMARS, script_spans

Node = tree_sitter.Node
Captures = dict[str, list[Node]]

_MAX_DEPTH = 120  # matching costs time in proportion to the depth, and no declaration lies this deep
_MAX_SCANNER_DEPTH = 300
_MAX_OPEN_MATCHES = 256
_MAX_SECONDS = 3.0  # of CPU time for one file, which only degenerate text reaches
_CHUNK_BYTES = 2048


@cache
def _grammar(name: str) -> tree_sitter.Language:
    return get_language(cast(SupportedLanguage, "typescript" if name in COMPONENT_GRAMMARS else name))


@cache
def _query(grammar: str, files: tuple[Path, ...]) -> tree_sitter.Query:
    return tree_sitter.Query(_grammar(grammar), "\n".join(file.read_text("utf-8") for file in files))


def encode(text: str) -> bytes:
    """Returns the bytes that the offsets of nodes refer to."""
    return text.encode(errors="replace")


@lru_cache(maxsize=64)
def parse(grammar: str, text: str) -> Node:
    """Returns the root of the syntax tree. That of a component is the TypeScript tree of its scripts, in their places.

    Recovering from errors can take quadratic time, so a text that takes too long counts as empty.
    """
    data = b"" if _overflows_scanner(grammar, text) else encode(text)
    parser = tree_sitter.Parser(_grammar(grammar))
    if grammar in COMPONENT_GRAMMARS:
        parser.included_ranges = [_range(data, *span) for span in script_spans(grammar, data) or [(0, 0)]]
    deadline = time.thread_time() + _MAX_SECONDS

    def read(offset: int, _: tree_sitter.Point) -> bytes:
        return data[offset : offset + _CHUNK_BYTES] if time.thread_time() < deadline else b""

    tree = parser.parse(read)
    if time.thread_time() >= deadline:
        return parser.parse(b"").root_node
    deadline = math.inf  # nodes fetch their text through `read` too
    return tree.root_node


def _range(data: bytes, start: int, end: int) -> tree_sitter.Range:
    first, last = ((data.count(b"\n", 0, at), at - data.rfind(b"\n", 0, at) - 1) for at in (start, end))
    return tree_sitter.Range(first, last, start, end)


def _overflows_scanner(grammar: str, text: str) -> bool:
    """Tells whether the text nests deeply enough to crash a scanner that keeps its nesting in a fixed buffer."""
    if grammar == "python" and re.search(r"\n[ \t]{37}", text):  # a tab counts as eight columns
        return len(set(re.findall(r"\n[ \t]+", text))) > _MAX_SCANNER_DEPTH
    if grammar == "kotlin" and text.count("${") > _MAX_SCANNER_DEPTH:
        steps = (1 if brace == "{" else -1 for brace in re.findall(r"[{}]", text))
        return max(accumulate(steps, lambda depth, step: max(depth + step, 0))) > _MAX_SCANNER_DEPTH
    if grammar == "yaml":
        return bool(re.search(r"^[ ?:-]{200}", text, re.MULTILINE))
    return False


def matches(grammar: str, files: tuple[Path, ...], root: Node, span: tuple[int, int] | None = None) -> list[Captures]:
    """Returns the captures of each match, pattern by pattern in the order of the query, within a `span` of bytes."""
    cursor = tree_sitter.QueryCursor(_query(grammar, files), match_limit=_MAX_OPEN_MATCHES)
    cursor.set_max_start_depth(_MAX_DEPTH)
    if span:
        cursor.set_byte_range(*span)
    deadline = time.thread_time() + _MAX_SECONDS
    found = cursor.matches(root, progress_callback=lambda _: time.thread_time() >= deadline)
    if time.thread_time() >= deadline:
        return []
    return [captures for _, captures in sorted(found, key=lambda match: match[0])]


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def first_line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    """Returns the line on which a node ends, not counting a line break that it takes in."""
    row, column = node.end_point
    return row + 1 if column else max(row, first_line(node))
