"""Finding credentials in text, and masking them without moving a line."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

MASK = "[REDACTED]"
SECRET_VARIABLE = re.compile(
    r"KEY|TOKEN|SECRET|PASSW|PASSPHRASE|(?:\b|_)PASS\b|_PWD?\b|CREDENTIAL|WEBHOOK", re.IGNORECASE
)


class Rule(NamedTuple):
    label: str
    needles: tuple[str, ...]  # lower case; the pattern is compiled and run only on lines that hold one
    pattern: str  # group 1 is the secret; a match without it only passes over text
    certain: bool = True  # the shape belongs to an issuer, so a match is not a guess from a name
    spans_lines: bool = False
    sign: str = ""  # a short pattern that such a line must hold too, in lower case


class Secret(NamedTuple):
    label: str
    start: int
    end: int
    certain: bool
    spans_lines: bool


_NAME_WORDS = ("passw", "passphrase", "pwd", "secret", "token", "key", "credential")
_NAME = (
    r"(?i:passw(?:or)?d|passphrase|pwd|secret|token|credentials?"
    r"|(?:api|access|private|secret|auth|account|encryption|signing|master)[_-]?key(?:_base)?)"
)
_RANDOM = r"(?=[\w+/-]{0,40}\d)(?=[\d+/_-]{0,40}[A-Za-z])"  # ahead are a letter and a digit
_KEY_MATERIAL = r"[A-Za-z0-9+/=\\]{32,}|[A-Za-z0-9+/=]{1,31}+(?=(?:\\[nr]|\W){0,40}?-----END)"
_RULES = (
    Rule(
        "private key",
        ("private key",),
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----"
        r"((?:(?!-----)[\s\S]){0,200}?[A-Za-z0-9+/]{40}(?:(?!-----)[\s\S]){0,20000})",
        spans_lines=True,
    ),
    Rule("AWS access key", ("akia", "asia"), r"\b((?:AKIA|ASIA)[A-Z0-9]{16})\b"),
    Rule("GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"(gh[pousr]_[A-Za-z0-9]{30,})"),
    Rule("GitHub token", ("github_pat_",), r"(github_pat_\w{40,})"),
    Rule("GitLab token", ("glpat-",), r"(glpat-[\w-]{20,})"),
    Rule("model API key", ("sk-",), r"(?<![\w-])(sk-(?=[\w-]{0,60}\d)[\w-]{28,})"),
    Rule("xAI key", ("xai-",), r"(xai-[A-Za-z0-9]{40,})"),
    Rule("Stripe key", ("k_live_",), r"([sr]k_live_[A-Za-z0-9]{20,})"),
    Rule("Slack token", ("xox",), r"(xox[abeprs]-[\w-]{20,})"),
    Rule("Slack webhook", ("hooks.slack.com",), r"hooks\.slack\.com/services/(T\w+/B\w+/\w{20,})"),
    Rule("Discord webhook", ("/api/webhooks/",), r"/api/webhooks/\d+/([\w-]{40,})"),
    Rule("Google API key", ("aiza",), r"(AIza[\w-]{35})"),
    Rule("npm token", ("npm_",), r"(npm_[A-Za-z0-9]{36})\b"),
    Rule("PyPI token", ("pypi-age",), r"(pypi-AgE[\w-]{50,})"),
    Rule("Hugging Face token", ("hf_",), r"\b(hf_[A-Za-z0-9]{34})\b"),
    Rule("SendGrid key", ("sg.",), r"(SG\.[\w-]{22}\.[\w-]{43})"),
    Rule("signed web token", ("eyj",), r"(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.([\w-]{16,})", certain=False),
    Rule("password in a URL", ("://",), r"://[^\s/:@'\"]{0,200}:([^\s/@'\"${<%][^\s/@'\"]{2,200})@", certain=False),
    Rule("token in a URL", ("://",), r"://([\w-]{20,200})@", certain=False),
    Rule("bearer token", ("bearer ",), r"[Bb]earer ((?=[\w.~+/-]{0,40}\d)[\w.~+/-]{20,}=*)", certain=False),
    # A literal given to a telling name. It must hold a letter and a digit, or be long and of mixed case.
    Rule(
        "credential",
        _NAME_WORDS,
        _NAME + r"""\w{0,20}["'\]]{0,2}(?:: ?[\w&]{1,10})? {0,20}(?::=|=>|[:=]) {0,20}[bru]?["'`]"""
        r"""(?![$<{%/.^[]|\w+://)((?:(?=[^\s"'`]{0,40}\d)(?=[^\s"'`]{0,40}[A-Za-z])[^\s"'`]{8,}"""
        r"""|(?=(?:[a-z+/]{0,3}[A-Z]){6})(?=[A-Z+/]{0,20}[a-z])[A-Za-z+/=]{20,}))["'`]""",
        certain=False,
    ),
    # The same without quotes, as in YAML, INI, properties and shell files.
    Rule(
        "credential",
        _NAME_WORDS,
        _NAME + r"(?:=|: | = )(?=[\w+/=!@#%^&*-]{0,40}\d[\w+/=!@#%^&*-]{0,40}\d)(?=[\d+/=_-]{0,40}[A-Za-z])"
        r"(?=[\w+/])(?:([\w+/=!@#%^&*-]{10,}+)(?= #|\s*$)"
        # Each name inside a long run would search to the same end again.
        r"|[\w+/=!@#%^&*-]{200,}(?=[\w+/=!@#%^&*-]{40}))",
        certain=False,
    ),
    Rule(
        "credential", ("basic ",), r"[Aa]uthorization\W{1,6}Basic ([A-Za-z0-9+/]{16,}=*)", certain=False, sign="author"
    ),
    Rule(
        "credential", _NAME_WORDS, rf"<\w{{0,20}}{_NAME}>{_RANDOM}([^\s<${{]{{8,}})</", certain=False, sign=r"\w>\S{8}"
    ),
    # In a connection string or a query.
    Rule(
        "credential",
        _NAME_WORDS,
        rf"""[;?&]\w{{0,20}}{_NAME}={_RANDOM}([\w+/=!@#%^*.-]{{8,}})(?=[;&"'`]|\s*$)""",
        certain=False,
        sign=r"[;?&]\w+=",
    ),
    # The value of a constant or the default of a variable, as in `define("DB_PASSWORD", "...")`.
    Rule(
        "credential",
        _NAME_WORDS,
        rf"""(?<=[A-Z_"']){_NAME}(?<=[A-Z])["'], ?["']{_RANDOM}(?![A-Z\d_]+["'])([^\s"']{{8,}})["']\)""",
        certain=False,
        sign=r"""["'], ?["'][\w+/-]{0,40}\d""",
    ),
)


def find_secrets(text: str) -> Iterator[Secret]:
    lowered = text.encode("ascii", errors="replace").lower().decode()  # unlike str.lower, this moves no offset
    holding = cache(lambda needles: _lines_holding(needles, lowered))
    for rule in _RULES:
        stretches = holding(rule.needles)
        if stretches and rule.sign:
            has_sign = re.compile(rule.sign).search
            stretches = [line for line in stretches if has_sign(lowered, *line)]
        if stretches:
            find = re.compile(rule.pattern).finditer
            for start, end in [(0, len(text))] if rule.spans_lines else stretches:
                for match in find(text, start, end):
                    if match[1]:
                        yield Secret(rule.label, *match.span(1), rule.certain, rule.spans_lines)


def _lines_holding(needles: tuple[str, ...], text: str) -> list[tuple[int, int]]:
    lines = set()
    for needle in needles:
        end = 0
        while (at := text.find(needle, end)) >= 0:
            end = text.find("\n", at) + 1 or len(text)
            lines.add((text.rfind("\n", 0, at) + 1, end))
    return sorted(lines)


def mask(text: str, values: Iterable[str] = ()) -> str:
    """The text with every credential replaced, those in our own environment too. Line numbers stay."""
    pieces, position = [], 0
    for start, end in sorted(span for secret in find_secrets(text) for span in _hidden(secret, text)):
        if end > position:
            pieces += [text[position:start], MASK]
            position = end
    masked = "".join([*pieces, text[position:]])
    for value in [*values, *_environment_secrets()]:
        masked = masked.replace(value, MASK)
    return masked


def _hidden(secret: Secret, text: str) -> list[tuple[int, int]]:
    """Code can stand between the first line of a key and its last, and must stay in sight."""
    if not secret.spans_lines:
        return [(secret.start, secret.end)]
    return [run.span() for run in re.compile(_KEY_MATERIAL).finditer(text, secret.start, secret.end + len("-----END"))]


def _environment_secrets() -> list[str]:
    # Short values and paths are settings ("true", a key file), and masking them would garble source.
    return [
        value
        for name, value in os.environ.items()
        if SECRET_VARIABLE.search(name)
        and not name.startswith("GIT_CONFIG_KEY_")
        and len(value) >= 12
        and "\n" not in value
        and not os.path.exists(value)
    ]
