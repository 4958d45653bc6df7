"""The types through which the runner and the providers talk: requests, replies, tools and adapters."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from clawsweep.state.enums import Effort
from clawsweep.state.runs import Usage


class Answer(BaseModel):
    """The base of every schema that a model fills. The model is asked for every field, even one with a default."""

    model_config = ConfigDict(
        alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True, extra="forbid", defer_build=True
    )


class Access(Enum):
    """What an agent's own file tools may do in a private copy of the repository."""

    NONE = "none"
    READ = "read"
    WRITE = "write"


class Tool(NamedTuple):
    """A function of ours that a model may call before it answers."""

    name: str
    description: str
    arguments: type[Answer]
    run: Callable[[Any], str]  # takes an instance of `arguments`; bad ones get a sentence back, never an exception


class Settings(NamedTuple):
    """The user's flags and config file, merged into what an adapter needs."""

    name: str = ""
    model: str | None = None
    reasoning_effort: Effort | None = None
    codex_config: Mapping[str, str | bool | int | float | None] = {}
    state_folder: Path = Path()


class Request(NamedTuple):
    """One call of a model, as an adapter gets it."""

    task: str  # a short name such as "review" or "fix"
    prompt: str
    schema: dict[str, Any]
    access: Access = Access.NONE
    workdir: Path | None = None  # a private copy, given with READ or WRITE access; never the user's checkout
    settings: Settings = Settings()
    timeout: float = 300
    timeout_variable: str = ""  # what sets the timeout, unless the command gave its own
    tools: Sequence[Tool] = ()
    continues: str = ""  # the previous round's prompt, with which `prompt` starts
    history: Sequence[Mapping[str, Any]] = ()  # the messages after the prompt, where the adapter runs the tools

    @property
    def text(self) -> str:
        """All the text that the model is sent, for counting it."""
        return self.prompt + "".join(str(message.get("content") or "") for message in self.history)


class Reply(NamedTuple):
    """What a model said, before it is validated."""

    text: str
    usage: Usage
    origin: str = ""  # the file that held the text, if the user can correct it
    next_turn: Request | None = None  # set when the model called tools instead of answering
    abilities: Mapping[str, str] = {}  # what the call showed that the server can do, for `doctor`


class Adapter(NamedTuple):
    """Describes one provider to the runner. Each provider's module has one, named `ADAPTER`."""

    complete: Callable[[Request], Reply]
    program: Callable[[], str | None] | None = None  # finds the agent's executable
    setup: str = ""  # how to install it and log in
    timeout_ms: int = 300_000
    has_tools: bool = False  # whether it can be given READ or WRITE access to a private copy
    takes_tools: bool = False  # whether it offers `Request.tools` to the model, and no other tool
    prepare: Callable[[Request], object] = lambda _: None  # raises if no call can be made; counts as none
    identity: Callable[[Settings], object] = lambda _: None  # what else changes its answers, as JSON data
