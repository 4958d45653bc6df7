"""The JSON schema of an answer, in the form that every provider takes."""

import json
from functools import cache
from typing import Any

from clawsweep.providers.base import Answer
from clawsweep.text import squeeze


@cache
def strict_schema(answer: type[Answer]) -> dict[str, Any]:
    """Returns the answer's schema without titles, docstrings and references, which some servers cannot follow."""
    schema = answer.model_json_schema()
    return _strict(schema, schema.get("$defs", {}))


def _strict(node: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    if "properties" in node:
        node = {key: value for key, value in node.items() if key != "description"}
    strict = {key: value for key, value in node.items() if key not in ("$defs", "$ref", "title", "default")}
    if "$ref" in node:
        return _strict(definitions[node["$ref"].rpartition("/")[2]], definitions) | strict
    if "description" in node:
        strict["description"] = squeeze(node["description"])
    if "items" in node:
        strict["items"] = _strict(node["items"], definitions)
    if "anyOf" in node:
        strict["anyOf"] = [_strict(option, definitions) for option in node["anyOf"]]
        if all(option.keys() == {"type"} for option in strict["anyOf"]):
            strict["type"] = [option["type"] for option in strict.pop("anyOf")]
    if "properties" in node:
        strict["properties"] = {name: _strict(part, definitions) for name, part in node["properties"].items()}
        strict |= {"required": list(node["properties"]), "additionalProperties": False}
    return strict


def schema_text(schema: dict[str, Any]) -> str:
    return json.dumps(schema, separators=(",", ":"))
