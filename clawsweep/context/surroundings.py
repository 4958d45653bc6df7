"""What a fix is shown besides the code: the project's rules, and the tests to write like."""

from collections.abc import Collection, Sequence

from clawsweep.context.rules import Rules
from clawsweep.repo.paths import name_of, stem_of
from clawsweep.repo.policy import is_test
from clawsweep.source.excerpts import Span, excerpt, quoted
from clawsweep.source.index import Index, SourceFile
from clawsweep.source.languages import family_suffixes
from clawsweep.workspace import Workspace

ROOM = 40_000  # characters
_NEAREST_TESTS = 2


def nearest_tests(index: Index, file: SourceFile, line: int, of_feature: Collection[str] = ()) -> list[str]:
    """By the file's name, then by mentions of the symbol, then the feature's, then the closest in the tree."""
    path, language = file.path, file.language
    if language is None:
        return []
    symbol = file.symbol_at(line)
    mentioning = {hit.path for hit in index.mentions([symbol.name])[symbol.name]} if symbol else set()
    stem, suffixes, folders = stem_of(path).lower(), tuple(family_suffixes(language)), set(path.split("/")[:-1])

    def nearness(test: str) -> tuple[int, int, int]:
        name = stem_of(test).lower()
        bare = name.removeprefix("test").removesuffix("s").removesuffix("test").removesuffix("spec").strip("_-")
        named = stem in (name, bare) or stem.removesuffix("s") == bare
        score = 4 * named + 2 * (test in mentioning) + (test in of_feature)
        return (
            score,
            len(folders.intersection(test.split("/"))),
            "test" in name_of(test).replace("conftest", ""),
        )

    candidates = [each for each in index.snapshot.paths if each.endswith(suffixes) and is_test(each)]
    ranked = [each for each in sorted(candidates, key=nearness, reverse=True)[:10] if index.file(each)]
    related = [each for each in ranked[1:] if nearness(each)[0] and nearness(each)[1] >= nearness(ranked[0])[1]]
    return [*ranked[:1], *related][:_NEAREST_TESTS]


def import_spans(file: SourceFile) -> list[Span]:
    return [(entry.start, entry.end) for entry in file.outline.imports[:30]]


def rules_for(workspace: Workspace, index: Index, path: str, room: int) -> str:
    """`room` is that of the whole prompt, here and below."""
    rules = Rules(index.snapshot, index.snapshot, workspace.config.review.rules)
    return quoted("\n".join([*rules.versions(path), *rules.for_file(path).values()])[: room // 10])


def tests_shown(index: Index, tests: Sequence[str], room: int) -> str:
    files = filter(None, map(index.file, tests))
    return "\n\n".join(_test_excerpt(file, room // 8 // (1 + place)) for place, file in enumerate(files))


def _test_excerpt(file: SourceFile, room: int) -> str:
    """Its start shows the imports and the style, and its end where a test can be added."""
    total = len(file.lines)
    fitting = total * room // (len(file.text) + 6 * total + 1)
    return excerpt(file, [(1, total)] if fitting >= total else [(1, fitting * 2 // 3), (total - fitting // 3, total)])
