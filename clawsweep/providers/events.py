"""Reading the JSON that agents print and servers send, in which any part may be absent or of the wrong type."""

import json
import re
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

MAX_NESTING = 100
_MOST_EVENTS = 200_000
_LARGEST_AMOUNT = 10**12  # of tokens or dollars; anything else is no report


def events(output: str) -> list[dict[str, Any]]:
    """Returns the JSON objects of the output: one in all, an array of them, or one to a line among other text."""
    if whole := _objects(output):
        return whole
    lines = deque((line[0] for line in re.finditer(r"(?m)^[ \t]*+\[?\{.*", output)), _MOST_EVENTS)
    return [event for line in lines for event in _objects(line)]


def first_event(output: str) -> dict[str, Any]:
    return next(iter(events(output)), {})


def _objects(text: str) -> list[dict[str, Any]]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return []
    return [one for one in items(value) or [value] if isinstance(one, dict) and not is_too_deep(one)]


def is_too_deep(value: object) -> bool:
    """Tells whether the value is nested past MAX_NESTING, where code that walks it could run out of stack."""
    level = [value]
    for _ in range(MAX_NESTING):
        parts = (one.values() if isinstance(one, dict) else one for one in level if isinstance(one, dict | list))
        if not (level := [child for part in parts for child in part if isinstance(child, dict | list)]):
            return False
    return True


def table(value: object) -> dict[str, Any]:
    """Returns the value if it is a JSON object, and else an empty one."""
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    """Returns the value if it is a JSON array, and else an empty one."""
    return value if isinstance(value, list) else []


def dig(value: Any, *keys: str) -> Any:
    """Returns the value under these nested keys, or None."""
    for key in keys:
        value = table(value).get(key)
    return value


def total(records: Sequence[Any], *paths: str) -> int:
    """Returns the sum of the counts at these dotted paths, over all the records."""
    counts = (dig(record, *path.split(".")) for record in records for path in paths)
    return sum(count for count in counts if isinstance(count, int) and 0 < count < _LARGEST_AMOUNT)


def reported_cost(amounts: Iterable[object]) -> float | None:
    """Returns the sum of the amounts, or None for zero, which agents report when they do not know a price."""
    return sum(one for one in amounts if isinstance(one, int | float) and 0 < one < _LARGEST_AMOUNT) or None


def text_of(parts: object) -> str:
    """Returns the text parts of a message, joined, without its thinking and other parts."""
    texts = (dig(part, "text") for part in items(parts) if dig(part, "type") == "text")
    return "".join(text for text in texts if isinstance(text, str))
