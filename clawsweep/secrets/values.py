"""Judges a value on its own: whether it looks random, like a chosen password, or like a placeholder."""

import re
from itertools import pairwise

# The letters that commonly follow each letter in the words of source code.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwxy b:aeijlorsuy c:acehiklmorstu d:adeilorsu e:abcdefgilmnopqrstvwxy f:aefilorstu g:aehilnorsu"
    " h:aeiotu i:abcdefglmnoprstvxz j:eosu k:eis l:adefilostuy m:abdeimopsu n:acdefgiklnopstuv o:abcdfgiklmnoprstuvw"
    " p:aehiloprstuy q:u r:acdefgiklmnorstuvy s:acehiklopstuwy t:acdefhilmoprstuy u:abcdefilmnprst v:aeio w:aehinor"
    " x:ceipt y:npst z:e"
)
_COMMON_PAIRS = {entry[0] + follower for entry in _FOLLOWERS.split() for follower in entry[2:]}
_COMMON_PAIR_WEIGHT = -3.1
# How much each sign speaks for random text and against a name: roughly the logarithm of the odds.
_EVIDENCE = (
    (re.compile("[A-Z](?=[A-Za-z])|[a-z](?=[a-z])"), 2.2),  # any two letters within a word
    (re.compile(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])|[!@#$^&+]"), 0.9),
    (re.compile("(?:[A-Z][a-z]?|(?<![A-Za-z])[a-z]{1,2})(?![a-z])(?<![A-Z]{2})"), 0.9),  # too short for a word
    (re.compile(r"[a-z](?=[A-Z])|[A-Za-z]\d+(?=[A-Za-z])"), 0.6),
    (re.compile("[/._:,-]"), -1.0),
)
_HEX = re.compile(r"(?<![\da-f])(?:(?=\d*+[a-f])(?=[a-f]*+\d)[\da-f]{16,}|[\da-f]{8}(?:-[\da-f]{4,12}){4})", re.I)
_PLACEHOLDER_WORD = (
    r"pass(?:word|wd|phrase)?|pwd?|secret|token|key|api|test(?:ing)?|example|sample|dummy|fake|mock|change|changeme|me"
    r"|your|my|the|some|new|old|wrong|invalid|valid|here|user(?:name)?|admin|root|guest|postgres|mysql|redis|db|foo|bar"
    r"|baz|abc(?:def)?|x+|access|refresh|auth|value|redacted"
)
_PLACEHOLDER = re.compile(rf"(?:{_PLACEHOLDER_WORD}|[\W_]|(?<!\d)0?1(?:23?4?5?6?7?8?9?)?(?!\d)|(?<!\d)\d(?!\d))+")
_NAME_OF_A_SECRET = re.compile(r"(?=.*[_.:-])(?=.*(?:pass|secret|token|key|test|example|dummy|fake))[\w.:$-]+")
_VARIABLE = re.compile(r"(?:(?:[a-z]+\.)*|\w{0,10}\$)[A-Z][A-Z\d]{1,14}_[A-Z\d_]+|GHSA(?:-\w{4}){3}")
_RULED_PASSWORD = re.compile(r"(?=.*[a-z]{2})(?=.*\d)(?=.*(?:!|[A-Z].*[@#]\d|[@#$]$))[A-Za-z\d][A-Za-z\d!@#$&*]{7,39}")
_RECORD_ID = re.compile(r"(?:fnd|pat|feat)_(?:[a-z\d-]+_)?[\da-f]{10}\.?")
_ALGORITHM = re.compile(r"(?:sha|md|aes|rsa|[ehpr]s|ed|utf|base|x|pkcs|pbkdf|argon|oauth|u?int|float|v)[_-]?\d+", re.I)


def may_be_id(value: str) -> bool:
    """Return whether the value holds a UUID, or a hexadecimal number as long as a commit id, a digest or a row's id."""
    return any("-" in number or len(number) not in (32, 48) for number in _HEX.findall(value))


def looks_random(value: str) -> bool:
    """Return whether the value, or its longest part, is more likely random than made of words."""
    value = re.sub(r"%[2-7][\dA-F]", "-", value[:200])
    parts = {value, max(re.split("[/._:-]", value), key=len)}
    return len(set(value)) >= 6 and (bool(_HEX.search(value)) or any(map(_is_unlike_words, parts)))


def _is_unlike_words(text: str) -> bool:
    if len(text) < 8:
        return False
    pairs = (one + other for one, other in pairwise(text) if not (one.islower() and other.isupper()))
    common = sum(pair.lower() in _COMMON_PAIRS for pair in pairs) * _COMMON_PAIR_WEIGHT
    return common + sum(len(sign.findall(text)) * weight for sign, weight in _EVIDENCE) >= 4 + len(text) / 12


def looks_like_password(value: str) -> bool:
    """Return whether a person may have chosen the value as a password: it mixes letters with digits or symbols."""
    is_mixed = re.search(r"[\d!@#$%^&*]", _ALGORITHM.sub("", value)[1:]) and re.search("[A-Za-z]", value)
    is_name = value[0] in "-&" or "/" in value or _NAME_OF_A_SECRET.fullmatch(value[:200].lower())
    return bool(is_mixed) and not is_name


def follows_password_rules(value: str) -> bool:
    """Return whether the value is a word with a digit and a symbol, as sites demand of a password."""
    return bool(_RULED_PASSWORD.fullmatch(value))


def is_placeholder(value: str) -> bool:
    """Return whether the value names a variable, advisory or record, or has only parts such as `test` and `123`."""
    is_stand_in = len(value) <= 60 and (not _PLACEHOLDER.sub("", value.lower()) or _VARIABLE.fullmatch(value))
    return bool(is_stand_in or _RECORD_ID.fullmatch(value))
