"""Finds the open issues that are most like a given one, by the rare words that they share."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Sequence

from clawsweep.bot.items import Item

_WORD = re.compile(r"\w{3,40}")
_TITLE_WEIGHT = 3.0


class SimilarIssues:
    def __init__(self, issues: Sequence[Item]) -> None:
        self._issues = issues
        self._holders: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for position, issue in enumerate(issues):
            weights = _weights(issue)
            length = math.hypot(*weights.values())
            for word, weight in weights.items():
                self._holders[word].append((position, weight / length))

    def nearest(self, issue: Item, most: int) -> list[Item]:
        scores: dict[int, float] = defaultdict(float)
        for word, weight in _weights(issue).items():
            holders = self._holders.get(word, [])
            worth = weight * math.log((len(self._issues) + 1) / (len(holders) + 1)) ** 2
            for position, share in holders:
                scores[position] += worth * share
        best = heapq.nlargest(most + 1, scores, key=scores.__getitem__)
        return [self._issues[position] for position in best if self._issues[position].number != issue.number][:most]


def _weights(issue: Item) -> dict[str, float]:
    return dict.fromkeys(_stems(issue.body[:2000]), 1.0) | dict.fromkeys(_stems(issue.title), _TITLE_WEIGHT)


def _stems(text: str) -> list[str]:
    """Return the text's words, cut to five letters so that `crashes` matches `crashing`.

    A name from code is kept whole.
    """
    return [word[:5] if word.isalpha() and len(word) < 12 else word for word in _WORD.findall(text.lower())]
