"""What CMake and Automake both come down to."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
LONGEST_VALUE = 200_000
_MOST_STEPS = 1_000_000  # commands, words and tens of characters


class Target(NamedTuple):
    name: str
    is_program: bool
    build_file: str
    sources: list[str]


class Effort:
    """A build file can loop and multiply its text without end, so reading stops after so many steps."""

    def __init__(self) -> None:
        self._steps = 0

    def allows(self, steps: int) -> bool:
        """Counts them too."""
        self._steps += steps
        return self._steps <= _MOST_STEPS

    def expand(self, text: str, reference: re.Pattern[str], look_up: Callable[[re.Match[str]], str]) -> str:
        def paid_for(found: re.Match[str]) -> str:
            value = look_up(found)
            return value if self.allows(len(value) // 10) else ""

        return reference.sub(paid_for, text)[:LONGEST_VALUE] if self.allows(len(text) // 10) else ""
