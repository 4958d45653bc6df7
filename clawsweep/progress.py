"""The one kind of event with which a workflow tells its caller how far it is."""

from collections.abc import Callable, Mapping
from typing import NamedTuple


class Progress(NamedTuple):
    stage: str  # such as "reviewing"
    details: Mapping[str, object] = {}  # `done` and `total`, where the stage counts its steps


Listener = Callable[[Progress], None]


def ignore(_: Progress) -> None:
    """The listener of a caller that wants no progress."""
