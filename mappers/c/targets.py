"""The build targets that the readers of CMake and Automake return, and the limit on their work."""

import logging
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

log = logging.getLogger(__name__)
HERE = Path(__file__).parent
LONGEST_VALUE = 200_000
_MOST_STEPS = 1_000_000  # commands, words and tens of characters


class Target(NamedTuple):
    name: str
    is_program: bool
    build_file: str
    sources: list[str]


class Effort:
    """A budget of steps, since a build file can loop and multiply its text without end."""

    def __init__(self, build_file: str) -> None:
        self._build_file, self._steps = build_file, 0

    def allows(self, steps: int) -> bool:
        """Spends some steps, and tells whether they were within the budget."""
        if self._steps <= _MOST_STEPS < self._steps + steps:
            log.warning(
                "the map ignores the rest of %s: it is over the limit of %s steps", self._build_file, f"{_MOST_STEPS:,}"
            )
        self._steps += steps
        return self._steps <= _MOST_STEPS

    def expand(self, text: str, reference: re.Pattern[str], look_up: Callable[[re.Match[str]], str]) -> str:
        def paid_for(found: re.Match[str]) -> str:
            value = look_up(found)
            return value if self.allows(len(value) // 10) else ""

        return reference.sub(paid_for, text)[:LONGEST_VALUE] if self.allows(len(text) // 10) else ""
