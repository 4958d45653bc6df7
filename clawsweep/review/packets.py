"""Grouping units into few, full packets, with related code together."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from clawsweep.context.sources import CALLER, UnitWithContext
from clawsweep.providers.tokens import estimate_tokens


class Packet(NamedTuple):
    """The units that one conversation reviews, and its first prompt."""

    units: list[UnitWithContext]
    prompt: str

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(unit.file.path for unit in self.units))

    @property
    def estimated_tokens(self) -> int:
        return estimate_tokens(self.prompt)


def pack(units: Sequence[UnitWithContext], limit: int) -> list[list[UnitWithContext]]:
    """The units in groups of about equal size, so that calls end together. A file is split only if it must be."""
    total = sum(unit.size for unit in units)
    if total <= limit:
        return [list(units)] if units else []
    even = total / math.ceil(total / (limit * 0.9))
    packets: list[list[UnitWithContext]] = [[]]
    size = 0
    for own in _related_order(units):
        whole = sum(unit.size for unit in own)
        for place, unit in enumerate(own):
            starts_file = place == 0 and (size >= even or (whole < limit / 4 and size + whole > limit))
            if packets[-1] and (starts_file or size + unit.size > limit):
                packets.append([])
                size = 0
            packets[-1].append(unit)
            size += unit.size
    return packets


def _related_order(units: Sequence[UnitWithContext]) -> list[list[UnitWithContext]]:
    """Files in the order given, each followed at once by the changed files that it calls or that call it."""
    by_path: dict[str, list[UnitWithContext]] = defaultdict(list)
    for unit in units:
        by_path[unit.file.path].append(unit)
    linked: dict[str, dict[str, None]] = defaultdict(dict)
    for unit in units:
        for snippet in unit.context if not unit.file.audited else ():
            if snippet.rank >= CALLER and snippet.file.path in by_path:
                linked[unit.file.path][snippet.file.path] = linked[snippet.file.path][unit.file.path] = None
    order = dict.fromkeys(each for path in by_path for each in (path, *linked[path]))
    return [by_path[path] for path in order]
