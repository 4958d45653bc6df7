"""An HTTP client for the OpenAI SDK, which would otherwise hold a body of any size in memory."""

from collections.abc import Iterator

import httpx2
import openai

from clawsweep.processes import MAX_OUTPUT_BYTES
from clawsweep.providers.failures import too_much_output


class _BoundedBody(httpx2.SyncByteStream):
    def __init__(self, body: httpx2.SyncByteStream) -> None:
        self._body = body

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        for chunk in self._body:
            if (size := size + len(chunk)) > MAX_OUTPUT_BYTES:
                raise too_much_output("openai", MAX_OUTPUT_BYTES)
            yield chunk

    def close(self) -> None:
        self._body.close()


def _bound(response: httpx2.Response) -> None:
    assert isinstance(response.stream, httpx2.SyncByteStream)
    response.stream = _BoundedBody(response.stream)


def bounded_client() -> httpx2.Client:
    """It asks for no compression, so that the bytes which it counts are those which it keeps."""
    return openai.DefaultHttpxClient(headers={"Accept-Encoding": "identity"}, event_hooks={"response": [_bound]})
