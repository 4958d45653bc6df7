"""The host's own model as a provider: a call is repeated, with the answers so far, until no prompt waits."""

from collections.abc import Sequence
from typing import Any

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.providers.base import Adapter, Reply, Request
from clawsweep.providers.prompts import with_schema
from clawsweep.providers.settings import ProviderChoice
from clawsweep.state.runs import Usage
from clawsweep.text import digest, json_text

# Hosts cut a tool's result at about 10,000 tokens, so a first prompt must stay below that.
_CONTEXT_TOKENS = 23_000


class Host:
    """The prompts and answers of one review or revalidation."""

    def __init__(self) -> None:
        self.waiting: dict[str, str] = {}  # by id, the text that the host has still to read and answer
        self.looked_up: list[str] = []  # since the last answer
        self._prompts: dict[str, str] = {}
        self._answers: dict[str, tuple[str, Sequence[str]]] = {}

    @property
    def provider(self) -> ProviderChoice:
        adapter = Adapter(self._complete, takes_tools=True)
        return ProviderChoice(name="host", adapter=adapter, jobs=1, context_tokens=_CONTEXT_TOKENS)

    def take(self, packet: str, answer: dict[str, Any]) -> None:
        """Keep the answer to a waiting prompt, for the next repeat of the call."""
        if packet not in self.waiting:
            raise ClawsweepError(f"no packet {packet} waits for an answer", Exit.USAGE, "Call `review` again.")
        self._answers[packet], self.looked_up = (json_text(answer), self.looked_up), []

    def _complete(self, request: Request) -> Reply:
        text = with_schema(request)
        packet = digest(text)[:8]
        if packet in self._answers:
            answer, looked_up = self._answers[packet]
            # The review must learn what the host looked up, so that its cached result lapses when that changes.
            for tool in request.tools:
                for each in looked_up:
                    tool.run(tool.arguments.model_validate({"requests": [each]}))
            return Reply(answer, Usage())
        read = (prompt for name, prompt in self._prompts.items() if name in self._answers and text.startswith(prompt))
        self._prompts[packet], self.waiting[packet] = text, text.removeprefix(max(read, key=len, default="")).strip()
        raise ClawsweepError("waiting for the host's answer", Exit.WAITING, code="handoff-pending")
