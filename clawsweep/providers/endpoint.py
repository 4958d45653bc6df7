"""The Chat Completions server that the user's variables name, and one request to it through the OpenAI SDK."""

import contextlib
import json
import os
import re
import time
from collections.abc import Iterator
from concurrent.futures import Future, wait
from email.utils import parsedate_to_datetime
from threading import Thread
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx2
import openai

from clawsweep.errors import Exit
from clawsweep.network import CONNECTION_ERRORS, http_client
from clawsweep.processes import MAX_OUTPUT_BYTES
from clawsweep.providers.base import Request
from clawsweep.providers.chat_reply import ChatReply, server_failure
from clawsweep.providers.events import first_event, is_too_deep
from clawsweep.providers.failures import CallFailed, failure, passing, timed_out, too_much_output, unavailable
from clawsweep.providers.settings import provider_timeout

MAX_STREAM_BYTES = 100_000_000  # each token comes in an envelope of about 300 bytes
_OPENAI = "https://api.openai.com/v1"
_AZURE_HOST = r".+\.(azure\.(com|us|cn)|azure-api\.net)"
_SILENCE_VARIABLE = "CLAWPATCH_OPENAI_SILENCE_MS"
_CONNECT_SECONDS = 30


class Endpoint(NamedTuple):
    url: httpx2.URL  # up to /chat/completions, with its query
    key: str
    is_azure: bool

    @property
    def is_openai(self) -> bool:
        return self.url.host == httpx2.URL(_OPENAI).host

    @property
    def address(self) -> str:
        """The URL without the parts that may hold a credential."""
        return str(self.url.copy_with(userinfo=b"", query=None))


def find_endpoint(model: str) -> Endpoint:
    """Returns the server and the key that the variables give, or raises what is wrong with them."""
    base, key, azure = map(_variable, ("OPENAI_BASE_URL", "OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT"))
    if not (base or key or azure):
        raise unavailable("openai has no key and no server")
    if key and azure and not base:
        hint = f"Set OPENAI_BASE_URL to the server that may see the code: {_OPENAI}, or the Azure address."
        raise unavailable("both OPENAI_API_KEY and AZURE_OPENAI_ENDPOINT are set", hint)
    url = _parsed(base or azure or _OPENAI, "OPENAI_BASE_URL" if base else "AZURE_OPENAI_ENDPOINT")
    path = url.path.rstrip("/").removesuffix("/chat/completions")
    is_azure = bool((azure and not base) or re.fullmatch(_AZURE_HOST, url.host) or "api-version" in url.params)
    if is_azure:
        key = _variable("AZURE_OPENAI_API_KEY") or _variable("AZURE_OPENAI_AD_TOKEN") or key
        version = url.params.get("api-version") or _variable("OPENAI_API_VERSION")
        if path in ("", "/openai"):
            path = f"/openai/deployments/{quote(model, safe='')}" if version else "/openai/v1"
        if version and "/deployments/" in path:
            url = url.copy_set_param("api-version", version)
    if not (key.isascii() and key.isprintable()):
        raise unavailable("the API key holds characters that no key has")
    return Endpoint(url.copy_with(path=path), key, is_azure)


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _parsed(address: str, variable: str) -> httpx2.URL:
    with contextlib.suppress(httpx2.InvalidURL, UnicodeError):
        url = httpx2.URL(address)
        if url.scheme in ("http", "https") and url.host.encode("idna") and (url.port or 0) in range(2**16):
            return url
    raise unavailable(f"{variable} is no address like http://localhost:11434/v1")


def send(endpoint: Endpoint, body: dict[str, Any], request: Request) -> ChatReply:
    """Returns the server's reply to one request, or raises CallFailed.

    The SDK's timeout is for each read, which suits silence. A thread lets the request's own deadline end a reply that
    keeps coming.
    """
    silence = provider_timeout(_SILENCE_VARIABLE, 300_000)
    reply: Future[ChatReply] = Future()

    def receive() -> None:
        try:
            reply.set_result(_post(client, body))
        except BaseException as error:
            reply.set_exception(error)

    with _client(endpoint, silence) as client:
        deadline = time.monotonic() + request.timeout
        Thread(target=receive, daemon=True).start()
        while not wait([reply], 0.1).done:
            if time.monotonic() > deadline:
                raise timed_out(request)
    try:
        return reply.result()
    except openai.APIStatusError as error:
        raise _refusal(error.response) from error
    except (openai.APIConnectionError, *CONNECTION_ERRORS) as error:
        raise _lost_connection(endpoint, error, silence) from error
    except openai.APIError as error:
        raise server_failure(error.body) from error
    except (ValueError, RecursionError) as error:
        raise passing(failure("openai", "the stream holds an event that is no JSON")) from error


def _client(endpoint: Endpoint, silence: float) -> openai.OpenAI:
    # Azure takes a key in a header of its own, and an Entra token, which is a JWT, as the bearer.
    azure_key = endpoint.is_azure and endpoint.key and not endpoint.key.startswith("eyJ")
    http = http_client(
        str(endpoint.url),
        follow_redirects=not azure_key,  # only the standard header is kept from another host
        headers={"Accept-Encoding": "identity"},  # so that the bytes which are counted are those which are kept
        event_hooks={"response": [_bound]},
    )
    return openai.OpenAI(
        base_url=endpoint.url.copy_with(query=None),
        default_query=dict(endpoint.url.params),
        api_key=endpoint.key or "none",  # the SDK demands one even for a server that takes none
        default_headers={"api-key": endpoint.key} if azure_key else None,
        timeout=httpx2.Timeout(silence, connect=min(silence, _CONNECT_SECONDS)),
        max_retries=0,  # the runner retries, and holds back the other calls meanwhile
        http_client=http,
    )


def _post(client: openai.OpenAI, body: dict[str, Any]) -> ChatReply:
    """Chunks are read as plain JSON, since few servers keep to the SDK's types. A server may ignore `stream`."""
    reply = ChatReply()
    content = json.dumps(body).encode()  # escapes a lone surrogate, on which the SDK's encoder fails
    chunks = client.post(
        "/chat/completions", content=content, cast_to=object, stream=True, stream_cls=openai.Stream[object]
    )
    with chunks:
        if not _is_stream(chunks.response) and not re.match(rb"\s*(data|event)?:", chunks.response.read()):
            reply.add(first_event(chunks.response.text))
            if not reply.has_choice:
                raise failure("openai", "the reply is no chat completion")
            return reply
        for chunk in chunks:
            reply.add(None if is_too_deep(chunk) else chunk)
    if not reply.finish_reason:
        raise passing(failure("openai", "the stream ended before the answer was finished"))
    return reply


def _is_stream(response: httpx2.Response) -> bool:
    return response.is_success and "event-stream" in response.headers.get("content-type", "")


def _refusal(response: httpx2.Response) -> CallFailed:
    error = server_failure(first_event(response.text) or response.text, response.status_code, _retry_after(response))
    if response.status_code == 404:
        error.hint = "Check --model, and that OPENAI_BASE_URL ends as the server expects, usually in /v1."
    if error.code in ("provider-failure", "rate-limit"):
        error.passing = {"true": True, "false": False}.get(response.headers.get("x-should-retry", ""), error.passing)
    return error


def _retry_after(response: httpx2.Response) -> float | None:
    for header, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value := response.headers.get(header, "")):
            return float(value) / per_second
    with contextlib.suppress(ValueError, OverflowError):
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    return None


def _lost_connection(endpoint: Endpoint, error: BaseException, silence: float) -> CallFailed:
    cause = (error.__cause__ or error) if isinstance(error, openai.APIError) else error
    if isinstance(cause, httpx2.ReadTimeout | httpx2.WriteTimeout):
        message = f"openai was silent for {silence:g} s, the limit that {_SILENCE_VARIABLE} sets"
        return passing(CallFailed(message, Exit.FAILURE, "Raise that for a slow model.", "provider-timeout"))
    if isinstance(cause, httpx2.ReadError | httpx2.WriteError | httpx2.RemoteProtocolError | httpx2.DecodingError):
        return passing(failure("openai", f"the connection broke: {cause}"))
    hint = "Start the server, or check OPENAI_BASE_URL, the proxy variables and the network."
    lost = unavailable(f"openai cannot reach {endpoint.url.host}: {cause}", hint)
    lost.passing = "refused" not in lost.message
    return lost


class _BoundedBody(httpx2.SyncByteStream):
    """A response's body that fails past a size, since the SDK would hold one of any size in memory."""

    def __init__(self, body: httpx2.SyncByteStream, most_bytes: int) -> None:
        self._body, self._most_bytes = body, most_bytes

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        for chunk in self._body:
            if (size := size + len(chunk)) > self._most_bytes:
                raise too_much_output("openai", self._most_bytes)
            yield chunk

    def close(self) -> None:
        self._body.close()


def _bound(response: httpx2.Response) -> None:
    assert isinstance(response.stream, httpx2.SyncByteStream)
    response.stream = _BoundedBody(response.stream, MAX_STREAM_BYTES if _is_stream(response) else MAX_OUTPUT_BYTES)
