"""The adapter for the OpenAI API, and for every server that speaks its Chat Completions."""

import json
import logging
import re
import time
from typing import TYPE_CHECKING, Any

from clawsweep.providers.base import Adapter, Reply, Request, Settings
from clawsweep.providers.chat_reply import ChatReply
from clawsweep.providers.environment import settings_among
from clawsweep.providers.events import dig, items, total
from clawsweep.providers.failures import CallFailed, failure, passing, unfinished
from clawsweep.providers.prompts import with_schema
from clawsweep.providers.schema import strict_schema
from clawsweep.providers.tokens import unless_truncated
from clawsweep.providers.tools import MOST_TOOL_CALLS, run_tool
from clawsweep.state.cache import Cache

if TYPE_CHECKING:
    from clawsweep.providers.endpoint import Endpoint

DEFAULT_MODEL = "gpt-6.2-sol"
# What a request can do without, in the order in which to give it up, and the words by which servers refuse each.
_OPTIONAL = {
    "tools": r"\btools?\b|\btool_|\bfunctions?\b|function_|thought_signature|reasoning_content",
    "json_schema": r"response.?format|schema|\bjson.?mode|structured.?output|\bgrammar|\bguided|mime.?type",
    "reasoning_effort": r"reasoning|\beffort|\bthink",
    "stream_options": r"stream.?options|include.?usage",
    "json_object": r"response.?format|json.?object|\bjson.?mode|structured.?output|mime.?type",
    "stream": r"\bstream(ing)?\b",
}
_UNNAMED = r"(unknown|unsupported|unrecognized|invalid|requested) (request )?(parameter|argument|field)|extra inputs"
_REFUSING = (0, 400, 404, 415, 422, 500, 501)  # 0 is an error inside a stream; llama.cpp refuses with 500
_REMEMBERED_SECONDS = 7 * 24 * 3600  # servers get updated
_FINISHED = ("", "stop", "tool_calls", "function_call", "eos", "eos_token", "end_turn", "stop_sequence", "complete")
log = logging.getLogger(__name__)


def complete(request: Request) -> Reply:
    """Makes one turn of the conversation. If the model calls tools, the reply holds the next turn's request."""
    endpoint = _endpoint(request.settings)
    said, refused = _first_accepted(endpoint, request)
    request = _without_refused_tools(request, refused)
    reply = Reply(said.text(), said.usage, abilities=_abilities(endpoint, request, refused))
    reply = unless_truncated(request, reply, is_ollama=said.is_from_ollama)
    if said.finish_reason in ("error", "insufficient_system_resource"):
        raise passing(failure("openai", f"the server broke off the answer: {said.finish_reason}"))
    if said.text("refusal") or said.finish_reason not in _FINISHED:
        raise unfinished("openai", said.text("refusal") or said.finish_reason, said.usage)
    if not (said.tool_calls and request.tools):
        return reply
    if _calls_made(request) > MOST_TOOL_CALLS:
        raise unfinished("openai", "the model kept calling tools after it was told to answer", said.usage)
    results = [
        {"role": "tool", "tool_call_id": call["id"], "content": run_tool(request.tools, **call["function"])}
        for call in said.tool_calls
    ]
    return reply._replace(next_turn=request._replace(history=(*request.history, said.message(), *results)))


def _calls_made(request: Request) -> int:
    return sum(message["role"] == "tool" for message in request.history)


def _without_refused_tools(request: Request, refused: list[str]) -> Request:
    return request._replace(tools=(), history=()) if "tools" in refused else request


def _first_accepted(endpoint: "Endpoint", request: Request) -> tuple[ChatReply, list[str]]:
    """Sends the request, with one parameter fewer after each refusal. Returns the reply and the refused parameters."""
    from clawsweep.providers.endpoint import send

    memory = Cache("endpoints")
    key = json.dumps([str(endpoint.url), request.settings.model, request.settings.reasoning_effort])
    known, afresh = memory.get(key), request.task == "doctor" and not request.history
    is_recent = time.time() - total([known], "at") < _REMEMBERED_SECONDS
    remembered = items(dig(known, "refused")) if is_recent and not afresh else []
    refused = [*remembered]
    while True:
        body = _body(endpoint, _without_refused_tools(request, refused), refused)
        try:
            said = send(endpoint, body, request)
        except CallFailed as error:
            if not (parameter := _blamed(error, body)):
                raise
            refused.append(parameter)
            continue
        # LM Studio applies a schema to the reasoning instead, and then leaves the answer empty.
        misplaced = not (said.text() or said.tool_calls) and said.text("reasoning_content").lstrip().startswith("{")
        if not (misplaced and "json_schema" not in refused):
            break
        refused.append("json_schema")
    # A refusal later in a conversation may be due to one call that the model wrote badly.
    if afresh or (refused != remembered and not request.history):
        memory.put(key, {"refused": refused, "at": int(time.time())})
    if "reasoning_effort" in refused and "reasoning_effort" not in remembered:
        log.warning("the server refuses --reasoning-effort %s, so none is sent", request.settings.reasoning_effort)
    return said, refused


def _body(endpoint: "Endpoint", request: Request, refused: list[str]) -> dict[str, Any]:
    # Other servers may ignore the schema, or enforce it without showing it to the model.
    prompt = request.prompt if endpoint.is_openai and "json_schema" not in refused else with_schema(request)
    formats = {
        "json_schema": {"json_schema": {"name": request.task, "strict": True, "schema": request.schema}},
        "json_object": {},
    }
    functions = [
        {"name": tool.name, "description": tool.description, "parameters": strict_schema(tool.arguments)}
        for tool in request.tools
    ]
    body = {
        "model": request.settings.model or DEFAULT_MODEL,
        "messages": [{"role": "user", "content": prompt}, *request.history],
        "response_format": next(({"type": kind, **formats[kind]} for kind in formats if kind not in refused), None),
        "tools": [{"type": "function", "function": function} for function in functions],
        "tool_choice": "none" if _calls_made(request) > MOST_TOOL_CALLS else None,
        "reasoning_effort": request.settings.reasoning_effort,
        "stream": True,
        "stream_options": None if "stream" in refused else {"include_usage": True},
        "prompt_cache_key": f"clawsweep-{request.task}" if endpoint.is_openai else None,
    }
    return {name: value for name, value in body.items() if value and name not in refused}


def _blamed(error: CallFailed, body: dict[str, Any]) -> str | None:
    """Returns the optional parameter of `body` that the server's error refuses, if it refuses one."""
    if error.code != "provider-failure" or error.http_status not in _REFUSING or not error.said:
        return None
    if error.passing and not re.search(r"support|requires", error.said):
        return None
    sent = [name for name in _OPTIONAL if name in body or name == dig(body, "response_format", "type")]
    said = error.said.replace(body["model"], "") if len(body["model"]) > 3 else error.said  # as in "qwen3-thinking"
    named = [name for name in sent if re.search(_OPTIONAL[name], said, re.IGNORECASE)]
    return next(iter(named or (sent if re.search(_UNNAMED, said, re.IGNORECASE) else [])), None)


def _endpoint(settings: Settings) -> "Endpoint":
    from clawsweep.providers.endpoint import find_endpoint  # it imports the SDK, which a cached review does not need

    return find_endpoint(settings.model or DEFAULT_MODEL)


def _abilities(endpoint: "Endpoint", request: Request, refused: list[str]) -> dict[str, str]:
    answers = {"json_schema": "held to the schema", "json_object": "held to JSON", "": "asked for in the prompt"}
    optional = {"streaming": "stream", "tools": "tools"}
    optional |= {"reasoning": "reasoning_effort"} if request.settings.reasoning_effort else {}
    return {
        "endpoint": endpoint.address,
        "answers": next(text for kind, text in answers.items() if kind not in refused),
        **{label: "refused" if name in refused else "accepted" for label, name in optional.items()},
    }


ADAPTER = Adapter(
    complete,
    setup="Set OPENAI_API_KEY, or OPENAI_BASE_URL and --model for another server.",
    timeout_ms=1_200_000,
    takes_tools=True,
    prepare=lambda request: _endpoint(request.settings),
    identity=lambda _: [DEFAULT_MODEL, settings_among(["OPENAI_BASE_URL", "AZURE_OPENAI_ENDPOINT"])],
)
