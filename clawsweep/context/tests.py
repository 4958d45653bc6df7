"""Finds the tests that exercise a piece of code, for a fix to run and to write like."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence

from clawsweep.repo.paths import name_of, stem_of
from clawsweep.repo.policy import is_test
from clawsweep.source.excerpts import excerpt
from clawsweep.source.index import WORD, Index, SourceFile
from clawsweep.source.languages import family_suffixes
from clawsweep.source.resolve import Resolver, Usage
from clawsweep.source.resolve.guesses import is_distinctive

_NEAREST_TESTS = 2
_MOST_CALLERS = 6
_MOST_FILES = 8


def exercising_tests(index: Index, file: SourceFile, line: int) -> list[Usage]:
    """Returns the places where tests use the symbol at a line, or else one of its callers."""
    resolver, symbols = Resolver(index), [(file, symbol) for symbol in [file.symbol_at(line)] if symbol]
    for _ in range(3):
        paths = ((path, *one) for one in symbols for path in resolver.possible_users(*one, most=_MOST_FILES))
        usages = [one for each in paths for one in resolver.uses_in(*each) if one.line not in one.file.import_lines]
        if tests := [one for one in usages if is_test(one.file.path)]:
            return sorted(tests, key=lambda one: not one.exact)
        callers = ((one.file, symbol) for one in usages if one.exact and (symbol := one.file.symbol_at(one.line)))
        symbols = list(dict.fromkeys(callers))[:_MOST_CALLERS]
    return []


def nearest_tests(index: Index, file: SourceFile, line: int, of_feature: Collection[str] = ()) -> list[str]:
    """Returns the test files that most exercise the code at a line; failing that, the closest in the tree."""
    if file.language is None:
        return []
    suffixes, folders = tuple(family_suffixes(file.language)), set(file.path.split("/")[:-1])
    candidates = [path for path in index.snapshot.paths if path.endswith(suffixes) and is_test(path)]
    stem = stem_of(file.path).lower()
    using = Counter(one.file.path for one in exercising_tests(index, file, line))
    sharing = _shared_words(index, file, line, set(candidates))

    def nearness(test: str) -> tuple[float, int, bool]:
        name = stem_of(test).lower()
        bare = name.removeprefix("test").removesuffix("s").removesuffix("test").removesuffix("spec").strip("_-")
        named = stem in (name, bare) or stem.removesuffix("s") == bare
        score = 4 * named + 2 * math.log2(1 + using[test]) + sharing.get(test, 0) + (test in of_feature)
        return score, len(folders.intersection(test.split("/"))), "test" in name_of(test).replace("conftest", "")

    ranked = [path for path in sorted(candidates, key=nearness, reverse=True)[:10] if index.file(path)]
    related = [path for path in ranked[1:] if nearness(path)[0] >= max(nearness(ranked[0])[0] / 3, 1)]
    return [*ranked[:1], *related][:_NEAREST_TESTS]


def tests_shown(index: Index, tests: Sequence[str], room: int) -> str:
    """Returns the start and the end of each test file, in their share of a prompt of `room` characters."""
    files = filter(None, map(index.file, tests))
    return "\n\n".join(_test_excerpt(file, room // 8 // (1 + place)) for place, file in enumerate(files))


def _shared_words(index: Index, file: SourceFile, line: int, tests: Collection[str]) -> dict[str, float]:
    """Returns up to 5 for each test by how much it speaks of the code's subject and of the settings that it reads.

    Code that a framework calls is reached by no chain of calls from its tests.
    """
    symbol, stem = file.symbol_at(line), stem_of(file.path)
    body = file.raw_lines(symbol.line, symbol.end) if symbol else file.raw_lines(line, line)
    keys = [
        word for text in re.findall(r"""["'](\w+)["']""", body) for word in WORD.findall(text) if is_distinctive(word)
    ]
    scores: Counter[str] = Counter()
    for hits in index.mentions([stem, stem.removesuffix("s"), *keys[:20]]).values():
        counts = Counter(hit.path for hit in hits if hit.path in tests)
        for path, count in counts.items():
            scores[path] += round(100 * math.log2(1 + count) * math.log2(1 + len(tests) / len(counts)))
    best = max(scores.values(), default=0)
    return {path: min(5 * score / best, score / 200) for path, score in scores.items()}


def _test_excerpt(file: SourceFile, room: int) -> str:
    """Returns the start of a file, which shows its imports and style, and its end, where a test can be added."""
    total = len(file.lines)
    fitting = total * room // (len(file.text) + 6 * total + 1)
    return excerpt(file, [(1, total)] if fitting >= total else [(1, fitting * 2 // 3), (total - fitting // 3, total)])
