"""For an item that names no code: the files whose paths share the rarer words of its title."""

import math
import re
from collections import Counter
from functools import cache, lru_cache

from clawsweep.repo.policy import is_test
from clawsweep.source.index import Index
from clawsweep.source.languages import language_of

_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{3,}")


def related_paths(index: Index, title: str, most: int) -> list[str]:
    wanted = _words(title)
    sources = _source_words(index)
    shared = {path: wanted.intersection(words) for path, words in sources.items() if not wanted.isdisjoint(words)}
    holders = Counter(word for words in shared.values() for word in words)

    def score(path: str) -> float:
        return sum(math.log((len(sources) + 1) / holders[word]) for word in shared[path])

    ranked = sorted(shared, key=lambda path: (-round(score(path), 6), len(path)))[: most * 3]
    return [path for path in ranked if index.policy.skip_by_name(path) is None][:most]


@lru_cache(maxsize=1)
def _source_words(index: Index) -> dict[str, tuple[str, ...]]:
    words_of = cache(_words)  # most folders hold many files
    stems = {path: path.rpartition(".")[0] for path in index.snapshot.paths if language_of(path) and not is_test(path)}
    return {path: tuple(word for part in stem.split("/") for word in words_of(part)) for path, stem in stems.items()}


def _words(text: str) -> set[str]:
    return {word.lower().removesuffix("s") for word in _WORD.findall(text) if len(word) > 2}
