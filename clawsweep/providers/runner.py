"""The runner, which makes every model call: it masks the prompt, keeps the limits, retries and validates."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from clawsweep.errors import ClawsweepError, Exit
from clawsweep.providers import catalog
from clawsweep.providers.answers import A, BadAnswer, parse_answer
from clawsweep.providers.base import Access, Reply, Request, Settings, Tool
from clawsweep.providers.choosing import chosen_name
from clawsweep.providers.failures import CallFailed, too_long, unavailable
from clawsweep.providers.limits import Limits
from clawsweep.providers.parallel import Item, Result, in_parallel
from clawsweep.providers.prompts import prompt_text
from clawsweep.providers.schema import strict_schema
from clawsweep.providers.settings import ProviderChoice, count_from, provider_timeout
from clawsweep.providers.tokens import estimate_tokens, prompt_room
from clawsweep.providers.tools import guarded
from clawsweep.secrets import mask
from clawsweep.state.config import ProviderConfig
from clawsweep.text import digest

_LONGEST_PAUSE_SECONDS = 90
_TOOLS_MS = 1_200_000  # the default deadline of a call in which the model looks things up
# A repository's config may name the model, which must not become a flag, or a command behind a `.cmd` file.
_MODEL_NAME = r"[\w@/~][\w.:/\\@+=,#~ \[\]-]{0,300}"


class Runner:
    """Calls the chosen provider for one command. `state_folder` is where `handoff` keeps its files."""

    def __init__(self, choice: ProviderChoice, config: ProviderConfig, state_folder: Path) -> None:
        self.name = chosen_name(choice, config) or config.name
        self._adapter = choice.adapter or catalog.load(self.name)
        own = config if self.name == config.name else ProviderConfig()
        self.model = choice.model or own.model
        if self.model and not re.fullmatch(_MODEL_NAME, self.model):
            raise ClawsweepError(f"not a model name: {self.model!r}", Exit.USAGE, "Check --model and provider.model.")
        self.reasoning_effort = choice.reasoning_effort or config.reasoning_effort
        self.jobs = min(choice.jobs or min(max((os.cpu_count() or 1) // 2, 4), 10), 32)
        self.has_tools = self._adapter.has_tools  # whether READ and WRITE access mean anything to this provider
        self.takes_tools = self._adapter.takes_tools  # whether the `tools` of `ask` reach the model
        self._context_tokens = choice.context_tokens or own.context_tokens
        # The characters that a prompt may have, where the context is small.
        self.prompt_limit = prompt_room(self._context_tokens) if self._context_tokens else None
        self._settings = Settings(self.name, self.model, self.reasoning_effort, config.codex_config, state_folder)
        self._timeout_variable = f"CLAWPATCH_{self.name.upper()}_TIMEOUT_MS"
        self._timeout = provider_timeout(self._timeout_variable, self._adapter.timeout_ms)
        self._timeout_with_tools = provider_timeout(self._timeout_variable, max(self._adapter.timeout_ms, _TOOLS_MS))
        self._repairs = 0 if self.name == "handoff" else count_from("CLAWPATCH_REVIEW_RETRIES", 1)
        self._retries = count_from("CLAWPATCH_PROVIDER_RETRIES", 3)
        self._limits = Limits(choice)
        self.usage = self._limits.usage
        self.abilities: Mapping[str, str] = {}  # what the latest answer showed that the server can do

    @cached_property
    def fingerprint(self) -> str:
        """A digest of everything about the provider that could change an answer, for cache keys."""
        facts = [self.name, self.model, self.reasoning_effort, self._adapter.identity(self._settings)]
        return digest(mask(json.dumps(facts, sort_keys=True, default=str)))

    def ask(
        self,
        task: str,
        prompt: str,
        answer: type[A],
        *,
        access: Access = Access.NONE,
        workdir: Path | None = None,
        timeout: float | None = None,
        tools: Sequence[Tool] = (),
        continues: str = "",
    ) -> A:
        """Returns the model's validated answer, or raises a ClawsweepError. Safe to call from many threads.

        `tools` are offered if `takes_tools`, and may be run from another thread. `continues` is the previous round's
        prompt, which `prompt` extends. A prompt that is too large raises the code "prompt-too-long".
        """
        prompt = mask(prompt)
        if not (self.has_tools and workdir) or access is Access.NONE:
            access, workdir = Access.NONE, None
        self._check_fit(prompt)
        tools = guarded(tools) if self.takes_tools else ()
        default = self._timeout_with_tools if tools else self._timeout
        deadline = (timeout, "") if timeout else (default, self._timeout_variable)
        request = Request(task, prompt, strict_schema(answer), access, workdir, self._settings, *deadline)
        request = request._replace(tools=tools, continues=mask(continues))
        for _ in range(1 + self._repairs):
            reply = self._call(request)
            while reply.next_turn:
                reply = self._call(reply.next_turn)
            self.abilities = reply.abilities
            try:
                return parse_answer(reply.text, answer)
            except BadAnswer as error:
                problem = mask(str(error))
            # The whole prompt goes again: prose that is only reworded as JSON could turn a refusal into a pass.
            request = request._replace(prompt=f"{prompt}\n\n{prompt_text('repair').format(problem=problem)}\n")
        message = f"{reply.origin or f'the answer of {self.name}'} cannot be used: {problem}"
        hint = "Correct the file, then run it again." if reply.origin else "Run it again, or choose another --model."
        raise ClawsweepError(message, Exit.MALFORMED_ANSWER, hint)

    def each(
        self, items: Sequence[Item], work: Callable[[Item], Result]
    ) -> Iterator[tuple[Item, Result | ClawsweepError]]:
        """Runs `work`, which calls `ask`, on `jobs` items at once. Yields every item once, as it ends."""

        def unless_stopped(item: Item) -> Result:
            if self._limits.stopped:
                raise self._limits.stopped
            return work(item)

        return in_parallel(items, unless_stopped, self.jobs)

    def _check_fit(self, prompt: str) -> None:
        if self._context_tokens and (tokens := estimate_tokens(prompt)) > self._context_tokens:
            message = f"a prompt of about {tokens:,} tokens does not fit a context of {self._context_tokens:,}"
            raise too_long(message)

    def require_usable(self, request: Request | None = None) -> None:
        """Raises if the provider is known to be unusable without trying it, as when its program or key is missing."""
        request = request or Request("check", "", {}, settings=self._settings)
        try:
            self._adapter.prepare(request)
            if self._adapter.program and not self._adapter.program():
                raise unavailable(f"{self.name} is not installed")
        except ClawsweepError as error:
            self._stop_if_final(error)
            raise

    def _call(self, request: Request) -> Reply:
        self.require_usable(request)
        retries = 0
        while True:
            self._limits.admit(request.text)
            spent = None
            try:
                reply = self._adapter.complete(request)
                spent = reply.usage
                return reply
            except CallFailed as error:
                spent = error.usage if error.usage and error.usage.input_tokens else None
                retries += 1
                # Three pauses of 5, 15 and 45 s outlast a limit for the minute.
                backoff = 5 * 3 ** (retries - 1) if error.code == "rate-limit" else 2**retries
                pause = min(backoff, 60) if error.retry_after is None else error.retry_after
                if not error.passing or retries > self._retries or pause > _LONGEST_PAUSE_SECONDS:
                    self._stop_if_final(error)
                    raise
                self._limits.pause(pause)
            finally:
                self._limits.settle(request.text, spent)

    def _stop_if_final(self, error: ClawsweepError) -> None:
        if error.status is Exit.PROVIDER_UNAVAILABLE:
            error.hint = f"{error.hint or self._adapter.setup}\n{catalog.alternatives(self.name)}".strip()
        if error.status in (Exit.PROVIDER_UNAVAILABLE, Exit.QUOTA):
            self._limits.stop(error)
