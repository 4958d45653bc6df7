"""Running the tools that a model calls, within a budget."""

import itertools
import json
from collections.abc import Sequence
from functools import partial

from pydantic import ValidationError

from clawsweep.providers.base import Answer, Tool
from clawsweep.providers.prompts import prompt_text
from clawsweep.secrets import mask
from clawsweep.state.base import describe

MOST_TOOL_CALLS = 60


def guarded(tools: Sequence[Tool]) -> list[Tool]:
    """Returns the tools with masked output and one shared budget, past which they tell the model to answer."""
    calls = itertools.count(1)

    def run(tool: Tool, arguments: Answer) -> str:
        return mask(tool.run(arguments)) if next(calls) <= MOST_TOOL_CALLS else prompt_text("enough")

    return [tool._replace(run=partial(run, tool)) for tool in tools]


def run_tool(tools: Sequence[Tool], name: str, arguments: str) -> str:
    """Returns the output of the named tool for these JSON arguments, or tells the model what is wrong with its call."""
    tool = next((tool for tool in tools if tool.name == name), None)
    if tool is None:
        return f"There is no such tool. The tools are: {', '.join(tool.name for tool in tools)}."
    # Where nothing enforces the schema, models leave out an optional argument instead of sending null.
    absent = dict.fromkeys(field.alias or key for key, field in tool.arguments.model_fields.items())
    try:
        given = tool.arguments.model_validate(absent | json.loads(arguments or "{}"))
    except ValidationError as error:
        return f"The arguments are wrong: {describe(error)}"
    except (ValueError, TypeError, RecursionError):
        return "The arguments must be one JSON object."
    return tool.run(given)
