"""Finds the scripts in Vue, Svelte and Astro components."""

import re

COMPONENT_GRAMMARS = ("vue", "svelte", "astro")
_FRONT_MATTER = re.compile(rb"\s*---[ \t]*\n(.*?)^---", re.DOTALL | re.MULTILINE)
_COMMENT_OR_SCRIPT = re.compile(
    rb"""<!--.*?(?:-->|\Z)|(?:^[ \t]*|(?<=>))<script(?=[\s>])((?:"[^"]{0,999}"|'[^']{0,999}'|[^>]){0,999}+)>"""
    rb"(?:(?<=/>)|(.*?)(?:</script|\Z))",
    re.DOTALL | re.MULTILINE,
)
_KIND = re.compile(rb"""(?<![\w-])(?:lang|type)=["']?([\w/+-]*)""")
_SCRIPT_KINDS = re.compile(rb"[jt]sx?|module|(?:\w+/)?(?:java|type)script")


def script_spans(grammar: str, data: bytes) -> list[tuple[int, int]]:
    """Returns the first and last offset of each piece of JavaScript or TypeScript in a component."""
    front = _FRONT_MATTER.match(data) if grammar == "astro" else None
    tags = _COMMENT_OR_SCRIPT.finditer(data, front.end() if front else 0)
    scripts = [tag.span(2) for tag in tags if tag[2] and all(map(_SCRIPT_KINDS.fullmatch, _KIND.findall(tag[1])))]
    return [front.span(1), *scripts] if front else scripts
