"""The OpenAI API, and every server that speaks its Chat Completions: Ollama, llama.cpp, vLLM and others."""

import contextlib
import os
from concurrent.futures import Future
from functools import cache
from threading import Thread
from typing import TYPE_CHECKING, Any

from clawsweep.providers.agents import dig, first_event, reported_cost, total
from clawsweep.providers.base import Adapter, Reply, Request
from clawsweep.providers.environment import settings_among
from clawsweep.providers.failures import CallFailed, failure, timed_out, unavailable, unfinished
from clawsweep.providers.prompts import with_schema
from clawsweep.providers.tokens import unless_truncated
from clawsweep.state.runs import Usage

if TYPE_CHECKING:
    import openai
    from openai.resources.chat import CompletionsWithRawResponse

DEFAULT_MODEL = "gpt-6.2-sol"


def complete(request: Request) -> Reply:
    answer = first_event(_within_deadline(request))
    choice = choices[0] if isinstance(choices := answer.get("choices"), list) and choices else None
    if choice is None:
        said = dig(answer, "error", "message") or answer.get("error") or "the reply is no chat completion"
        raise failure("openai", str(said), dig(answer, "error", "code"))
    usage = Usage(
        input_tokens=total([answer], "usage.prompt_tokens"),
        cached_input_tokens=total([answer], "usage.prompt_tokens_details.cached_tokens"),
        output_tokens=total([answer], "usage.completion_tokens"),
        cost_usd=reported_cost([dig(answer, "usage", "cost")]),
    )
    reply = unless_truncated(request, Reply(str(dig(choice, "message", "content") or ""), usage))
    refusal, reason = dig(choice, "message", "refusal"), dig(choice, "finish_reason")
    if refusal or reason in ("length", "content_filter"):
        raise unfinished("openai", refusal or reason, usage)
    return reply


def _parameters(request: Request) -> dict[str, Any]:
    own_server = _client().base_url.host != "api.openai.com"
    schema = {"name": request.task, "strict": True, "schema": request.schema}
    parameters = {
        "model": request.settings.model or DEFAULT_MODEL,
        # Other servers may ignore the schema, or enforce it without showing it to the model.
        "messages": [{"role": "user", "content": with_schema(request) if own_server else request.prompt}],
        "response_format": {"type": "json_schema", "json_schema": schema},
        "reasoning_effort": request.settings.reasoning_effort,
        "prompt_cache_key": None if own_server else f"clawsweep-{request.task}",
    }
    return {name: value for name, value in parameters.items() if value is not None}


@cache
def _client() -> "openai.OpenAI":
    base_url, key = (os.environ.get(name, "").strip() for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY"))
    if not (base_url or key):
        raise unavailable("openai has no key and no server")
    if base_url and not _is_address(base_url):
        raise unavailable("OPENAI_BASE_URL is no address like http://localhost:11434/v1")
    if not (key.isascii() and key.isprintable()):
        raise unavailable("OPENAI_API_KEY holds characters that no key has")
    import openai

    from clawsweep.providers.bounded_http import bounded_client

    # The SDK demands a key even for a server that takes none. The runner does the retrying.
    return openai.OpenAI(
        base_url=base_url or "https://api.openai.com/v1",
        api_key=key or "none",
        max_retries=0,
        http_client=bounded_client(),
    )


def _is_address(text: str) -> bool:
    import httpx2

    try:
        url = httpx2.URL(text)
        return url.scheme in ("http", "https") and bool(url.host.encode("idna")) and (url.port or 0) in range(2**16)
    except (httpx2.InvalidURL, UnicodeError):
        return False


def _completions() -> "CompletionsWithRawResponse":
    return _client().chat.completions.with_raw_response


def _within_deadline(request: Request) -> str:
    """The SDK's timeout is for each read, so a server that keeps sending blanks would outlast it."""
    body: Future[str] = Future()

    def post() -> None:
        try:
            body.set_result(_post(request))
        except BaseException as error:
            body.set_exception(error)

    Thread(target=post, daemon=True).start()
    try:
        return body.result(request.timeout)
    except TimeoutError:
        raise timed_out(request) from None


def _post(request: Request) -> str:
    import openai

    try:
        return _completions().create(**_parameters(request), timeout=request.timeout).text
    except openai.APITimeoutError as error:
        raise TimeoutError from error
    except openai.APIConnectionError as error:
        hint = "Start the server, or check OPENAI_BASE_URL and the network."
        lost = unavailable(f"openai cannot reach {_client().base_url.host}: {error.__cause__ or error}", hint)
        lost.passing = "refused" not in lost.message
        raise lost from error
    except openai.APIStatusError as error:
        raise _refusal(error) from error


def _refusal(error: "openai.APIStatusError") -> CallFailed:
    message = dig(error.body, "message")
    said = f"{message} {error.code or ''}" if message and isinstance(message, str) else error.response.text
    refusal = failure("openai", f"{error.status_code} {said}", error.status_code)
    if error.status_code == 404:
        refusal.hint = "Check --model, and that OPENAI_BASE_URL ends as the server expects, usually in /v1."
    with contextlib.suppress(KeyError, ValueError):
        refusal.retry_after = float(error.response.headers["retry-after"])
    return refusal


_SETUP = "Set OPENAI_API_KEY, or OPENAI_BASE_URL and --model for another server."
ADAPTER = Adapter(
    complete,
    setup=_SETUP,
    prepare=lambda _: _completions(),
    identity=lambda _: [DEFAULT_MODEL, settings_among(["OPENAI_BASE_URL"])],
)
