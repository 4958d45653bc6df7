"""Finding the JSON answer in a model's reply, and validating it."""

import contextlib
import json
import re
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from clawsweep.providers.base import Answer
from clawsweep.providers.events import MAX_NESTING, is_too_deep
from clawsweep.providers.schema import strict_schema
from clawsweep.state.base import describe
from clawsweep.text import decode

A = TypeVar("A", bound=Answer)
MAX_ANSWER_CHARACTERS = 1_000_000
_MOST_OBJECTS = 100
_TOO_DEEP = f"its JSON is over the limit of {MAX_NESTING} levels"
# An object in the middle of a sentence is an example, and taking it could turn a refusal into "nothing found".
# One that touches a full stop is a later message, which Cursor joins to the earlier ones.
_OBJECT_START = re.compile(r"(?:^[ \t]*|```(?:json)? *|\.)(?=\{\s*\"([^\"\n]*))", re.MULTILINE)
_TAG = r"(?:\w+:)?(?:think|thinking|thoughts?|reasoning|reflection|scratchpad)"
_THINKING = re.compile(
    rf"(?P<close></{_TAG}>|\[/THINK\]|◁/think▷|<\|channel\|>final[^\n{{]{{0,40}}<\|message\|>|<channel\|>)"
    rf"|(?P<open><{_TAG}>|\[THINK\]|◁think▷|<\|channel\|>analysis|<\|channel>thought)"
    r'|\{\s*+"',
    re.IGNORECASE,
)
_MOST_MARKS = 500
_DECODER = json.JSONDecoder(strict=False)


class BadAnswer(ValueError):
    """A reply that holds no valid answer. Its text says why, in words for the model and for the user."""


def parse_answer(text: str, answer: type[A]) -> A:
    """Returns the one JSON object of the reply, which may be fenced or have prose around it, or raises BadAnswer."""
    if len(text) > MAX_ANSWER_CHARACTERS:
        raise BadAnswer(f"it is over the limit of {MAX_ANSWER_CHARACTERS:,} characters")
    if not text.strip():
        raise BadAnswer("it is empty")
    if not (text := _without_thinking(text)).strip():
        raise BadAnswer("it is empty apart from the model's thinking")
    keys = strict_schema(answer)["properties"].keys()
    found = {json.dumps(value, ensure_ascii=False) for value in _objects(text, keys) if value.keys() & keys}
    if len(found) != 1:
        raise BadAnswer(f"it holds {'several JSON objects' if found else 'no JSON object'} with {', '.join(keys)}")
    try:
        return answer.model_validate_json(found.pop().encode(errors="replace"))
    except ValidationError as error:
        raise BadAnswer(describe(error)[:200]) from error


def read_answer(path: Path) -> str:
    """Returns the text of an answer file. Of one past the size limit, it reads only enough to show that."""
    with path.open("rb") as file:
        return decode(file.read(4 * MAX_ANSWER_CHARACTERS + 8))


def _without_thinking(text: str) -> str:
    """Returns the text after the model's thinking, which may hold a draft of the answer.

    A chat template often supplies the opening tag, so a closing one is enough. A tag inside JSON is quoted code.
    """
    start = position = 0
    opened = None
    for _ in range(_MOST_MARKS):
        if not (mark := _THINKING.search(text, position)):
            return text[start:opened]
        position = mark.end()
        if mark["close"]:
            start, opened = position, None
        elif mark["open"]:
            opened = mark.start() if opened is None else opened
        else:
            with contextlib.suppress(ValueError, RecursionError):
                position = _DECODER.raw_decode(text, mark.start())[1]
    raise BadAnswer("it holds too many JSON objects")


def _objects(text: str, keys: Container[str]) -> Iterator[dict[str, Any]]:
    position = 0
    for _ in range(_MOST_OBJECTS):
        if not (start := _OBJECT_START.search(text, position)):
            return
        try:
            value, position = _DECODER.raw_decode(text, start.end())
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
