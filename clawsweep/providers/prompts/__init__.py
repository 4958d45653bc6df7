"""Reading the prompt files of any package. This folder has the few words that providers add."""

from functools import cache
from pathlib import Path

from clawsweep.providers.base import Request
from clawsweep.providers.schema import schema_text


def prompt_file(name: str, package: str = "providers") -> Path:
    return Path(__file__).parents[2] / package / "prompts" / f"{name}.md"


@cache
def prompt_text(name: str, package: str = "providers") -> str:
    return prompt_file(name, package).read_text(encoding="utf-8").strip()


def with_schema(request: Request) -> str:
    """Returns the prompt with its schema written in. The schema goes first, so that rounds share their prefix."""
    return f"{prompt_text('schema')}\n{schema_text(request.schema)}\n\n{request.prompt}"
