"""From what a provider says of a failure to an exit status."""

import re
from pathlib import Path

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.providers.base import Request
from clawsweep.secrets import mask
from clawsweep.state.runs import Usage
from clawsweep.text import squeeze

# A number counts as a status only where it is called one, or leads a line: not in "line 401".
_STATUS = re.compile(
    r"(?:^|\b(?:status(?:[ _]?code)?|http(?:/[\d.]+)?|error(?: code)?)\W{1,3})([45]\d\d)(?![\w.-])", re.I | re.M
)
_LOGIN = (
    r"\bunauthori[sz]ed\b|\bunauthenticated\b|\bauthentication[ _](?:required|failed|error)|\bfailed to authenticate"
    r"|\bnot (?:logged|signed) in\b|\bnot authenticated\b|\b(?:log ?in|sign in) (?:again|required|first)\b"
    r"|\b(?:please|run) \W?(?:[\w-]+ ){0,2}/?(?:log ?in|sign in)\b|\bmissing scopes\b|missing environment variable"
    r"|\b(?:invalid|incorrect|missing|no)[ _](?:x-)?api[ _-]?key|\bapi[ _]key (?:is )?(?:missing|invalid|not)"
    r"|\b(?:access|refresh|oauth) token (?:has |was |is )?(?:expired|revoked|could not be refreshed)"
)
_QUOTA = (
    r"insufficient[ _](?:quota|credits|balance)|\bquota exceeded|exceeded your (?:current )?quota"
    r"|\bcredit balance is too low|\bout of credits|\bhit your \w* ?limit|\busage[ _]limit(?: has been)?[ _]reached"
)
_RATE = r"\brate[ _-]?limit|\btoo many requests"
_BUSY = r"\boverloaded|\bhigh demand|\bstream disconnected|\binternal server error|\bconnection error|ECONNRESET"
_TOO_LONG = (
    r"context[ _](?:length|size|window)|(?:prompt|input|request)(?: is| entity)?[ _]too[ _](?:long|large)"
    r"|exceeds the maximum (?:length|number of tokens)"
)
CONTEXT_HINT = "Give the model a larger context, or pass its real size as --context-tokens."


class CallFailed(ClawsweepError):
    """A failure that may have cost tokens, and that may pass if the call is made again."""

    usage: Usage | None = None
    passing = False
    retry_after: float | None = None


class Waiting(ClawsweepError):
    """Says that `handoff` has written a prompt and has no answer to it yet. Nothing failed."""

    def __init__(self, prompt_path: Path, schema_path: Path, answer_path: Path, more_path: Path | None = None) -> None:
        message = f"waiting for an answer to {prompt_path} in {answer_path}"
        hint = "Answer each prompt with JSON that fits the .schema.json beside it, then run the same command again."
        super().__init__(message, Exit.WAITING, hint, "handoff-pending")
        self.prompt_path = prompt_path
        self.schema_path = schema_path
        self.answer_path = answer_path
        self.more_path = more_path  # holds only what this round adds to the previous one


def failure(provider: str, said: str, status: object = None) -> CallFailed:
    """`said` is the provider's own error, never its whole output, which may quote the code under review."""
    said = _ends_of(said)
    status = status if isinstance(status, int) and status else next(map(int, _STATUS.findall(said)), 0)
    detail = _shorten(said) or "it gave no reason"

    def says(pattern: str) -> bool:
        return bool(re.search(pattern, said, re.IGNORECASE))

    if status == 413 or says(_TOO_LONG):
        return too_long(f"{provider} refused the prompt as too large: {detail}")
    if status == 402 or says(_QUOTA):
        hint = "Run it again when the quota allows: finished work is kept."
        return CallFailed(f"{provider} has no quota left: {detail}", Exit.QUOTA, hint)
    if status in (401, 403) or (status != 429 and says(_LOGIN)):
        return unavailable(f"{provider} is not logged in, or its key was refused: {detail}")
    if status == 429 or says(_RATE):
        hint = "Run it again later, or lower --jobs or --rate-limit-per-minute: finished work is kept."
        error = CallFailed(f"{provider} is rate limited: {detail}", Exit.QUOTA, hint, "rate-limit")
    else:
        hint = f"`clawsweep doctor --provider {provider}` checks it."
        error = CallFailed(f"{provider} failed: {detail}", Exit.FAILURE, hint, "provider-failure")
    error.passing = error.status is Exit.QUOTA or status >= 500 or says(_BUSY)
    if wait := re.search(r"try again in (\d+(?:\.\d+)?) ?(ms|s)", said, re.IGNORECASE):
        error.retry_after = float(wait[1]) / (1000 if wait[2] == "ms" else 1)
    return error


def too_long(message: str) -> CallFailed:
    """Returns the error for a prompt that can only succeed if it is split."""
    return CallFailed(message, Exit.FAILURE, CONTEXT_HINT, "prompt-too-long")


def unavailable(message: str, hint: str = "") -> CallFailed:
    return CallFailed(message, Exit.PROVIDER_UNAVAILABLE, hint)


def timed_out(request: Request) -> CallFailed:
    message, hint = f"{request.settings.name} gave no answer within {request.timeout:g} s", ""
    if request.timeout_variable:
        message += f", the limit that {request.timeout_variable} sets"
        hint = "Raise that, or CLAWPATCH_PROVIDER_TIMEOUT_MS."
    return CallFailed(message, Exit.FAILURE, hint, "provider-timeout")


def unfinished(provider: str, reason: object, usage: Usage) -> CallFailed:
    """An answer that was cut off or refused. Asking again would end the same way."""
    message = f"{provider} stopped before its answer was complete: {_shorten(_ends_of(str(reason)))}"
    error = CallFailed(message, Exit.MALFORMED_ANSWER, f"If it ran out of room: {CONTEXT_HINT}")
    error.usage = usage
    return error


def too_much_output(provider: str, most_bytes: int) -> CallFailed:
    message = f"the output of {provider} is over the limit of {most_bytes // 1_000_000:,} MB"
    return CallFailed(message, Exit.MALFORMED_ANSWER, "Run it again, or choose another --model.")


def _ends_of(said: str) -> str:
    return said if len(said) <= 20_000 else f"{said[:10_000]}\n{said[-10_000:]}"


def _shorten(said: str) -> str:
    text = squeeze(mask(said))
    return text if len(text) <= 500 else f"{text[:200]} ... {text[-300:]}"
