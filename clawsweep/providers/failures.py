"""The errors of model calls, sorted by what the user must do about each."""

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
    r"|\b(?:invalid|incorrect|missing|no|pass a valid)[ _](?:x-)?api[ _-]?key"
    r"|\bapi[ _]key (?:is )?(?:missing|invalid|not|expired)"
    r"|\b(?:access|refresh|oauth) token (?:has |was |is )?(?:expired|revoked|could not be refreshed)"
)
_QUOTA = (
    r"insufficient[ _](?:quota|credits|balance)|\bquota exceeded|exceeded your (?:current )?quota"
    r"|\bcredit balance is too low|\bout of credits|\bhit your \w* ?limit|\busage[ _]limit(?: has been)?[ _]reached"
    r"|\bkey limit exceeded|\bbudget (?:has been )?exceeded|\bspend(?:ing)? limit"
)
_PER_MINUTE = r"per[ _-]?(?:min|sec)|\b[RT]P[MS]\b|/min\b"
_PER_DAY = r"per[ _-]?(?:day|month)|\b(?:daily|monthly)\b|\blimit: 0\b"
_RATE = r"\brate[ _-]?limit|\btoo many requests|\bthrottl"
_WAIT = r"(?:try again|retry) (?:in|after) ((?:[\d.]+ ?(?:ms|(?:milli)?seconds?|minutes?|hours?|[smh]) ?)+)(?![a-z])"
_BUSY = (
    r"\boverloaded|\bhigh demand|\bstream disconnected|\b(?:internal )?server[ _]error|\bconnection error|ECONNRESET"
    r"|\btool_use_failed|\bjson_validate_failed"  # Groq's, when the model wrote a bad call or answer
)
_TOO_LONG = (
    r"context[ _](?:length|size|window|limit)|(?:prompt|input|request|string)(?: is| entity)?[ _]too[ _](?:long|large)"
    r"|exceeds the maximum (?:length|number of tokens)|maximum (?:model|prompt) length"
    r"|reduce the length of the messages"
)
_FLAGGED = (
    r"\bflagged\b|\bmoderation\b|content[ _](?:filter|policy|management policy|exists risk)|\bguardrail"
    r"|\bprohibited[ _]content|data_inspection_failed|\bfirewall\b|\bWAF\b|\byou have been blocked"
)
_CONTEXT_HINT = "Give the model a larger context, or pass its real size as --context-tokens."


class CallFailed(ClawsweepError):
    """A model call that failed. It may have cost tokens, and a `passing` one may succeed if it is made again."""

    usage: Usage | None = None
    passing = False
    retry_after: float | None = None
    http_status = 0
    said = ""  # the provider's own words, whole


class Waiting(ClawsweepError):
    """Says that `handoff` has written a prompt and has no answer to it yet. Nothing failed."""

    def __init__(self, prompt_path: Path, schema_path: Path, answer_path: Path, more_path: Path | None = None) -> None:
        message = f"put the answer to {prompt_path} in {answer_path}"
        hint = "Answer each prompt with JSON that fits the .schema.json beside it, then run the same command again."
        super().__init__(message, Exit.WAITING, hint, "handoff-pending")
        self.prompt_path = prompt_path
        self.schema_path = schema_path
        self.answer_path = answer_path
        self.more_path = more_path  # holds only what this round adds to the previous one
        self.prompts = [self.as_json()]  # this one, and those that `include` adds

    def as_json(self) -> dict[str, str | None]:
        paths = {"prompt": self.prompt_path, "schema": self.schema_path, "answer": self.answer_path}
        return {key: str(path) if path else None for key, path in (paths | {"newPart": self.more_path}).items()}

    def include(self, other: "Waiting") -> None:
        """Makes this stand for another prompt too, so that all can be answered before the next run."""
        self.message += f"\n{other.message}"
        self.prompts += other.prompts


def failure(provider: str, said: str, status: object = None, retry_after: float | None = None) -> CallFailed:
    """Returns the error for what a provider `said`. That is never its whole output, which may quote reviewed code."""
    said = _ends_of(said)
    status = status if isinstance(status, int) and status else next(map(int, _STATUS.findall(said)), 0)
    retry_after = _stated_wait(said) if retry_after is None else retry_after
    error = _classify(provider, said, status, retry_after)
    error.said, error.http_status, error.retry_after = said, status, retry_after
    return error


def _classify(provider: str, said: str, status: int, wait: float | None) -> CallFailed:
    def says(pattern: str) -> bool:
        return bool(re.search(pattern, said, re.IGNORECASE))

    detail = _shorten(said) or "it gave no reason"
    limited = status == 429 or says(_RATE) or says(_QUOTA)
    if status == 413 or (status != 401 and says(_TOO_LONG)) or _exceeds_allowance(said):
        return too_long(f"{provider} refused the prompt as too large: {detail}")
    # Google, Azure and others call a limit for the minute a quota too.
    lifts_soon = says(_PER_MINUTE) or (wait is not None and wait <= 60 and not says("insufficient"))
    if status == 402 or (limited and says(_PER_DAY) and not says(_PER_MINUTE)) or (says(_QUOTA) and not lifts_soon):
        hint = "Run it again when the quota allows: finished work is kept."
        return CallFailed(f"{provider} has no quota left: {detail}", Exit.QUOTA, hint)
    if status not in (401, 429) and status < 500 and says(_FLAGGED):
        hint = "Choose a model or server without that filter, or exclude the file that sets it off."
        return CallFailed(f"{provider} refused the prompt's content: {detail}", Exit.FAILURE, hint, "prompt-flagged")
    if status == 401 or (status != 429 and says(_LOGIN)):
        return unavailable(f"{provider} is not logged in, or its key was refused: {detail}")
    if limited:
        hint = "Run it again later, or lower --jobs or --rate-limit-per-minute: finished work is kept."
        return passing(CallFailed(f"{provider} is rate limited: {detail}", Exit.QUOTA, hint, "rate-limit"))
    if status == 403:
        return unavailable(f"{provider} denies access: {detail}", "Check that the key may use this model from here.")
    hint = f"`clawsweep doctor --provider {provider}` checks it."
    error = CallFailed(f"{provider} failed: {detail}", Exit.FAILURE, hint, "provider-failure")
    error.passing = status in (408, 409, 498) or status >= 500 or says(_BUSY)
    return error


def _exceeds_allowance(said: str) -> bool:
    """Tells whether one request asked for more tokens than a whole minute allows."""
    found = re.search(r"\bLimit:? (\d{1,12}),(?: Used:? \d+,)? Requested:? ~?(\d{1,12})", said)
    return bool(found and 0 < int(found[1]) < int(found[2]))


def _stated_wait(said: str) -> float | None:
    """Returns the seconds in a phrase such as "try again in 1m2.5s"."""
    if not (found := re.search(_WAIT, said, re.IGNORECASE)):
        return None
    seconds = {"ms": 0.001, "mil": 0.001, "s": 1, "m": 60, "h": 3600}
    parts = re.findall(r"(\d+(?:\.\d+)?) ?(ms|mil|s|m|h)", found[1].lower())
    return sum(float(amount) * seconds[unit] for amount, unit in parts)


def passing(error: CallFailed) -> CallFailed:
    """Marks the error as one that the runner retries, and returns it."""
    error.passing = True
    return error


def too_long(message: str) -> CallFailed:
    """Returns the error for a prompt that can only succeed if it is split."""
    return CallFailed(message, Exit.FAILURE, _CONTEXT_HINT, "prompt-too-long")


def unavailable(message: str, hint: str = "") -> CallFailed:
    return CallFailed(message, Exit.PROVIDER_UNAVAILABLE, hint)


def timed_out(request: Request) -> CallFailed:
    message, hint = f"{request.settings.name} gave no answer within {request.timeout:g} s", ""
    if request.timeout_variable:
        message += f", the limit that {request.timeout_variable} sets"
        hint = "Raise that, or CLAWPATCH_PROVIDER_TIMEOUT_MS."
    return CallFailed(message, Exit.FAILURE, hint, "provider-timeout")


def unfinished(provider: str, reason: object, usage: Usage) -> CallFailed:
    """Returns the error for an answer that was cut off or refused. Asking again would end the same way."""
    message = f"{provider} stopped before its answer was complete: {_shorten(_ends_of(str(reason)))}"
    ran_out = re.search("length|max_tokens", str(reason))
    error = CallFailed(message, Exit.MALFORMED_ANSWER, _CONTEXT_HINT if ran_out else "Choose another --model.")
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
