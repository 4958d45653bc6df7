"""Small helpers for text: decoding, splitting into lines, comparing, digests and JSON."""

import hashlib
import json
from collections.abc import Set
from typing import NamedTuple

import charset_normalizer


class Decoded(NamedTuple):
    text: str
    encoding: str
    bom: bool


def decode_exactly(data: bytes) -> Decoded:
    """Returns the text with its own line endings, and what is needed to write it back."""
    # The first encoding that decodes wins: judged on "mess", real UTF-8 source is sometimes misread.
    match = charset_normalizer.from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"],
        preemptive_behaviour=False,
        threshold=99,
        steps=1,
        chunk_size=1,
    )[0]
    return Decoded(str(match), match.encoding, match.bom)


def decode(data: bytes) -> str:
    """Returns the text of a file however it was saved, with LF line endings."""
    text = decode_exactly(data).text
    return text.replace("\r\n" if "\n" in text else "\r", "\n")


def split_lines(text: str) -> list[str]:
    """Splits text into lines as git numbers them. `str.splitlines` also breaks at form feeds and the like."""
    return text.removesuffix("\n").split("\n") if text else []


def squeeze(text: str) -> str:
    return " ".join(text.split())


def compact(text: str) -> str:
    """Removes all white space, so that indenting and wrapping make no difference to a comparison."""
    return "".join(text.split())


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def json_text(value: object) -> str:
    """Returns the value as indented JSON, with a final line break."""
    return json.dumps(value, indent=2) + "\n"


def overlap(words: Set[str], others: Set[str]) -> float:
    """Returns the share of their words that two sets have in common, which is 0 for two empty sets."""
    return len(words & others) / max(len(words | others), 1)
