"""Escaping for every output, so that text from source, users or a model stays text."""

import re
from functools import lru_cache

# Controls and the marks that reorder or hide text, apart from tab and newline.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ANSI = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_BREAK = "\u200b"  # a zero-width space, which undoes a token without changing how it looks
_PUNCTUATION = re.compile(r"[\\`*\[\]|~$]|_(?:(?<![^\W_]_)|(?![^\W_]))")
_LINE_START = re.compile(r"^(?:[#+=:-]|\d+[.)])", re.MULTILINE)
_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)
_LINKED = re.compile(r"@|[#!%](?=\d)|:(?=//)|:(?<![\w:]:)(?=[\w+-]+:)|www(?=\.)|[Gg][Hh](?=-\d)")
# One quick scan for all that `_without_inlines` acts on, since most prose has none of it.
_ANY_INLINE = re.compile(r"[\\`*\[\]|~$_&<>@#!%:.-](?<![^w]\.)(?<![^Hh]-)")
_CODE = re.compile(r"`(?<!``)([^`\n]+)`(?!`)")


def block(text: str) -> str:
    """Returns lines that are safe for a terminal or a CI log, where `::` and `##[` would be commands."""
    if not text.isprintable():
        text = _CONTROL.sub("\ufffd", _ANSI.sub("", text.replace("\r\n", "\n")))
    if "::" in text:
        text = re.sub(r"(?m)^([^\S\n]*:)(?=:)", rf"\1{_BREAK}", text)
    return text.replace("##[", f"##{_BREAK}[").replace("##vso[", f"##{_BREAK}vso[") if "##" in text else text


def line(text: str) -> str:
    """Returns the text as one safe line."""
    return block(" ".join(text.split()))


def clip(text: str, most: int) -> str:
    """Returns at most `most` characters. Clip before escaping, since a cut can split an escape."""
    return text if len(text) <= most else f"{text[: most - 1]}…"


def markdown(text: str) -> str:
    """Returns Markdown that shows the text as it is, with no formatting, HTML, link, image or mention."""
    return _without_blocks(_without_inlines(block(text)))


@lru_cache(maxsize=1024)  # a report repeats the titles of features
def markdown_line(text: str) -> str:
    return markdown(line(text))


def markdown_prose(text: str) -> str:
    """Returns the same as `markdown`, but with what a model put in backticks set as code. Not for a table cell."""
    parts = _CODE.split(block(text))
    parts[::2] = map(_without_inlines, parts[::2])
    return _without_blocks("`".join(parts))


def _without_inlines(text: str) -> str:
    if not _ANY_INLINE.search(text):
        return text
    text = _PUNCTUATION.sub(lambda found: f"\\{found[0]}", text)
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _LINKED.sub(lambda found: found[0] + _BREAK, text)


def _without_blocks(text: str) -> str:
    if text[:1].isalpha() and "\n" not in text:
        return text
    # Indenting would start a code block, in which the escapes would show.
    text = _INDENT.sub(lambda found: "\xa0" * len(found[0].expandtabs(4)), text)
    return _LINE_START.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", text)


def code_span(text: str) -> str:
    text = line(text)
    if "`" not in text:
        return f"`{text or ' '}`"
    ticks = _more_ticks_than(text, 1)
    return f"{ticks} {text} {ticks}"


def code_block(text: str, language: str = "") -> str:
    text = block(text).rstrip()
    fence = _more_ticks_than(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def _more_ticks_than(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
