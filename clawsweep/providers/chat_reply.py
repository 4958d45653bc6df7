"""Putting a Chat Completions reply together from its chunks, in the many forms that servers send."""

import json
import re
from collections.abc import Iterator
from typing import Any

from clawsweep.providers.events import dig, events, items, reported_cost, table, text_of, total
from clawsweep.providers.failures import CallFailed, failure
from clawsweep.state.runs import Usage

# The keys in which servers explain an error. Others, such as `input` and `flagged_input`, quote the reviewed code.
_EXPLAINING = "error message detail details msg loc param metadata raw reasons violations quotaId code type"
_DEEPEST_EXPLANATION = 8


class ChatReply:
    """One reply of the model. `add` takes each chunk of a stream, or a whole completion."""

    def __init__(self) -> None:
        self.finish_reason = ""
        self.has_choice = self.is_from_ollama = False
        self.usage = Usage()
        self.tool_calls: list[dict[str, Any]] = []
        self._texts: dict[str, list[str]] = {"content": [], "refusal": [], "reasoning_content": []}
        self._reasoning_details: list[Any] = []
        self._calls_by_index: dict[int, dict[str, Any]] = {}

    def text(self, field: str = "content") -> str:
        return "".join(self._texts[field])

    def add(self, chunk: object) -> None:
        choice = next(iter(items(dig(chunk, "choices"))), None)
        if error := dig(chunk, "error") or dig(choice, "error") or dig(chunk, "x_groq", "error"):
            raise server_failure(error)
        if dig(chunk, "object") == "error":
            raise server_failure(chunk)
        if counts := dig(chunk, "usage") or dig(chunk, "x_groq", "usage"):
            self.usage = _usage(counts)
        self.is_from_ollama |= dig(chunk, "system_fingerprint") == "fp_ollama"
        self.has_choice |= isinstance(choice, dict)
        self.finish_reason = str(dig(choice, "finish_reason") or self.finish_reason).lower()
        delta = table(dig(choice, "delta") if "delta" in table(choice) else dig(choice, "message"))
        for field, pieces in self._texts.items():
            pieces.append(value if isinstance(value := delta.get(field), str) else text_of(value))
        self._reasoning_details += items(delta.get("reasoning_details"))
        for part in items(delta.get("tool_calls")):
            self._add_to_call(table(part))

    def message(self) -> dict[str, Any]:
        """Returns the reply as the next request must repeat it. DeepSeek and OpenRouter want their reasoning back."""
        reasoning = {"reasoning_content": self.text("reasoning_content"), "reasoning_details": self._reasoning_details}
        message = {"role": "assistant", "content": self.text() or None, "tool_calls": self.tool_calls}
        return message | {field: value for field, value in reasoning.items() if value}

    def _add_to_call(self, part: dict[str, Any]) -> None:
        """Adds a piece of a tool call. Gemini and Ollama give several whole calls one index, or none."""
        index = part["index"] if isinstance(part.get("index"), int) else 0
        name, arguments = str(dig(part, "function", "name") or ""), dig(part, "function", "arguments") or ""
        arguments = arguments if isinstance(arguments, str) else json.dumps(arguments)
        call = self._calls_by_index.get(index)
        if call is None or (name and (part.get("id") or arguments[:1] == "{") and _is_whole(call)):
            call = {"id": f"call_{len(self.tool_calls)}", "type": "function", "function": {"name": "", "arguments": ""}}
            self._calls_by_index[index] = call
            self.tool_calls.append(call)
        call["id"] = part.get("id") or call["id"]
        call["function"] = {
            "name": name or call["function"]["name"],
            "arguments": call["function"]["arguments"] + arguments,
        }
        if "extra_content" in part:  # Gemini refuses the next request without it
            call["extra_content"] = part["extra_content"]


def _is_whole(call: dict[str, Any]) -> bool:
    return bool(events(call["function"]["arguments"]))


def _usage(counts: object) -> Usage:
    return Usage(
        input_tokens=total([counts], "prompt_tokens"),
        cached_input_tokens=total([counts], "prompt_tokens_details.cached_tokens")
        or total([counts], "prompt_cache_hit_tokens"),
        output_tokens=total([counts], "completion_tokens"),
        cost_usd=reported_cost([dig(counts, "cost")]),
    )


def server_failure(error: object, status: int = 0, retry_after: float | None = None) -> CallFailed:
    """Returns the failure that a server's error value describes."""
    code = str(dig(error, "code") or dig(error, "status_code"))
    status = status or (int(code) if re.fullmatch("[45][0-9][0-9]", code) else 0)
    said = " ".join(dict.fromkeys([str(status or ""), *_explanations(error)]))
    return failure("openai", said, status, retry_after)


def _explanations(value: object, depth: int = 0) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif depth < _DEEPEST_EXPLANATION:
        if delay := dig(value, "retryDelay"):
            yield f"retry in {delay}"
        for part in items(value) or [dig(value, key) for key in _EXPLAINING.split() if dig(value, key)]:
            yield from _explanations(part, depth + 1)
