"""Keeping a command's calls within its rate and budget, and counting what they cost."""

import threading
import time
from collections import deque

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.providers.settings import ProviderChoice
from clawsweep.providers.tokens import estimate_tokens
from clawsweep.state.runs import Usage
from clawsweep.text import plural

# The first call goes ahead by this much, so that a login that is refused at once costs only that call.
_HEAD_START_SECONDS = 0.1


class Limits:
    """The rate, the budget and the usage that all the calls of one runner share."""

    def __init__(self, choice: ProviderChoice) -> None:
        self.usage = Usage()
        self.stopped: ClawsweepError | None = None
        self._choice = choice
        self._changed = threading.Condition()
        self._starts: deque[float] = deque(maxlen=choice.rate_limit_per_minute or 0)
        self._head_start_ends = 0.0
        self._pause_ends = 0.0
        self._tokens = 0  # as reported; as estimated for calls that are under way or that report none

    def admit(self, prompt: str) -> None:
        """Waits for this call's turn and counts it, or raises what stopped the run."""
        tokens = estimate_tokens(prompt)
        with self._changed:
            while not (error := self._refusal(tokens)) and (wait := self._wait()) > 0:
                self._changed.wait(min(wait, 1))  # nothing announces an interruption
            if error:
                self.stop(error)
                raise error
            if not self.usage.calls:
                self._head_start_ends = time.monotonic() + _HEAD_START_SECONDS
            self._starts.append(time.monotonic())
            self._tokens += tokens
            self.usage.calls += 1
            self.usage.prompt_bytes += len(prompt.encode(errors="replace"))

    def settle(self, prompt: str, spent: Usage | None) -> None:
        """Records how an admitted call ended. `spent` is None if it was turned away."""
        with self._changed:
            if spent is None or spent.input_tokens:
                self._tokens -= estimate_tokens(prompt)
            if spent:
                self._add(spent)
            self._head_start_ends = 0
            self._changed.notify_all()

    def pause(self, seconds: float) -> None:
        """Holds back every call for a time, since a limit that one met applies to the whole account."""
        with self._changed:
            self._pause_ends = max(self._pause_ends, time.monotonic() + seconds)

    def stop(self, error: ClawsweepError) -> None:
        with self._changed:
            self.stopped = self.stopped or error
            self._changed.notify_all()

    def _add(self, spent: Usage) -> None:
        self._tokens += spent.input_tokens + spent.output_tokens
        self.usage.input_tokens += spent.input_tokens
        self.usage.cached_input_tokens += spent.cached_input_tokens
        self.usage.output_tokens += spent.output_tokens
        if spent.cost_usd is not None:
            self.usage.cost_usd = round((self.usage.cost_usd or 0) + spent.cost_usd, 8)

    def _wait(self) -> float:
        minute_is_full = self._starts and len(self._starts) == self._starts.maxlen
        minute_ends = self._starts[0] + 60 if minute_is_full else 0
        return max(self._head_start_ends, self._pause_ends, minute_ends) - time.monotonic()

    def _refusal(self, tokens: int) -> ClawsweepError | None:
        """Returns why a call of this size may not start, if it may not."""
        if self.stopped:
            return self.stopped
        most_calls, most_tokens = self._choice.max_calls, self._choice.max_tokens
        if most_calls and self.usage.calls >= most_calls:
            message = f"--max-calls is spent after {plural(most_calls, 'call')}"
        elif most_tokens and self._tokens + tokens > most_tokens:
            message = f"--max-tokens {most_tokens} leaves no room for a prompt of about {plural(tokens, 'token')}"
        else:
            return None
        return ClawsweepError(message, Exit.QUOTA, "Run it again to go on, or raise the limit.", "budget-spent")
