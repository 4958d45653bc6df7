"""Guesses from one line whether it declares a name, so that few files need parsing to know."""

import re

from clawsweep.repo.grep import Hit
from clawsweep.repo.policy import is_test
from clawsweep.source.call_rules import rules_for
from clawsweep.source.languages import language_of

_SURE = 2
_KEYWORD = re.compile(
    r"\b(defp?|defmacro|defmodule|fn|fun|func|function|class|struct|enum|interface|trait|type|typedef|union|record"
    r"|object|protocol|module|const|let|var|val|static|member|define|macro_rules|defguardp?|defmacrop|defdelegate|typealias|actor)[!*]?$"
)
_MACRO = re.compile(r"#\s*define")
_BEFORE_A_RECEIVER = re.compile(r"(?:func|def|function|(?:@?\w+ ){0,6}fun) ")
_WORD_CHARACTER = re.compile(r"\w")
_BEFORE_A_USE = ("->", "(", "=", ",", "[", "<", "$", "'", '"', "\\", "/")
_AS_A_TYPE = re.compile(r"\**\s*\**\w+\s*[;,)(=\[]")  # as in `static DWORD flags;`
_QUALIFIED = re.compile(r"def(module|protocol) [\w.]+\.|((module\.)?exports|\w+\.prototype)\.")
_MODIFIERS = re.compile(r"(?!(?:return|await|new|if|else|throw|raise|yield|case)\b)[\w\s*<>\[\],?}~@#]*(?<![,<\[])")
_IN_EXPRESSION = re.compile(r"""^\(['"`]|[!=]=|&&|\|\|""")
_MACRO_AS_TYPE = re.compile(r"[\w ]*[A-Z]\([\w *]*\)[\w *]*")  # as in `API(int) open_file(`
_CPP_METHOD = re.compile(r"[\w\s*&<>:,]*[\s*&]\w+(<.*>)?::")


def likely_declarers(name: str, hits: list[Hit]) -> list[str]:
    """Returns the files in which a line may declare the name, likeliest first."""
    odds: dict[str, int] = {}
    for hit in hits:
        chance = _odds(name, hit.text) if odds.get(hit.path) != _SURE else 0
        if chance == _SURE or (chance and _fits_file(name, hit)):
            odds[hit.path] = chance
    return sorted(odds, key=lambda path: -odds[path])


def may_declare(name: str, line: str) -> bool:
    """Says whether a line could declare the name."""
    return _odds(name, line) > 0


def declares_function(name: str, line: str) -> bool:
    """Says whether the name follows a declaring keyword and is followed by parameters."""
    return _odds(name, line) == _SURE and _around(name, line)[1].startswith(("(", "<"))


def _odds(name: str, line: str) -> int:
    """Returns 2 after a declaring keyword, 1 for a line that could be a declaration, and 0 for any other."""
    before, after = _around(name, line)
    if before.endswith(_BEFORE_A_USE):
        return 0
    if _MACRO.fullmatch(before) or (before.startswith("typedef ") and line.rstrip().endswith(f"{name};")):
        return _SURE
    if before.startswith(("//", "/*", "* ", "# ", "import ", "from ", "use ")) or before in ("*", "#"):
        return 0
    if keyword := _KEYWORD.search(before[-20:]):
        is_c = keyword[1] == "static" or (keyword[1] in ("const", "struct") and (";" in after or after[:1] == "*"))
        return 0 if is_c and _AS_A_TYPE.match(after) else 2
    if _QUALIFIED.fullmatch(before) and (before.startswith("def") or after.startswith("= ")):
        return 2
    if _BEFORE_A_RECEIVER.match(before):
        return 2 * (before.endswith((")", ".", ">")) and after.startswith(("(", "[", "<")))
    if not before and after.startswith("("):
        # In C, the name may start a line of its own, below the return type.
        is_call = after.endswith((");", ")", "),")) and "):" not in after and not line.startswith(name)
        return int(not is_call and not _IN_EXPRESSION.search(after))
    if _MACRO_AS_TYPE.fullmatch(before) and after.startswith("(") and not line[0].isspace():
        return 1
    if before.endswith("(*") or (_CPP_METHOD.fullmatch(before) and not before.startswith("return")):
        return 1
    if not _MODIFIERS.fullmatch(before) or before.count(" ") > 7 or re.match(r"::|==|:\w+:`|, \w+,", after):
        return 0
    return int(not after or after[0] in "(<=:;,[?{" or (not before and "\t" in line and after[-1] not in ";,"))


def _fits_file(name: str, hit: Hit) -> bool:
    before, after = _around(name, hit.text)
    if (rules := rules_for(language_of(hit.path))) and rules.declares_by_keyword:
        is_call = after.startswith("(") and name[0].islower()
        return before in ("", "pub", "@") and not is_test(hit.path) and not is_call
    if rules and (rules.has_prototypes or rules.overloads) and not before and after.startswith("("):
        # Where a function states its type, an indented name starts a call, unless it is a constructor's.
        return not (hit.text[0].isspace() and name[0].islower() and not after.endswith("{"))
    # A test is full of keys and arguments that look like fields.
    return not is_test(hit.path) or after.startswith(("(", "<"))


def _around(name: str, line: str) -> tuple[str, str]:
    """Returns the text on each side of the name's first occurrence as a whole word."""
    start = line.find(name)
    while start >= 0:
        end = start + len(name)
        if not (_WORD_CHARACTER.match(line, end) or (start and _WORD_CHARACTER.match(line, start - 1))):
            return line[:start].strip(), line[end:].strip()
        start = line.find(name, end)
    return "//", ""
