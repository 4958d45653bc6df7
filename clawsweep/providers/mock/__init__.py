"""A provider for trying things out: `answer_<task>` answers from the prompt alone, by the `TODO_BUG` marker."""

import json
from importlib import import_module

from clawsweep.providers.base import Reply, Request
from clawsweep.state.runs import Usage

MARKER = "TODO_BUG"


def complete(request: Request) -> Reply:
    name = f"answer_{request.task}"
    modules = (import_module(f"{__name__}.{module}") for module in ("review", "fix", "bot"))
    answer = next(getattr(module, name) for module in modules if hasattr(module, name))(request)
    return Reply(json.dumps(answer), Usage())
