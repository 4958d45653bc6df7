"""From a model's reply to a checked answer."""

import json
import re
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from clawsweep.providers.base import Answer
from clawsweep.providers.schema import strict_schema
from clawsweep.state.base import describe
from clawsweep.text import decode

A = TypeVar("A", bound=Answer)
MAX_ANSWER_CHARACTERS = 1_000_000
MAX_NESTING = 100
_MOST_OBJECTS = 100
_TOO_DEEP = f"its JSON is over the limit of {MAX_NESTING} levels"
# An object in the middle of a sentence is an example, and taking it could turn a refusal into "nothing found".
# One that touches a full stop is a later message, which Cursor joins to the earlier ones.
_OBJECT_START = re.compile(r"(?:^[ \t]*|```(?:json)? *|\.)(?=\{\s*\"([^\"\n]*))", re.MULTILINE)


class BadAnswer(ValueError):
    """Says what is wrong, in words for the model and for the user."""


def parse_answer(text: str, answer: type[A]) -> A:
    """The one JSON object of the reply, bare or fenced, with or without prose around it."""
    if len(text) > MAX_ANSWER_CHARACTERS:
        raise BadAnswer(f"it is over the limit of {MAX_ANSWER_CHARACTERS:,} characters")
    text = re.sub(r"\A\s*<think>.*?(?:</think>|\Z)", "", text, count=1, flags=re.DOTALL)
    keys = strict_schema(answer)["properties"].keys()
    found = {json.dumps(value, ensure_ascii=False) for value in _objects(text, keys) if value.keys() & keys}
    if len(found) != 1:
        raise BadAnswer(f"it holds {'several JSON objects' if found else 'no JSON object'} with {', '.join(keys)}")
    try:
        return answer.model_validate_json(found.pop().encode(errors="replace"))
    except ValidationError as error:
        raise BadAnswer(describe(error)[:200]) from error


def read_answer(path: Path) -> str:
    """Of a file past the limit, only enough to show that it is."""
    with path.open("rb") as file:
        return decode(file.read(4 * MAX_ANSWER_CHARACTERS + 8))


def is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_NESTING):
        parts = (one.values() if isinstance(one, dict) else one for one in level if isinstance(one, dict | list))
        if not (level := [child for part in parts for child in part if isinstance(child, dict | list)]):
            return False
    return True


def _objects(text: str, keys: Container[str]) -> Iterator[dict[str, Any]]:
    position = 0
    for _ in range(_MOST_OBJECTS):
        if not (start := _OBJECT_START.search(text, position)):
            return
        try:
            value, position = json.JSONDecoder(strict=False).raw_decode(text, start.end())
        except RecursionError:
            raise BadAnswer(_TOO_DEEP) from None
        except ValueError as error:
            if start[1] in keys or not isinstance(error, json.JSONDecodeError):
                raise BadAnswer(f"its JSON is broken: {error}") from error
            position = error.pos  # quoted code that only looks like JSON
            continue
        if is_too_deep(value):
            raise BadAnswer(_TOO_DEEP)
        yield value
    raise BadAnswer("it holds too many JSON objects")
