"""Finds the credentials that their own format gives away, such as private keys and the tokens of known issuers."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from clawsweep.secrets.values import is_placeholder


class Secret(NamedTuple):
    """The place of one credential in a text."""

    label: str
    start: int
    end: int
    certain: bool = False  # the format belongs to an issuer, so this is not a guess
    spans_lines: bool = False


class _Format(NamedTuple):
    label: str
    needles: tuple[str, ...]  # lower case; the pattern runs only on lines that hold one
    pattern: str  # group 1 is the secret
    certain: bool = True
    spans_lines: bool = False


_KEY_MATERIAL = r"[A-Za-z0-9+/=\\]{32,}|[A-Za-z0-9+/=]{1,31}+(?=(?:\\[nr]|\W){0,40}?-----END)"
_PASSWORD = r"""([^\s/@'"`${<%\[(][^\s/'"`<>]{2,200})"""
_FORMATS = (
    _Format(
        "private key",
        ("private key",),
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----"
        r"((?:(?!-----)[\s\S]){0,200}?[A-Za-z0-9+/]{40}(?:(?!-----)[\s\S]){0,20000})",
        spans_lines=True,
    ),
    _Format("AWS access key", ("akia", "asia"), r"(?<![\w+])((?:AKIA|ASIA)[A-Z0-9]{16})(?![\w+])"),
    _Format("GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"(gh[pousr]_[A-Za-z0-9]{30,})"),
    _Format("GitHub token", ("github_pat_",), r"(github_pat_\w{40,})"),
    _Format("GitLab token", ("glpat-",), r"(glpat-[\w-]{20,})"),
    _Format("model API key", ("sk-",), r"(?<![\w-])(sk-(?=[\w-]{0,60}\d)[\w-]{28,})"),
    _Format("xAI key", ("xai-",), r"(xai-[A-Za-z0-9]{40,})"),
    _Format("Stripe key", ("k_live_",), r"([sr]k_live_[A-Za-z0-9]{20,})"),
    _Format("Slack token", ("xox",), r"(xox[abeprs]-[\w-]{20,})"),
    _Format("Slack webhook", ("hooks.slack.com",), r"hooks\.slack\.com/services/(T\w+/B\w+/\w{20,})"),
    _Format("Discord webhook", ("/api/webhooks/",), r"/api/webhooks/\d+/([\w-]{40,})"),
    _Format("Google API key", ("aiza",), r"(AIza[\w-]{35})"),
    _Format("npm token", ("npm_",), r"(npm_[A-Za-z0-9]{36})\b"),
    _Format("PyPI token", ("pypi-age",), r"(pypi-AgE[\w-]{50,})"),
    _Format("Hugging Face token", ("hf_",), r"\b(hf_[A-Za-z0-9]{34})\b"),
    _Format("SendGrid key", ("sg.",), r"(SG\.[\w-]{22}\.[\w-]{43})"),
    _Format("signed web token", ("eyj",), r"(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.([\w-]{16,})", certain=False),
    # The first line of a private key, encoded once more, as in Kubernetes files.
    _Format("private key", ("ls0tls1crudjti",), r"(LS0tLS1CRUdJTi(?!BDRVJU|BQVUJM)[\w+/]{20,}=*)", certain=False),
    _Format("password in a URL", ("://",), rf"""://[^\s/:@'"]{{0,200}}:{_PASSWORD}@""", certain=False),
    _Format("password in a URL", ("@tcp(",), rf"\w:{_PASSWORD}@tcp\(", certain=False),
    _Format("token in a URL", ("://",), r"://([\w-]{20,200}):?@", certain=False),
)


def known_formats(text: str, plain: str) -> Iterator[Secret]:
    """Yield each credential of a known format. `plain` is the text in ASCII."""
    lowered = plain.lower()
    for form in _FORMATS:
        lines = lines_holding(form.needles, lowered)
        for start, end in [(0, len(text))] if lines and form.spans_lines else sorted(lines):
            for match in re.compile(form.pattern).finditer(text, start, end):
                if form.certain or not is_placeholder(match[1]):
                    yield Secret(form.label, *match.span(1), form.certain, form.spans_lines)


def key_material(key: Secret, text: str) -> list[tuple[int, int]]:
    """Return the spans of a private key's encoded lines. Any code between them must stay in sight."""
    return [run.span() for run in re.compile(_KEY_MATERIAL).finditer(text, key.start, key.end + len("-----END"))]


def lines_holding(needles: Iterable[str], text: str) -> set[tuple[int, int]]:
    """Return the spans of the lines that hold any of the needles. This is much quicker than a pattern."""
    lines = set()
    for needle in needles:
        end = 0
        while (at := text.find(needle, end)) >= 0:
            end = text.find("\n", at) + 1 or len(text)
            lines.add((text.rfind("\n", 0, at) + 1, end))
    return lines
