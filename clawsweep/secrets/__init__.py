"""Finds credentials in text, and masks them without moving a line."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from clawsweep.secrets.formats import Secret, key_material, known_formats
from clawsweep.secrets.named_values import POSSIBLE, named_values

__all__ = ["MASK", "POSSIBLE", "SECRET_VARIABLE", "Secret", "find_secrets", "issued_secrets", "mask"]

MASK = "[REDACTED]"
SECRET_VARIABLE = re.compile(r"KEY|TOKEN|SECRET|PASS(?:W|PHRASE|\b)|_PWD?\b|CREDENTIAL|WEBHOOK", re.IGNORECASE)


def find_secrets(text: str) -> Iterator[Secret]:
    """Yield the credentials of a known format, then those told by their value and name. Two may overlap."""
    plain = _ascii(text)
    return chain(known_formats(text, plain), named_values(text, plain))


def issued_secrets(text: str) -> Iterator[Secret]:
    """Yield only the credentials that are certain: private keys and the tokens of known issuers."""
    return (secret for secret in known_formats(text, _ascii(text)) if secret.certain)


def mask(text: str, values: Iterable[str] = ()) -> str:
    """Return the text with each credential, each of `values` and each secret of our own environment replaced."""
    for value in sorted({*values, *_environment_secrets()}, key=len, reverse=True):
        if value in text:
            text = MASK.join(part.replace(value, MASK) for part in text.split(MASK))
    # A mask can bring a name closer to the next value, and masking the result again must change nothing.
    while (masked := _mask_once(text)) != text:
        text = masked
    return text


def _ascii(text: str) -> str:
    """Return the text with `?` for each character outside ASCII, so that a change of case moves no offset."""
    return text.encode("ascii", errors="replace").decode()


def _mask_once(text: str) -> str:
    pieces, position = [], 0
    spans = (key_material(each, text) if each.spans_lines else [(each.start, each.end)] for each in find_secrets(text))
    for start, end in sorted(chain.from_iterable(spans)):
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*pieces, text[position:]])


def _environment_secrets() -> list[str]:
    # Short values and paths are settings ("true", a key file), and masking them would garble source.
    names = (name for name in os.environ if SECRET_VARIABLE.search(name) and not name.startswith("GIT_CONFIG_KEY_"))
    values = (os.environ.get(name, "") for name in names)
    return [value for value in values if len(value) >= 12 and "\n" not in value and not os.path.exists(value)]
