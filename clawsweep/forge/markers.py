"""The hidden marker on a comment's first line, by which we find our comments again."""

import re
from collections.abc import Mapping
from typing import Any

_NAME = r"[\w.:/-]+"
_MARKER = re.compile(rf"<!-- clawsweep:({_NAME})(?: as-of=(\S+))? -->")


def marker(name: str, as_of: str = "") -> str:
    if not re.fullmatch(_NAME, name):
        raise ValueError(f"not a marker name: {name!r}")
    return f"<!-- clawsweep:{name}{f' as-of={as_of}' if as_of else ''} -->"


def marker_name(comment: Mapping[str, Any]) -> str | None:
    """Returns the name in the marker that opens the comment's body. A marker in quoted text does not count."""
    found = _MARKER.match(comment.get("body") or "")
    return found[1] if found else None


def marker_time(comment: Mapping[str, Any]) -> str:
    found = _MARKER.match(comment.get("body") or "")
    return (found[2] or "") if found else ""
