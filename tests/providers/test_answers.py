"""Schemas on the way out; replies and error texts on the way back."""

import json
import pkgutil
from importlib import import_module

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clawsweep
from clawsweep.providers.answers import MAX_ANSWER_CHARACTERS, BadAnswer, parse_answer
from clawsweep.providers.base import Answer
from clawsweep.providers.failures import failure
from clawsweep.providers.schema import strict_schema
from tests.support.scripted import filled

PORTABLE = {"type", "properties", "required", "additionalProperties", "items", "anyOf", "enum", "const", "description"}
BOUNDS = {"minimum", "maximum", "minItems", "maxItems"}


class Note(Answer):
    """Not for the model."""

    title: str
    line: int | None


def answers_of_the_package():
    for module in pkgutil.walk_packages(clawsweep.__path__, "clawsweep."):
        if module.name != "clawsweep.__main__":
            import_module(module.name)
    found = Answer.__subclasses__()
    for answer in found:
        found += answer.__subclasses__()
    return [answer for answer in found if answer.model_fields and answer.__module__.startswith("clawsweep.")]


def lint(node, where, depth=1):
    assert node.keys() <= PORTABLE | BOUNDS, where
    assert node.keys() & {"type", "anyOf"}, where
    assert depth <= 10, where
    if node.get("type") == "object":
        assert (node["additionalProperties"], node["required"]) == (False, list(node["properties"])), where
    parts = [*node.get("properties", {}).values(), *node.get("anyOf", []), *filter(None, [node.get("items")])]
    for part in parts:
        lint(part, where, depth + 1)


def test_every_answer_of_the_package_has_a_strict_and_portable_schema():
    answers = answers_of_the_package()
    assert len(answers) > 10
    for answer in answers:
        schema = strict_schema(answer)
        lint(schema, answer)
        jsonschema.validate(filled(schema), schema)
        assert any(field.is_required() for field in answer.model_fields.values()), f"{answer} would take any object"
        assert len(json.dumps(schema)) < 4000, f"{answer} would not fit a Windows command line"


def test_a_schema_loses_its_titles_but_not_a_field_of_that_name():
    assert strict_schema(Note) == {
        "type": "object",
        "properties": {"title": {"type": "string"}, "line": {"type": ["integer", "null"]}},
        "required": ["title", "line"],
        "additionalProperties": False,
    }


@pytest.mark.parametrize(
    "wrapping",
    [
        "@",
        "```json\r\n@\r\n```\r\nAnything else?",
        "Here it is:\n\n@\nDone.",
        "Sure: ```json @```",
        '<think>\n{"title": "draft", "line": 1}\n</think>@',
        'The config\n```json\n{"debug": true}\n```\nis fine.\n@',
        'The code\n```js\n{"a": someCall()}\n```\nis fine.\n@',
        "@\n\n@",
        'First try:\n{"title": "draft", "line": 1}\nNo.</think>@',
        '{"title": "draft", "line": 1,,\n</think>\n{"title": "second", "line": 1}</thinking>\n@',
        '[THINK]\n{"title": "draft", "line": 1}[/THINK]@',
        '<|channel|>analysis<|message|>\n{"title": "draft", "line": 1}<|end|><|channel|>final<|message|>@',
    ],
)
@given(
    title=st.text() | st.sampled_from(["a </think> b", "<think>", '</think>{"title": "x", "line": 1}']),
    indent=st.sampled_from([None, 2]),
)
def test_an_answer_is_found_in_its_wrapping(wrapping, title, indent):
    reply = wrapping.replace("@", json.dumps({"title": title, "line": None}, indent=indent, ensure_ascii=False))
    assert parse_answer(reply, Note) == Note(title=title, line=None)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "{}",
        'I cannot do this. You wanted something like {"title": "", "line": null} I think.',
        '{"title": "a", "line": 1}\n{"title": "b", "line": 2}',
        '{"notes": [\n{"title": "a", "line": 1},\n{"title": "cut o',
        '{"title": "real", "line": 1,,}\n{"title": "example", "line": 1}',
        '<think>\n{"title": "draft", "line": 1}',
        '{"title": "draft", "line": 1}\n</think>',
        '{"title": "draft", "line": 1}\n</think>I could not finish.',
        'Let me see.\n<thinking>\n{"title": "draft", "line": 1}',
        '{"title": "a", "line": 1, "extra": 2}',
        pytest.param('{"title": ' + "[" * 100_000, id="deep"),
        pytest.param(json.dumps({"title": "x" * MAX_ANSWER_CHARACTERS, "line": 1}), id="huge"),
    ],
)
def test_what_is_not_one_whole_answer_is_refused(reply):
    with pytest.raises(BadAnswer):
        parse_answer(reply, Note)


@pytest.mark.parametrize(
    ("said", "status", "retried"),
    [
        ("unexpected status 401 Unauthorized: Missing bearer", 4, False),
        ("Invalid API key · Please run /login", 4, False),
        ("Your access token could not be refreshed. Please log out and sign in again.", 4, False),
        ("No API key found for anthropic.", 4, False),
        ("ProviderAuthError: OpenAI API key is missing.", 4, False),
        ("Missing environment variable: `OWN_KEY`.", 4, False),
        ("exceeded retry limit, last status: 429 Too Many Requests", 5, True),
        ('429: {"message": "Slow down"}', 5, True),
        ("Rate limit reached. Add a payment method to raise your usage limit.", 5, True),
        ("Credit balance is too low", 5, False),
        ("You've hit your weekly limit · resets Monday", 5, False),
        ("API Error: 529 Overloaded", 1, True),
        ("stream disconnected before completion", 1, True),
        ("Quota exceeded for quota metric 'Requests per minute'", 5, True),
        ("You exceeded your current quota. Please retry in 12.5s.", 5, True),
        ("429 Rate limit reached on tokens per day (TPD). Please try again in 7m12s.", 5, False),
        ("429 Rate limit reached on tokens per min. Limit 30000, Requested 41000.", 1, False),
        ("status 403: this key may not use that model", 4, False),
        ("status 403: your input was flagged", 1, False),
        ("status 408", 1, True),
        ("status 500: the request exceeds the available context size", 1, False),
        ("author not found", 1, False),
        ("cannot parse auth/login.py at line 401, column 429", 1, False),
        ("the request of 4290 tokens is too large", 1, False),
    ],
)
def test_an_error_text_gives_its_exit_status(said, status, retried):
    error = failure("agent", said)
    assert (error.status, error.passing) == (status, retried)
