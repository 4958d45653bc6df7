"""A prompt and its further rounds, in which the model looks things up. A round only appends, so prompt caches hit."""

import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from clawsweep.providers.answers import A
from clawsweep.providers.base import Access, Tool
from clawsweep.review.answers import LookupRequests
from clawsweep.review.plan import Plan
from clawsweep.review.repeats import without_repeats
from clawsweep.secrets import mask
from clawsweep.state.cache import Cache
from clawsweep.text import digest

MOST_ROUNDS = 6  # of look-ups, for a provider without tools
MOST_REQUESTS = 20  # at once
_MOST_AT_ONCE = 26_000  # characters; with one more page, what an agent takes as a tool's result
_SPENT = "There is no room for more look-ups. Answer from what you have, with low confidence where you are unsure."


class Conversation:
    """`workdir` is the private copy that `--tools` gives an agent."""

    def __init__(self, plan: Plan, task: str, prompt: str, workdir: Path | None) -> None:
        self.looked_up: dict[str, str] = {}  # each request, with the digest of its answer
        self._plan, self._task, self._workdir = plan, task, workdir
        self._prompt, self._earlier_prompt = prompt, ""
        self._room = plan.prompter.room_for_lookups(prompt)
        self._rounds_left = MOST_ROUNDS if self._room > 0 else 0
        self._last_round: dict[str, Any] = {}  # the last answer, and what had been looked up before it
        self._saved_rounds = Cache("rounds")
        self._lock = threading.Lock()  # an agent may call the tool several times at once

    def ask(self, schema: type[A]) -> A:
        """The model's answer to the prompt as it now stands."""
        saved = self._saved_rounds.get(self._key)
        if saved and self._plan.cache.still_holds(saved["lookedUp"]):
            self.looked_up |= saved["lookedUp"]
            self._last_round = saved
            return schema.model_validate(saved["answer"])
        tool = Tool("look_up", "Look up code in the repository.", LookupRequests, self._run_tool)
        answer = self._plan.runner.ask(
            self._task,
            self._prompt,
            schema,
            access=Access.READ if self._workdir else Access.NONE,
            workdir=self._workdir,
            tools=[tool] if self._rounds_left else [],
            continues=self._earlier_prompt,
        )
        self._last_round = {"answer": answer.model_dump(mode="json", warnings=False), "lookedUp": dict(self.looked_up)}
        return answer

    def look_up(self, requests: Iterable[str]) -> str:
        """The answers to the requests that are new, for the next round. Empty if there is to be no such round."""
        new = [each for each in map(mask, requests) if each.strip() and each not in self.looked_up]
        if not (new and self._rounds_left):
            return ""
        text = self._answers(new)
        self._rounds_left = self._rounds_left - 1 if self._room > 0 else 0
        return text if self._rounds_left or text.endswith(_SPENT) else f"{text}\n\n{_SPENT}"

    def go_on(self, *parts: str, keep_answer: bool = True) -> None:
        """Append the next round. A kept answer is saved, so that a run that is killed does not pay for it again."""
        if keep_answer:
            self._saved_rounds.put(self._key, self._last_round | {"answer": _masked(self._last_round["answer"])})
        self._earlier_prompt, self._prompt = self._prompt, "\n\n".join([self._prompt, *filter(None, parts)]) + "\n"

    @property
    def _key(self) -> str:
        return digest(self._plan.runner.fingerprint, self._prompt)

    def _run_tool(self, arguments: LookupRequests) -> str:
        with self._lock:
            return self._answers(list(map(mask, arguments.requests))) or "Give at least one request."

    def _answers(self, requests: list[str]) -> str:
        lookups = self._plan.lookups
        parts: list[str] = []
        requests = list(dict.fromkeys(requests))
        answered = 0
        for request in requests[:MOST_REQUESTS]:
            if sum(map(len, parts)) > _MOST_AT_ONCE:
                break
            answered += 1
            text = without_repeats(lookups.answer(request), "\n".join([self._prompt, *parts]))
            self.looked_up[request] = lookups.digest(request)
            self._room -= len(text)
            parts += [text] if self._room > 0 else []
        if self._room <= 0:
            parts.append(_SPENT)
        elif len(requests) > answered:
            parts.append(f"Only the first {answered} requests are answered; ask again for the others.")
        return "\n\n".join(parts)


def _masked(value: Any) -> Any:
    """JSON data with secrets masked in every string."""
    if isinstance(value, dict):
        return {key: _masked(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_masked, value))
    return mask(value) if isinstance(value, str) else value
