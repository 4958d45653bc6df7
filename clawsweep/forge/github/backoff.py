"""Which failures are worth another attempt, and how long to wait for it."""

import re
import time

import httpx2

MAX_ATTEMPTS = 12
_LONGEST_NAMED_WAIT = 3660  # a primary limit lasts an hour at most
_THROTTLED = re.compile(r"rate limit|abuse detection|submitted too quickly", re.IGNORECASE)


def is_throttled(response: httpx2.Response) -> bool:
    if response.status_code == 403 and (
        "retry-after" in response.headers or response.headers.get("x-ratelimit-remaining") == "0"
    ):
        return True
    return response.status_code == 429 or (
        response.status_code in (403, 422) and bool(_THROTTLED.search(response.text))
    )


def wait_after(attempt: int, response: httpx2.Response | None) -> float:
    """Returns the seconds to wait for the next try. Attempts count from 1; a network error has no response."""
    if response is not None:
        headers = response.headers
        if (named := headers.get("retry-after", "")).isdecimal():
            return min(int(named), _LONGEST_NAMED_WAIT)
        if is_throttled(response):
            reset = headers.get("x-ratelimit-reset", "")
            if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
                return min(max(int(reset) - time.time(), 0) + 1, _LONGEST_NAMED_WAIT)
            return min(60 << (attempt - 1), 600)  # GitHub asks for at least a minute
    return min(2 << (attempt - 1), 60)
