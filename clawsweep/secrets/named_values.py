"""Finds credentials of no known format, from how a value looks and from the names near it.

The syntax between the name and the value plays almost no part, so every language and file format is covered.
"""

import re
import string
from collections.abc import Iterator
from enum import IntEnum
from itertools import islice

from clawsweep.secrets.formats import Secret, lines_holding
from clawsweep.secrets.values import (
    follows_password_rules,
    is_placeholder,
    looks_like_password,
    looks_random,
    may_be_id,
)

POSSIBLE = "possible credential"  # the label of a value that is not directly given to a name such as `password`
_REACH = 160  # characters before a value, on its line, in which a name counts
_LINES_BACK = 4


class _Sign(IntEnum):
    """What a name says about the value after it."""

    PUBLIC = 0  # it is a hash, an id or a public key
    HINT = 1  # it is a credential if it is long, random and unlike an id
    KEY = 2  # if it is random
    PASSWORD = 3  # also if it only looks like a password


_WORDS = {
    _Sign.PASSWORD: r"\w*(?:passw(?:or)?d|passphrase|secret|token|(?:api|access|auth|private|secret)key)s?"
    r"|(?:db|ssh|smtp|store|key|require|user|admin|root)?(?:pass|pwd?)|passcode|credentials?|creds?|identified"
    r"|passwort|kennwort|contrase|senha|wachtwoord"
    r"|(?:api|access|private|secret|auth|account|encryption|signing|master|app|license) keys?",
    _Sign.KEY: r"\w{0,10}keys?|\w{0,6}auth|authori[sz]ation|authenticat\w+|bearer|basic|jwt|hmac|salt|pepper|psk|dsn"
    r"|webhooks?|cookies?|pat|sas|sig|t?otp|sk|whsec|shp(?:at|ss|ca)",
    _Sign.HINT: r"client|connect(?:ion)?|login|user(?:name)?|admin|root|session|sign(?:er|ing)?|(?:en|de)crypt\w*"
    r"|cipher|fernet|aes|licen[cs]e|hooks?|mysql\w*|mongo\w*|snmp|ssid|redis|smtp|ldap|curl|stripe|twilio|telegram|bot"
    r"|secure|private$|wi ?fi|jdbc|\w*sql(?:cmd|plus)|\w{0,2}community|^p$",
    _Sign.PUBLIC: r"ids?|[ug]uid|sid|hash(?:es|ed)?|sha\d*|md5|digest|checksum|integrity|fingerprint|thumbprint|etag"
    r"|commit|rev(?:ision)?|version|address|arn|alphabet|chars(?:et)?|regexp?|pattern|format|file(?:name)?|path|dir"
    r"|certificate|png",
}
_SIGNS = {sign: re.compile(rf"\b(?:{words})\b") for sign, words in _WORDS.items() if sign}
_PUBLIC = re.compile(
    rf"\b(?:{_WORDS[_Sign.PUBLIC]})$"
    r"|\b(?:pub(?:lic|lishable)?|cache|primary|foreign|idempotency|partition|sort|row|object|site|gpg) ?key\b"
)
_ASSIGNED_TO = re.compile(rf"\b(?:{_WORDS[_Sign.PASSWORD]})(?: base| value| prod| dev)?$")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NAME = re.compile(r"(?i:public )?[A-Za-z][\w-]*")
_ENCODED = re.compile(r"[A-Za-z\d+/]{40,}")
# These stand between a name and its value without saying anything about either.
_FILLER = re.compile(
    r"values?|val|default|data|return|new|by|const|static|final|readonly|get|set|or|else|str(?:ing)?|text|char|bytes?"
    r"|from|is|cdata|[brufnlq]",
    re.IGNORECASE,
)
_UNFINISHED = re.compile(r"""(?:[=:(\[{,+.\\|&?>-]|(?:<<[~-]?|--)[\w"'-]+|[=(] ?(?:`|["']{3}))\s*\Z""")
_OPERAND = re.compile(r"[?:|] |\bor ")
_AFTER_ARGUMENT = re.compile(r"""(?:[\w)]|\d["']),(?: ?|\n[\d+\s]*)["']\Z""")
# The rest of a value's line, and the next line if it gives the name of the same entry.
_FOLLOWING = re.compile(r"""[^\n]{0,80}(?:\n[\d+ "]{0,30}name\b[^\n]{0,60})?""")
_OPENER = re.compile(r"^.*(?:[{\[(:]|\[\w+\])$", re.MULTILINE)
_FIELD = re.compile(r"\b(?:value|default)\b", re.IGNORECASE)
_IN_CALL = re.compile(r"\(\n[^()]*\Z")
_RUN = re.compile(r"(?<![\w$.\\])[\w+/][\w+/.~!@#$%^*-]{7,}+(?:=+(?![\w\"'=][\w\"'=$]|\$))?", re.ASCII)
_URL_PART = re.compile("[^/]{8,}")
_QUOTED = re.compile(r"""(?<![\w"'`\\])[brufNL@]?(["'`])(?![,)][\w$]*[,(:]|\.\$)([^\s"'`]{8,200}+)\1(?!\w)""")
_REST_OF_LINE = re.compile(r"""[^=:]*+[=:](?![:>=]) ?([^\s"'`]{8,}+)(?<![,;\\])(?= #|\s*+\Z)""")
_EXPRESSION = re.compile(
    r"[-=&*!(\[{]*+[\w$]++(?:(?:\.|->|::)\w++)*+(?:[(\[<].*)?[)\]}>({\[:]\Z|[\w$]+(?:\.|->|::)[a-z_]{3}"
)
# Only a part of a URL, a template, a pattern or a list of settings can be a credential.
_STRUCTURE = re.compile(
    r"://|@tcp\(|[$#]\{\w+[}:.(]|\$\([a-z]{3}|^\$[A-Za-z_]+\d?$"
    r"|\{(?:[a-z_]{2}[\w.:!]*|\d?)\}|\{\{.*\}\}|%[sdv]\b|\\[\w\\]|\\$"
    r"|\[.*(?:a-[fz]|A-[FZ]|0-9)|^<.*>$|(?:^|[;&?,])(?:[A-Z]?[a-z]{3}\w*|[A-Z_]{4,}|Uid|Pwd)=[^=]|\[REDACTED"
)
_SHORT_WORDS = re.compile(r"(?:[^\W_]{0,9}+[_.]#?)*+[^\W_]{0,9}")
_SENTENCE = re.compile(r"(?<=[\"'])[A-Z][a-z]+ [^\W\d]")  # the words of other languages can look random
_SHAPES = str.maketrans(string.ascii_letters + string.digits, "a" * 26 + "A" * 26 + "0" * 10)


def named_values(text: str, plain: str) -> Iterator[Secret]:
    """Yield each value that its look and the names near it mark as a credential. `plain` is the text in ASCII."""
    # Only a line with a telling word, or with digits or capitals among its letters, can hold one.
    lines = lines_holding(("a0", "0a", "0A", "aAA"), plain.translate(_SHAPES))
    lines |= lines_holding(("pass", "pwd", "secret", "token", "key"), plain.lower())
    last_end, last_sign = 0, None
    for line_start, line_end in sorted(lines):
        for start, end in _candidates(text, line_start, line_end):
            value, is_quoted = text[start:end], _is_quoted(text, start)
            if start < last_end or (not is_quoted and _is_code(value, text[end : end + 1])):
                continue
            is_random = looks_random(value) and not _SENTENCE.match(text, start)
            if not (is_random or looks_like_password(value)) or is_placeholder(value):
                continue
            # The next item of a list, or piece of a string, is what the last one was.
            continues = last_sign and start - last_end < _REACH and not _NAME.search(text, last_end, start)
            sign, is_assigned = (last_sign, False) if continues else _sign_near(text, line_start, start, end, is_random)
            if _is_credential(value, sign, is_quoted, is_random, is_assigned):
                last_end, last_sign = end, sign
                yield Secret("credential" if is_assigned else POSSIBLE, start, end)


def _candidates(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """Return the spans in a line that may be a value: whole strings, then the unbroken runs of characters in them."""
    whole = [match.span(2) for match in _QUOTED.finditer(text, start, end)]
    if (rest := _REST_OF_LINE.match(text, start, end)) and not _EXPRESSION.match(rest[1]):
        whole.append(rest.span(1))
    spans = {span for span in whole if not _STRUCTURE.search(text[slice(*span)][:200])}
    for run in _RUN.finditer(text, start, end):
        is_url = run[0].startswith("//") and text[run.start() - 1] == ":"
        spans.update(part.span() for part in (_URL_PART.finditer(text, *run.span()) if is_url else [run]))
    return sorted(spans, key=lambda span: (span[0], -span[1]))


def _is_credential(value: str, sign: _Sign | None, is_quoted: bool, is_random: bool, is_assigned: bool) -> bool:
    if sign and follows_password_rules(value):
        return True
    if not is_random:  # without quotes, a digit or two may be part of a name
        return is_assigned and (is_quoted or bool(re.search(r"\d\d|(?:\d\D+){2}\d|[@#]|!.", value)))
    if sign is _Sign.HINT:
        return len(value) >= 16 and not may_be_id(value) and bool(re.search(r"\d", value))
    return is_assigned or (bool(sign) and len(value) >= 12)


def _is_code(value: str, following: str) -> bool:
    """Return whether an unquoted value is rather a call or a name, which must stay in sight however odd it looks."""
    return following in ("(", "[", "=") or bool(_SHORT_WORDS.fullmatch(value))


def _sign_near(text: str, line_start: int, start: int, end: int, is_random: bool) -> tuple[_Sign | None, bool]:
    """Return what the nearest telling name says of a value, and whether the value is given directly to a password."""
    value = text[start:end]
    # Prose that speaks of keys also cites commits, so a bare value that may be one must directly follow its name.
    looks_far = (is_random or follows_password_rules(value)) and (_is_quoted(text, start) or not may_be_id(value))
    # In `connect(account_id, "...")` and `hmac("sha256", "...")`, the name is another argument.
    passes_id = not may_be_id(value) and _AFTER_ARGUMENT.search(text, max(start - 40, 0), start)
    for distance, name in enumerate(islice(_names_before(text, line_start, start), None if looks_far else 1)):
        words = _words(name)
        if _PUBLIC.search(words) or name.lower().startswith(("sha1", "sha2", "sha3", "sha5", "md5")):
            if distance or not passes_id:
                return _Sign.PUBLIC, False
        elif sign := next((sign for sign, pattern in _SIGNS.items() if pattern.search(words)), None):
            return sign, not distance and bool(_ASSIGNED_TO.search(words))
    # Failing that, a name counts that follows the value or opens the block around it.
    openers = _OPENER.findall(text, max(line_start - _REACH, 0), line_start)
    around = " ".join([*openers[-1:], *_FOLLOWING.findall(text[end : end + _REACH])[:1]])
    return _Sign.HINT if _SIGNS[_Sign.PASSWORD].search(_words(_ENCODED.sub("", around))) else None, False


def _words(text: str) -> str:
    return " ".join(_WORD.findall(text)).lower()


def _is_quoted(text: str, start: int) -> bool:
    return text[start - 1 : start] in ("'", '"', "`", ">")


def _names_before(text: str, line_start: int, start: int) -> Iterator[str]:
    """Yield the names before a value, nearest first. If its own line has none, those of the lines above count."""
    line = text[max(line_start, start - _REACH) : start]
    # The name of a `value:`, or the call that an argument belongs to, is some way above it.
    is_field = _FIELD.search(line) or (not _NAME.search(line) and _IN_CALL.search(text, max(start - _REACH, 0), start))
    for _ in range(_LINES_BACK + 1):
        names = [name for name in reversed(_NAME.findall(_ENCODED.sub("", line))) if not _FILLER.fullmatch(name)]
        yield from names
        if not line_start or len(line) >= _REACH or (names and not is_field):
            return
        end, is_operand = line_start - 1, _OPERAND.search(line)
        line_start = text.rfind("\n", max(end - _REACH, 0), end) + 1
        line = text[max(line_start, end - _REACH) : end]
        if not (is_field or is_operand or _UNFINISHED.search(line)):
            return
