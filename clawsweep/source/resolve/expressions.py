"""Reads an expression or a stated type as a chain of names, in the syntax that most languages share."""

import re
from typing import NamedTuple

ELEMENT = "[]"
ROOT = "\\"
LITERAL = '""'

_PREFIX = re.compile(r"\s*(?:(?:await|new|try[?!]?|&mut)\s+|[&*%])*")
_NEW_OF_A_TYPE = re.compile(r"\Anew\(([\w.]+)\)")
_STRING_OR_BRACKET = re.compile(r"""//.*|"(?:[^"\\\n]|\\.)*"|(?<![&<\w])'(?:[^'\\\n]|\\.)*'|[][(){}]""")
_STEP = re.compile(
    r"\s*(?:(?P<dot>\.|&\.|->|::|\\)?\s*#?(?P<name>[$@]?[^\W\d][\w$]*)(?:(?:::)?<[^()]{0,200}?>(?=\s*(?:[({:.]|$)))?"
    r"|(?P<call>\(\)(?:\s*\{\})?|\{\})|(?P<mark>\[\]|\?)|!+)"
)
_MODIFIER = re.compile(
    r"^\s*(?::|->)|'\w+\b(?!['.])|[*&?!\"']"
    r"|\b(?:const|mut|dyn|impl|struct|union|enum|class|readonly|final|some|typeof|inout|volatile|ref|out)\s"
)
_NO_VALUE = re.compile(r"\s*(None|null|nil|nullptr|NULL|undefined|false|void)\s*")
_ANY_TYPE = re.compile(r"[A-Z]\d?|T[A-Z][a-z]\w*|[aA]ny|[oO]bject|unknown|var|auto|dynamic|mixed|_")
_LIST = re.compile(r"(?:\[\d*\]|map\[\w+\]|\.\.\.)(.+)|(.+)\[\]|\[(.+)\]", re.DOTALL)
_GENERIC = re.compile(r"([\w.:\\]+)(?:\s*[<\[](.*?)[>\]])?(?:\(.*\))?", re.DOTALL)


class Step(NamedTuple):
    name: str
    called: bool = False
    accessor: str = ""  # what joins it to the step before, where that is known


class StatedType(NamedTuple):
    steps: tuple[Step, ...]  # none for a list
    arguments: list[str]


def steps_of(expression: str) -> tuple[Step, ...]:
    """Returns the links of a chain such as `a.b(c)[d].e`, or none for any other expression."""
    text = _NEW_OF_A_TYPE.sub(r"\1()", _PREFIX.sub("", expression, count=1).rstrip())
    if re.match(r"""[rbf]?["'`]|[\d\[{]""", text):
        return (Step(LITERAL),) if re.fullmatch(r"""\w?(["'`])[^"'`]*\1|[\d.]+|\[\]|\{\}""", _flat(text)[0]) else ()
    flat, first_group = _flat(text)
    if cast := re.fullmatch(r".*\sas[!?]? ([\w.]+)(<.*>)?", flat, re.DOTALL):
        return () if _ANY_TYPE.fullmatch(cast[1]) or cast[1] == "const" else steps_of(cast[1])
    steps, at = ([Step(ROOT)] if flat.startswith(("\\", "::")) else []), 0
    if flat.startswith("()"):
        steps, at = list(steps_of(first_group)) if text.count("(") < 100 else [], 2
    while at < len(flat):
        found = _STEP.match(flat, at)
        if not found or (bool(steps) != bool(found["dot"]) if found["name"] else not steps):
            return ()
        if found["call"] and steps[-1].called:
            return ()
        if found["call"]:
            steps[-1] = steps[-1]._replace(called=True)
        elif name := found["name"] or found["mark"]:
            steps.append(Step(name, accessor=found["dot"] or ""))
        at = found.end()
    return tuple(steps)


def is_nothing(text: str) -> bool:
    """Says whether an expression or a type stands for the lack of a value."""
    return bool(_NO_VALUE.fullmatch(text))


def stated_type(text: str) -> StatedType | None:
    """Returns the one type that an annotation names, whether or not it also allows a null."""
    text = _MODIFIER.sub("", text).strip()
    if text.startswith("(") and text.endswith(")"):  # several results, of which a caller takes the first
        text = _split(text[1:-1], ",")[0].rpartition(" ")[2]
    choices = [choice for choice in _split(text, "|") if not is_nothing(choice)]
    if len(choices) != 1 or _ANY_TYPE.fullmatch(choices[0]):
        return None
    if listed := _LIST.fullmatch(choices[0]):
        return StatedType((), [listed[1] or listed[2] or listed[3]])
    generic = _GENERIC.fullmatch(choices[0])
    steps = steps_of(generic[1]) if generic else ()
    return StatedType(steps, _split(generic[2], ",") if generic[2] else []) if generic and steps else None


def _flat(text: str) -> tuple[str, str]:
    """Returns the text with its brackets emptied, and what the first pair held."""
    kept, groups, depth, start = [], [], 0, 0
    for mark in _STRING_OR_BRACKET.finditer(text):
        if mark[0] in ("(", "[", "{"):
            depth += 1
            if depth == 1:
                kept.append(text[start : mark.end()])
                start = mark.end()
        elif mark[0] in (")", "]", "}"):
            depth -= 1
            if depth == 0:
                groups.append(text[start : mark.start()])
                start = mark.start()
    return ("".join(kept) + text[start:], groups[0] if groups else "") if depth == 0 else ("~", "")


def _split(text: str, separator: str) -> list[str]:
    parts, depth, start = [], 0, 0
    for mark in re.finditer(r"[][<>(){},|]", text):
        depth += (mark[0] in "[<({") - (mark[0] in "]>)}")
        if mark[0] == separator and depth == 0:
            parts.append(text[start : mark.start()].strip())
            start = mark.end()
    return [*parts, text[start:].strip()]
